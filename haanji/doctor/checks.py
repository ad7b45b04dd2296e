"""Checks of a set-up, in plain words."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import UTC, date, datetime
from itertools import product

from haanji.control.control_plane import ControlPlane
from haanji.control.hooks import declared_triggers
from haanji.control.store import Store, open_store
from haanji.doctor.finding import Finding
from haanji.pipeline.end_dates import EndDate, near_ends
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import Check
from haanji.pipeline.llm.doctor import check_keys as check_model_keys
from haanji.pipeline.speech.doctor import check_keys as check_speech_keys
from haanji.pipeline.speech.providers import JOBS, Providers
from haanji.routes import open_accounts
from haanji.settings import Settings, load_knowledge, load_profiles, load_speech
from haanji.telephony.carrier.refusals import describe
from haanji.telephony.route import RouteError
from haanji.telephony.sip.check import check_trunk


async def examine(settings: Settings) -> list[Finding]:
    if settings.is_stray:
        note = "there is no haanji.toml here, so these are the defaults; `haanji init` writes one"
        first = [Finding("note", "settings", note)]
    else:
        first = []
    checks = {
        "database": _database(settings),
        "profiles": _profiles(settings),
        "knowledge": _knowledge(settings),
        "keys": _keys(settings),
        "end dates": check_end_dates(settings, datetime.now(UTC).date()),
        **{f"trunk {name}": _trunk(settings, name) for name in settings.trunks},
        "carriers": _carriers(settings),
        "dialler": _dialler(settings),
    }
    groups = await asyncio.gather(*(_collect(subject, check) for subject, check in checks.items()))
    return first + [finding for group in groups for finding in group]


async def _collect(subject: str, check: AsyncIterator[Finding]) -> list[Finding]:
    findings = []
    try:
        async for finding in check:
            findings.append(finding)
    except (HaanjiError, RouteError, OSError) as error:
        findings.append(Finding("FAIL", subject, str(error)))
    return findings


async def _database(settings: Settings) -> AsyncIterator[Finding]:
    async with open_store(settings.data_dir, settings.postgres_url) as store:
        version = await store.pool.fetchval("show server_version")
        where = "at DATABASE_URL" if settings.postgres_url else f"embedded in {settings.data_dir}"
        yield Finding("ok", "database", f"Postgres {version}, {where}")
        for finding in await _collect("integrations", _integrations(settings, store)):
            yield finding


async def _integrations(settings: Settings, store: Store) -> AsyncIterator[Finding]:
    catalog, url = load_profiles(settings), settings.http.public_url
    plane = ControlPlane(store, catalog, dialer=settings.dialer, sections=settings.sections, public_url=url)
    try:
        for profile in catalog.working():
            for check in profile.members(Check):
                async for well, text in check.run(plane.hooks.host(profile.name)):
                    yield Finding("ok" if well else "FAIL", f"profile {profile.name}", text)
    finally:
        await plane.close()


async def _profiles(settings: Settings) -> AsyncIterator[Finding]:
    catalog, speech = load_profiles(settings), load_speech(settings)
    for folder in settings.profile_dirs:
        if not folder.is_dir() and folder.name != "profiles":
            yield Finding("FAIL", "profile_dirs", f"there is no folder {folder}")
    known = {spelling for name in catalog.names() for spelling in (name, name.replace("-", "_"))}
    for name in sorted(settings.profiles.keys() - known):
        yield Finding("FAIL", f"profiles.{name}", "there is no such profile, so nothing reads these settings")
    for name, problem in catalog.broken().items():
        yield Finding("FAIL", f"profile {name}", problem)
    for profile in catalog.working():
        ready: dict[str, list[str]] = {}
        for lang in () if profile.bot else profile.languages:  # A bot brings its own speech.
            try:
                ready.setdefault(speech.check(lang, profile.spec.speech), []).append(lang)
            except HaanjiError as error:
                yield Finding("note", f"profile {profile.name}", str(error))
        for providers, languages in ready.items():
            yield Finding("ok", f"profile {profile.name}", f"{', '.join(languages)}: {providers}")
    declared_triggers(catalog)  # Raises if two profiles clash.


async def _knowledge(settings: Settings) -> AsyncIterator[Finding]:
    async with load_knowledge(settings) as library:
        for profile in load_profiles(settings).working():
            report, subject = await library.open(profile), f"knowledge {profile.name}"
            for problem in report.problems:
                yield Finding("FAIL", subject, problem)
            for note in report.notes:
                yield Finding("note", subject, note)
            if report.passages:
                yield Finding("ok", subject, f"{report.passages:,} passages are indexed")


async def _keys(settings: Settings) -> AsyncIterator[Finding]:
    speech, model = await asyncio.gather(
        check_speech_keys(settings.speech, settings.keys), check_model_keys(settings.model, settings.keys)
    )
    for kind, checks in (("speech", speech), ("model", model)):
        for check in checks:
            yield Finding("ok" if check.ok else "FAIL", f"{kind} {check.provider}", check.detail)
    if not model:
        yield Finding("note", "model", "none is configured, so off-script answers get a clarifying question")


async def check_end_dates(settings: Settings, today: date) -> AsyncIterator[Finding]:
    profiles = load_profiles(settings).working()
    own = [end for profile in profiles for end in profile.members(EndDate)]
    servers = {"openai": settings.model.openai, "groq": settings.model.groq}
    in_use = {(vendor, name) for vendor, one in servers.items() for name in (one.name, one.strong) if name}
    if settings.retell and settings.retell.model:
        in_use.add(("retell", settings.retell.model))
    providers = Providers(settings.speech, settings.keys)
    for profile, job in product(profiles, JOBS):
        for lang in profile.languages:
            with suppress(HaanjiError):  # The profiles' check reports it.
                for provider in providers.chain(job, lang, profile.spec.speech):
                    in_use |= {(provider.name, provider.model), (provider.name, provider.speaker)}
    for end, warning in near_ends(in_use, own, today):
        yield Finding("note" if end.day > today else "FAIL", f"end date {end.vendor}", warning)


async def _trunk(settings: Settings, name: str) -> AsyncIterator[Finding]:
    for finding in await check_trunk(settings.sip, name, settings.trunks[name]):
        yield Finding("ok" if finding.ok else "FAIL", f"trunk {name}", finding.text)


async def _carriers(settings: Settings) -> AsyncIterator[Finding]:
    for name, account in open_accounts(settings).items():
        await account.start()
        try:
            yield Finding("ok", name, await asyncio.wait_for(account.examine(), account.settings.timeout_s))
        except Exception as error:
            yield Finding("FAIL", name, describe(error))
        finally:
            await account.close()
        if not account.settings.caller_id:
            yield Finding("note", name, "it has no caller_id, so it only takes calls")
        if not (settings.http.public_url or "").startswith("https:"):
            yield Finding("note", name, "set http.public_url to the https address at which it reaches you")


async def _dialler(settings: Settings) -> AsyncIterator[Finding]:
    dialer = settings.dialer
    if not (settings.trunks or open_accounts(settings)):
        yield Finding("note", "routes", "there is no trunk or carrier, so no phone can be rung")
    if dialer.mode == "live":
        yield Finding("ok", "dialler", f"live; quiet hours, when nobody is rung: {dialer.quiet_hours}")
    else:
        yield Finding("note", "dialler", f"dry run: only test numbers ring ({len(dialer.test_numbers)} set)")
