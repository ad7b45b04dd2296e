"""`haanji doctor`."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from haanji.cli.common import ConfigOption, run, writing
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from haanji.doctor.finding import Finding
    from haanji.settings import Settings

app = typer.Typer()


@app.command()
def doctor(
    call: Annotated[
        str | None, typer.Option(metavar="PHONE", help="Also ring this test number, speak, and listen.")
    ] = None,
    route: Annotated[
        str | None, typer.Option(help="The trunk or carrier for --call.", show_default="the dialler's choice")
    ] = None,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the findings here, with secrets and numbers masked."),
    ] = None,
    config: ConfigOption = None,
) -> None:
    """Check the settings, database, profiles, keys and trunks. Only --call rings. Exit 1 if a check fails."""
    from haanji.settings import load_settings

    if route and call is None:
        raise HaanjiError("--route chooses the route of a test call, so it needs --call PHONE")
    raise typer.Exit(run(_doctor(load_settings(config), call, route, report)))


async def _doctor(settings: "Settings", phone: str | None, route: str | None, report: Path | None) -> int:
    from haanji.doctor import examine
    from haanji.doctor.call import choose_route, place_test_call
    from haanji.doctor.diagnosis import diagnose
    from haanji.doctor.finding import Finding
    from haanji.doctor.report import report_text
    from haanji.doctor.script import PHRASE
    from haanji.telephony.route import RouteError

    target = None if phone is None else choose_route(settings, phone, route)
    findings, evidence = _show(await examine(settings)), None
    if target:
        print(
            f'\nRinging {target[0]} on {target[1]}. Pick up, say "{PHRASE}" when asked, then press a key.',
            flush=True,
        )
        try:
            evidence = await place_test_call(settings, *target)
            findings += _show(diagnose(evidence, settings))
        except (HaanjiError, RouteError) as error:
            findings += _show([Finding("FAIL", "call", f"it was not placed: {error}")])
    if report:
        with writing(report):
            report.write_text(report_text(settings, findings, evidence), encoding="utf-8")
        print(f"\nWrote {report}. It keeps host names and IP addresses, so read it before you share it.")
    return any(finding.verdict == "FAIL" for finding in findings)


def _show(findings: Iterable["Finding"]) -> list["Finding"]:
    shown = list(findings)
    print(*shown, sep="\n", flush=True)
    return shown
