"""`haanji approvals`"""

import getpass
import json
from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.gateway.approvals import Approvals
from haanji.settings import load_profiles, load_settings

app = typer.Typer(help="List, approve and reject the requests that wait for a person.")

T = TypeVar("T")
Id = Annotated[str, typer.Argument(metavar="ID")]
By = Annotated[str | None, typer.Option(help="Who decided.", show_default="your user name")]
Note = Annotated[str, typer.Option(help="Why.")]


def _run(config: Path | None, work: Callable[[Approvals], Awaitable[T]]) -> T:
    settings = load_settings(config)
    catalog = load_profiles(settings)
    return with_store(settings, lambda store: work(Approvals(store, catalog, settings.sections)))


def _show(approval: dict[str, Any]) -> None:
    details = json.dumps({**approval["arguments"], **approval["facts"]}, ensure_ascii=False)
    typer.echo(f"{approval['id']}  {approval['status']}  {approval['at'][:16]}  {approval['profile']}")
    typer.echo(f"    {approval['caller_name'] or approval['phone']}: {approval['tool']} {details}")
    typer.echo(f"    {approval['problem'] or approval['cause']}")
    if approval["status"] != "pending":
        typer.echo(f"    {approval['status'].capitalize()} by {approval['decided_by']}")
    elif approval["exceeded"] not in ([], approval["exceeded_when_held"]):
        typer.echo(
            f"    This has changed since it was held. To approve it anyway, add --seen {approval['seen']}"
        )
    if approval["result"]:
        typer.echo(f"    {approval['result']['status']}: {approval['result']['follow_up']}")


@app.command("list")
def list_(
    everything: Annotated[bool, typer.Option("--all", help="Include those already decided.")] = False,
    limit: Annotated[int, typer.Option(min=1, help="The most to show.")] = 100,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    config: ConfigOption = None,
) -> None:
    """Show waiting requests, newest first."""
    found = _run(config, lambda approvals: approvals.page(None if everything else "pending", limit=limit))
    if as_json:
        print(json.dumps({"approvals": found}))
        return
    for approval in found:
        _show(approval)
    if not found:
        typer.echo("Nothing is waiting for approval.")


@app.command()
def approve(
    approval_id: Id,
    by: By = None,
    note: Note = "",
    seen: Annotated[str, typer.Option(help="From `list`, for a request whose facts have changed.")] = "",
    config: ConfigOption = None,
) -> None:
    """Run a waiting request, once."""
    who = by or getpass.getuser()
    _show(_run(config, lambda approvals: approvals.approve(approval_id, by=who, note=note, seen=seen)))


@app.command()
def reject(approval_id: Id, by: By = None, note: Note = "", config: ConfigOption = None) -> None:
    """Refuse a waiting request."""
    who = by or getpass.getuser()
    _show(_run(config, lambda approvals: approvals.reject(approval_id, by=who, note=note)))
