"""`haanji verify`"""

import json
from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.control.gateway import audit
from haanji.control.store import Store
from haanji.settings import load_settings

app = typer.Typer()


@app.command()
def verify(
    call_id: Annotated[
        str | None, typer.Argument(metavar="[CALL ID]", help="The default is every call.")
    ] = None,
    days: Annotated[
        int | None, typer.Option(min=1, max=36500, help="Only calls from these last days.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json")] = False,
    config: ConfigOption = None,
) -> None:
    """Check that every stored action and outcome has a complete audit trail. Exits 1 if one has not."""
    since = datetime.now(UTC) - timedelta(days=days) if days else None

    async def check(store: Store) -> dict[str, Any]:
        found: dict[str, Any] = {"attempts": 0, "actions": 0, "gaps": []}
        async for call, actions, faults in audit.verify(store, call_id=call_id, since=since):
            found["attempts"] += 1
            found["actions"] += actions
            found["gaps"] += [{"call_id": call, "gap": fault} for fault in faults]
        return found

    found = with_store(load_settings(config), check)
    if as_json:
        print(json.dumps(found))
    else:
        for gap in found["gaps"]:
            typer.echo(f"{gap['call_id']}: {gap['gap']}")
        typer.echo(
            f"{found['attempts']} attempts and {found['actions']} actions checked: {len(found['gaps'])} gaps."
        )
    raise typer.Exit(1 if found["gaps"] else 0)
