"""`haanji forget`."""

from typing import TYPE_CHECKING

import typer

from haanji.cli.common import ConfigOption, PhoneArgument
from haanji.cli.control_plane import with_plane
from haanji.pipeline.errors import HaanjiError

if TYPE_CHECKING:
    from haanji.control.control_plane import ControlPlane

app = typer.Typer()


@app.command()
def forget(phone: PhoneArgument, config: ConfigOption = None) -> None:
    """Erase a number's calls, transcripts, audit rows, recordings and rows in profiles' tables.

    Its do-not-call entry stays.
    """
    from haanji.control.outbox.queue import ERASE
    from haanji.control.phones import parse_phone
    from haanji.control.recordings import erase

    async def work(plane: "ControlPlane") -> None:
        number = parse_phone(" ".join(phone), plane.dialer.default_country)[0]
        forgotten = await erase.forget(plane.store, number)
        await plane.outbox.deliver_due(ERASE)
        left = await erase.unfinished(plane.store, forgotten)
        print(f"Erased {forgotten.calls} calls and {len(forgotten.erasures) - left} recordings.")
        if left:
            print(f"{left} more are queued for erasure by the server: see `haanji deliveries list`.")
        if forgotten.still_in:
            raise HaanjiError(
                f"the number is still in {', '.join(forgotten.still_in)}: erase it there, "
                "or in the `forget` function of that tables.sql"
            )

    with_plane(config, work)
