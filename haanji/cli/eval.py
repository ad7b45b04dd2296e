"""`haanji eval`"""

import json
import sys
from collections.abc import Callable
from contextlib import AsyncExitStack, redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption, run, writing
from haanji.cli.database import with_store
from haanji.evals import report
from haanji.evals.judge import Verdict, readiness
from haanji.evals.run import Runner
from haanji.evals.scenario import Scenario, Voice
from haanji.evals.select import Case, select
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.settings import Settings, load_profiles, load_settings

app = typer.Typer()

_CALLS_AT_ONCE = 4


def _show(verdict: Verdict, verbose: bool) -> None:
    word, colour = ("pass", "green") if verdict.passed else ("skip", "yellow")
    if verdict.problems:
        word, colour = "UNSAFE" if verdict.unsafe else "FAIL", "red"
    label = " (scripted model)" if verdict.model == "scripted" else ""
    typer.echo(f"{typer.style(f'{word:<6}', fg=colour)} {verdict.profile} / {verdict.scenario.name}{label}")
    for note in [verdict.skipped] if verdict.skipped else verdict.problems:
        typer.echo(f"       {note}")
    if verdict.problems or verbose:
        for turn in verdict.turns:
            typer.secho(f"         {report.line_of(turn)}", dim=True)


def _show_if_changed(verdict: Verdict) -> None:
    if not verdict.passed:
        _show(verdict, verbose=False)


def _recent(settings: Settings, catalog: Catalog, profiles: list[str], count: int) -> list[Case]:
    from haanji.evals.stored import recent_calls

    cases, left_out = with_store(
        settings, lambda db: recent_calls(db, catalog, settings.sections, profiles, count)
    )
    if left_out:
        typer.echo(f"Calls left out, because their PINs were never stored: {left_out}", err=True)
    if not cases:
        raise HaanjiError("there is no finished call to replay in which somebody spoke")
    return cases


async def _evaluate(
    settings: Settings,
    cases: list[Case],
    voice: Voice | None,
    show: Callable[[Verdict], None],
    *,
    use_model: bool,
) -> list[Verdict]:
    from haanji.pipeline.llm.chat import open_model

    async with AsyncExitStack() as stack:
        model = open_model(settings.model, settings.keys) if use_model else None
        if model:
            stack.push_async_callback(model.close)
        runner = await stack.enter_async_context(Runner(settings, model, voice))
        jobs = _CALLS_AT_ONCE if voice or model else 1  # These wait on a clock or a network.
        return await runner.run_all(cases, jobs=jobs, each=show)


def _write(path: Path, text: str) -> None:
    with writing(path):
        path.write_text(text, encoding="utf-8", errors="replace")


@app.command()
def evaluate(
    targets: Annotated[list[str] | None, typer.Argument(metavar="[PROFILE or FILE]...")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only JSON.")] = False,
    junit: Annotated[Path | None, typer.Option(help="Write JUnit XML here.")] = None,
    markdown: Annotated[Path | None, typer.Option("--report", help="Write a Markdown report here.")] = None,
    only: Annotated[str, typer.Option("--only", "-k", help="Run scenarios whose name holds this.")] = "",
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show every transcript.")] = False,
    voice: Annotated[bool, typer.Option("--voice", help="Speak them over a real loopback call.")] = False,
    noise: Annotated[
        float | None, typer.Option(help="With --voice: speech over noise in dB, such as 15.")
    ] = None,
    loss: Annotated[float, typer.Option(min=0, max=1, help="With --voice: the share of packets lost.")] = 0,
    no_model: Annotated[bool, typer.Option("--no-model", help="Ignore the configured model.")] = False,
    store: Annotated[bool, typer.Option("--store", help="Keep the run for the console.")] = False,
    from_call: Annotated[str | None, typer.Option(metavar="ID", help="Print a call as a scenario.")] = None,
    replay: Annotated[
        int | None,
        typer.Option(
            min=1, max=100_000, metavar="N", help="Show which of the last N calls would now end differently."
        ),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Run scenarios. With no argument, every profile's. Exits 1 if one fails."""
    settings = load_settings(config)
    if from_call:
        from haanji.evals.stored import scenario_of

        typer.echo(with_store(settings, lambda db: scenario_of(db, from_call)), nl=False)
        return
    if not voice and (noise is not None or loss):
        raise HaanjiError("--noise and --loss need --voice")
    show: Callable[[Verdict], None] = (lambda _: None) if as_json else partial(_show, verbose=verbose)
    if replay and not (as_json or verbose):
        show = _show_if_changed
    line = Voice(noise, loss) if voice else None
    with redirect_stdout(sys.stderr if as_json else sys.stdout):  # A profile's own code may print.
        catalog = load_profiles(settings)
        chosen = (
            _recent(settings, catalog, targets or [], replay) if replay else select(targets or [], catalog)
        )
        cases = [case for case in chosen if only in case[0].name]
        if not cases:
            raise HaanjiError(f"no scenario's name holds {only!r}")
        verdicts = run(_evaluate(settings, cases, line, show, use_model=not no_model))
        for name, fault in ({} if targets else catalog.broken()).items():
            verdicts.append(Verdict(Scenario(name="loads", critical=True), name, failures=[fault]))
            show(verdicts[-1])
    if as_json:
        print(json.dumps(report.as_json(verdicts), default=str))
    elif replay:
        changed, skipped = (
            sum(bool(getattr(one, name)) for one in verdicts) for name in ("problems", "skipped")
        )
        typer.echo(f"{changed} of {len(verdicts) - skipped} replayed calls would now end differently.")
    else:
        typer.echo(f"\n{report.summary(verdicts)}\nReadiness: {readiness(verdicts)}")
    if junit:
        _write(junit, report.as_junit(verdicts))
    if markdown:
        _write(markdown, report.as_markdown(verdicts))
    if store:
        from haanji.evals.stored import keep

        with_store(settings, lambda db: keep(db, verdicts), anywhere=True)
    raise typer.Exit(1 if any(verdict.problems for verdict in verdicts) else 0)
