"""`haanji retell`"""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from haanji.cli.common import ConfigOption, run, writing
from haanji.evals.scenario import Scenario
from haanji.evals.select import select
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.profile import Profile
from haanji.retell import agents
from haanji.retell.batch import run_batch
from haanji.routes import open_accounts
from haanji.settings import Settings, load_profiles, load_settings
from haanji.telephony.carrier.refusals import Refused
from haanji.telephony.retell.account import RetellAccount

T = TypeVar("T")
Profiles = Annotated[list[str], typer.Argument(metavar="PROFILE...")]

app = typer.Typer(help="Keep Retell's agents in step with your profiles.", no_args_is_help=True)


def _with_retell(settings: Settings, work: Callable[[RetellAccount], Awaitable[T]]) -> T:
    account = open_accounts(settings).get("retell")
    if not isinstance(account, RetellAccount):
        raise HaanjiError("there is no [retell] table in the settings")

    async def main() -> T:
        await account.start()
        try:
            return await work(account)
        except Refused as refused:
            raise HaanjiError(str(refused)) from None
        finally:
            await account.close()

    return run(main())


def _each(settings: Settings, names: list[str]) -> list[tuple[Profile, str]]:
    return [
        (profile, lang) for profile in map(load_profiles(settings).get, names) for lang in profile.languages
    ]


@app.command()
def apply(
    profiles: Profiles,
    yes: Annotated[bool, typer.Option("--yes", help="Make and publish the changes.")] = False,
    config: ConfigOption = None,
) -> None:
    """Show how Retell's agents differ from the profiles. There is one agent for each language."""
    settings = load_settings(config)
    chosen = _each(settings, profiles)

    async def work(account: RetellAccount) -> None:
        plans = [await agents.plan(account, profile, lang) for profile, lang in chosen]
        for plan in plans:
            typer.echo(plan.diff or f"{plan.name} is up to date.")
            if plan.diff and yes:
                await agents.publish(account, plan)
                typer.echo(f"Published {plan.name}.")
        if not yes and any(plan.diff for plan in plans):
            typer.echo("Nothing was changed. Add --yes to publish this.")

    _with_retell(settings, work)


@app.command()
def capture(
    profiles: Profiles,
    to: Annotated[Path, typer.Option(help="The folder to write in.")] = Path("retell"),
    config: ConfigOption = None,
) -> None:
    """Save the live agents and flows as JSON, with secrets redacted."""
    settings = load_settings(config)
    chosen = _each(settings, profiles)

    async def work(account: RetellAccount) -> list[agents.Config | None]:
        return [await agents.fetch_live(account, profile, lang) for profile, lang in chosen]

    for (profile, lang), live in zip(chosen, _with_retell(settings, work), strict=True):
        if live is None:
            raise HaanjiError(f"Retell has no {lang} agent for {profile.name}")
        path = to / f"{profile.name}.{lang}.json"
        with writing(path):
            path.write_text(agents.to_json(agents.redact(live)) + "\n", encoding="utf-8")
        typer.echo(f"Wrote {path}")


@app.command("eval")
def evaluate(
    targets: Annotated[list[str], typer.Argument(metavar="PROFILE or FILE...")], config: ConfigOption = None
) -> None:
    """Run scenarios as Retell's batch tests, which it charges for. Every tool is mocked."""
    settings = load_settings(config)
    batches: dict[tuple[Profile, str], list[Scenario]] = {}
    for scenario, profile in select(targets, load_profiles(settings)):
        batches.setdefault((profile, profile.language(scenario.lang)), []).append(scenario)

    async def work(account: RetellAccount) -> bool:
        passed = True
        for (profile, lang), scenarios in batches.items():
            for result in await run_batch(account, profile, lang, scenarios):
                why = f": {result.explanation}" if result.status != "pass" else ""
                typer.echo(f"{result.status:<6}{profile.name} / {result.name}{why}")
                passed = passed and result.status in ("pass", "skip")
        return passed

    if not _with_retell(settings, work):
        raise typer.Exit(1)
