"""`haanji apply`."""

import getpass
from typing import TYPE_CHECKING, Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.control_plane import with_plane
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from haanji.control.control_plane import ControlPlane

app = typer.Typer()


@app.command()
def apply(
    call_id: str,
    action: Annotated[str | None, typer.Argument(help="Leave it out to see what each would do.")] = None,
    edits: Annotated[list[str] | None, typer.Option("--set", help="name=value, to change a value.")] = None,
    config: ConfigOption = None,
) -> None:
    """Act on a finished call, such as by applying the address that the customer corrected."""
    from haanji.control.calls.operator import apply_action, offered_actions

    if any("=" not in pair for pair in edits or ()):
        raise HaanjiError("--set takes name=value")
    values = {name.strip(): value for name, _, value in (pair.partition("=") for pair in edits or ())}

    async def work(plane: "ControlPlane") -> str:
        if action:
            return str((await apply_action(plane, call_id, action, values, by=getpass.getuser()))["message"])
        lines = []
        for offer in await offered_actions(plane, call_id):
            lines.append(f"{offer['label']}: haanji apply {call_id} {offer['name']}")
            lines += [f"  {name} = {value!r}" for name, value in offer["values"].items()]
        return "\n".join(lines) or "There is nothing to apply to this call."

    print(with_plane(config, work))
