"""`haanji approvals`"""

import getpass
import json
from typing import Annotated, Any

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.gateway import approvals
from haanji.settings import load_profiles, load_settings

app = typer.Typer(help="List, approve and reject the requests that wait for a person.")

Id = Annotated[str, typer.Argument(metavar="ID")]
By = Annotated[str | None, typer.Option(help="Who decided.", show_default="your user name")]
Note = Annotated[str, typer.Option(help="Why.")]


def _show(approval: dict[str, Any]) -> None:
    details = json.dumps({**approval["arguments"], **approval["facts"]}, ensure_ascii=False)
    typer.echo(f"{approval['id']}  {approval['status']}  {approval['at'][:16]}  {approval['profile']}")
    typer.echo(f"    {approval['caller'] or approval['phone']}: {approval['tool']} {details}")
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
    status: approvals.State | None = None if everything else "pending"
    found = with_store(
        load_settings(config), lambda store: approvals.list_approvals(store, status, limit=limit)
    )
    if as_json:
        print(json.dumps({"approvals": found}))
        return
    for approval in found:
        _show(approval)
    if not found:
        typer.echo("Nothing is waiting for approval.")


@app.command()
def approve(approval_id: Id, by: By = None, note: Note = "", config: ConfigOption = None) -> None:
    """Run a waiting request, once."""
    settings = load_settings(config)
    given = (load_profiles(settings), settings.sections, approval_id)
    _show(
        with_store(
            settings, lambda store: approvals.approve(store, *given, by=by or getpass.getuser(), note=note)
        )
    )


@app.command()
def reject(approval_id: Id, by: By = None, note: Note = "", config: ConfigOption = None) -> None:
    """Refuse a waiting request."""
    who = by or getpass.getuser()
    _show(
        with_store(
            load_settings(config), lambda store: approvals.reject(store, approval_id, by=who, note=note)
        )
    )
