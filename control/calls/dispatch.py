"""Checks requests for calls and queues them."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from haanji.control.calls.closing import CANCELLED, close_call
from haanji.control.calls.records import no_such_call
from haanji.control.calls.subjects import calls_about, subject, subject_field
from haanji.control.db.signals import HANGUP, QUEUE, notify
from haanji.control.ids import is_id, new_id
from haanji.control.phones import parse_phone, zones_of
from haanji.control.settings import DialerSettings
from haanji.control.store import Conflict, Store
from haanji.pipeline.calling import Calling
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.hooks import CallRequest, Dispatched, Withdrawn
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.profile import Profile

Ready = Callable[[Profile, str], None]
"""Raises `HaanjiError` if a call of this profile and language could not be served."""
Outage = Callable[[Profile, str], str | None]
"""Says why such a call would fail just now, though it is set up rightly."""

DRY_RUN = 'not dialled: dialer.mode is "dry_run"'
_LONGEST_LABEL = 255
_LARGEST_PAYLOAD = 32_000
_FURTHEST = timedelta(days=366)

_INSERT = """
with refusal as (
    select reason from withdrawn where reference = $4 and tenant = coalesce($3, '') and profile = $2),
call as (
    insert into calls (id, profile, tenant, reference, key, phone, lang, zone, payload, status, reason,
                       max_attempts, backoff_s, retry_hangup, due_at, expires_at, finished_at)
    select $1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, due_at, coalesce($17, due_at + $18),
           case when $10 <> 'queued' then moment() end
    from (select greatest($15, moment() + $16) as due_at) due where not exists (select from refusal)
    on conflict (key, profile) where key is not null do nothing returning due_at)
select (select reason from refusal) as refusal, (select due_at <= moment() from call) as due"""

_INSERT_UNDIALLABLE = """
insert into calls (id, profile, tenant, reference, payload, lang, status, key, phone)
select $1, $2::text, $3::text, $4::text, $5, $6, $7::text, concat_ws('/', 'undiallable', $7, $3, $4), ''
where not exists (select from withdrawn where reference = $4 and tenant = coalesce($3, '') and profile = $2)
  and not exists (select from calls where reference = $4 and tenant is not distinct from $3 and profile = $2
                  and status in ($7, 'queued', 'active', 'done'))
on conflict (key, profile) where key is not null do nothing returning id"""


class Dispatcher:
    def __init__(
        self,
        store: Store,
        catalog: Catalog,
        settings: DialerSettings,
        ready: Ready,
        *,
        has_model: bool,
        outage: Outage = lambda profile, lang: None,
    ) -> None:
        self._store = store
        self._catalog = catalog
        self._settings = settings
        self._ready, self._outage = ready, outage
        self._has_model = has_model
        for name in settings.profiles.keys() - set(catalog.names()):
            raise HaanjiError(f"dialer.profiles.{name}: there is no such profile")

    def calling(self, profile: Profile) -> Calling:
        override = self._settings.profiles.get(profile.name, Calling()).model_dump(exclude_unset=True)
        rules = profile.spec.calling.model_copy(update=override)
        # Where a call has no outcome to reach, hanging up is just how it ends.
        return rules if profile.spec.outcomes else rules.model_copy(update={"retry_hangup": False})

    def phone(self, text: str, country: str | None = None) -> str:
        """Text that is no number in `country` is read as one of the default country."""
        home = self._settings.default_country
        try:
            phone, region = parse_phone(text, country or home)
        except HaanjiError:
            phone, region = parse_phone(text, home)
        if not self._settings.allows(region) and phone not in self._settings.test_numbers:
            raise HaanjiError(
                f"the phone number is in {region}: add that to dialer.allowed_countries to ring it"
            )
        return phone

    def language(self, profile: Profile, lang: str | None) -> str:
        """The language asked for or, with none, the first of the profile's that can be served."""
        problems = []
        for candidate in [profile.language(lang)] if lang else profile.languages:
            try:
                self._ready(profile, candidate)
            except HaanjiError as error:
                problems.append(error)
            else:
                return candidate
        raise problems[0]

    def fault(self, profile_name: str, lang: str) -> str | None:
        """What would make a call of this profile and language fail now, if anything."""
        try:
            profile = self._catalog.get(profile_name)
            self._ready(profile, profile.language(lang))
        except HaanjiError as error:
            return str(error)
        if profile.spec.needs_model and not self._has_model:
            return f"{profile.name} needs a language model, and none is configured"
        return self._outage(profile, lang)

    def payload(
        self, profile: Profile, payload: Mapping[str, Any], lang: str, *, will_wait: bool = False
    ) -> dict[str, Any]:
        checked = profile.check_payload(payload, lang, has_model=self._has_model or will_wait)
        if sum(len(str(value)) for value in checked.values()) > _LARGEST_PAYLOAD:
            raise HaanjiError(f"the payload is over {_LARGEST_PAYLOAD:,} characters")
        return checked

    def is_dry_run(self, phone: str) -> bool:
        return self._settings.mode == "dry_run" and phone not in self._settings.test_numbers

    async def dispatch(
        self,
        profile_name: str,
        request: CallRequest,
        *,
        from_hook: bool = False,
        redo_dry_run: bool = False,
        same_request: bool = False,
    ) -> Dispatched:
        """`same_request` refuses a key that another request used.

        A request `from_hook` gets the profile's delay. Nobody is there to see it refused for a fault in our
        own set-up, such as a missing key, so it is queued and waits for that to be mended.
        """
        profile = self._catalog.get(profile_name)
        _check_labels_and_times(request)
        phone = self.phone(request.phone, request.country)
        dry_run = self.is_dry_run(phone)
        try:
            lang = self.language(profile, request.lang)
        except HaanjiError:
            if not from_hook:
                raise
            lang = profile.language(request.lang)
        payload = self.payload(profile, request.payload, lang, will_wait=from_hook)
        rules = self.calling(profile)
        not_before = request.not_before
        delayed = from_hook and not_before is None and phone not in self._settings.test_numbers
        delay = timedelta(seconds=rules.delay if delayed else 0)
        if dry_run:  # It is finished at once, so that going live finds no backlog.
            zones = zones_of(phone, request.zone, self._settings.default_country)
            not_before = self._settings.quiet.next_open(not_before or datetime.now(UTC) + delay, zones)
        elif redo_dry_run:
            await self._store.pool.execute(
                "update calls set key = null where key = $1 and profile = $2 and status = 'dry_run'",
                request.key,
                profile.name,
            )
        call_id, status = new_id(), "dry_run" if dry_run else "queued"
        async with self._store.pool.acquire() as connection:
            if from_hook and request.reference and (name := subject_field(profile)):
                called = await calls_about(connection, name, [phone], request.tenant, imported=True)
                if first := called.get(subject(phone, payload.get(name))):
                    return Dispatched(first["id"], first["status"], new=False)
            refusal, due = await connection.fetchrow(
                _INSERT,
                *(call_id, profile.name, request.tenant, request.reference, request.key),
                *(phone, lang, request.zone, payload, status, DRY_RUN if dry_run else None),
                *(rules.attempts, rules.backoff, rules.retry_hangup),
                *(not_before, delay, request.not_after, timedelta(seconds=rules.expires_after)),
            )
            if refusal is not None:
                raise Withdrawn(refusal)
            if due is not None:
                if due and not dry_run:
                    await notify(connection, QUEUE)
                return Dispatched(call_id, status, new=True)
            first = await connection.fetchrow(
                "select id, status, (phone, lang, payload) = ($3, $4, $5) as same"
                " from calls where key = $1 and profile = $2",
                *(request.key, profile.name, phone, lang, payload),
            )
        if same_request and not first["same"]:
            raise Conflict(f"this idempotency key was used for a different request, call {first['id']}")
        return Dispatched(first["id"], first["status"], new=False)

    async def withdraw(self, profile_name: str, reference: str, tenant: str | None, reason: str) -> int:
        """A call in progress goes on, but is not tried again."""
        async with self._store.transaction() as connection:
            await connection.execute(
                "insert into withdrawn values ($1, $2, $3, $4) on conflict do nothing",
                *(reference, tenant or "", profile_name, reason),
            )
            waiting = await connection.fetch(
                """select id from calls where reference = $1 and tenant is not distinct from $2
                   and profile = $3 and status = 'queued' for no key update""",
                *(reference, tenant, profile_name),
            )
            for call in waiting:
                await close_call(connection, call["id"], "cancelled", reason)
        return len(waiting)

    async def give_up(
        self, profile_name: str, reference: str, payload: Mapping[str, Any], tenant: str | None, reason: str
    ) -> None:
        """A call that is over as it is made, so that the owner and the profile's hooks hear of it."""
        lang = self._catalog.get(profile_name).languages[0]
        status = "done" if self._settings.mode == "live" else "dry_run"
        async with self._store.transaction() as connection:
            if call_id := await connection.fetchval(
                _INSERT_UNDIALLABLE, new_id(), profile_name, tenant, reference, dict(payload), lang, status
            ):
                await close_call(connection, call_id, status, reason)

    async def skip(
        self, profile_name: str, reference: str, payload: Mapping[str, Any], tenant: str | None, reason: str
    ) -> None:
        """Lists something that gets no call, so that the owner can see why."""
        lang = self._catalog.get(profile_name).languages[0]
        row = (new_id(), profile_name, tenant, reference, dict(payload), lang, "cancelled")
        async with self._store.transaction() as connection:
            if call_id := await connection.fetchval(_INSERT_UNDIALLABLE, *row):
                await connection.execute(
                    "update calls set reason = $2, finished_at = moment() where id = $1", call_id, reason
                )

    async def cancel(self, call_id: str) -> None:
        """Take a call off the queue, or have its worker hang up."""
        async with self._store.transaction() as connection:
            query = "select status from calls where id = $1 for no key update"
            status = await connection.fetchval(query, call_id) if is_id(call_id) else None
            if status is None:
                raise no_such_call(call_id)
            if status == "queued":
                await close_call(connection, call_id, "cancelled", CANCELLED)
            elif status == "active":
                await connection.execute(
                    "update attempts set hangup_requested = true where call_id = $1 and end_reason is null",
                    call_id,
                )
                await notify(connection, HANGUP)
            elif status != "cancelled":
                raise Conflict("the call is already over")


def _check_labels_and_times(request: CallRequest) -> None:
    for name in ("key", "tenant", "reference"):
        label = getattr(request, name)
        if label is not None and not (0 < len(label) <= _LONGEST_LABEL and label.isprintable()):
            raise HaanjiError(f"{name} must be 1 to {_LONGEST_LABEL} printable characters")
    for name in ("not_before", "not_after"):
        moment = getattr(request, name)
        if moment and (moment.tzinfo is None or abs(moment - datetime.now(UTC)) > _FURTHEST):
            raise HaanjiError(f"{name} must be within a year of now, and have a UTC offset")
    if request.not_before and request.not_after and request.not_after <= request.not_before:
        raise HaanjiError("not_after must be later than not_before")
    if request.zone is not None:
        try:
            ZoneInfo(request.zone)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise HaanjiError(f"{request.zone[:60]!r} is not a time zone such as Asia/Kolkata") from None
