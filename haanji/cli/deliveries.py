"""`haanji deliveries`."""

from typing import Annotated

import typer

from haanji.cli.common import ConfigOption
from haanji.cli.database import with_store
from haanji.settings import load_settings

app = typer.Typer(no_args_is_help=True)


@app.command("list")
def show(config: ConfigOption = None) -> None:
    """Show the latest deliveries that failed, whether or not they are still being retried."""
    from haanji.control.outbox.queue import list_troubled

    lines = [
        f"{each['id']}  {each['kind']}  call {each['call_id'] or '-'}  "
        f"{'given up' if each['status'] == 'failed' else 'retrying'} after {each['tries']}: {each['error']}"
        for each in with_store(load_settings(config), list_troubled)
    ]
    print("\n".join(lines) or "No delivery has failed.")


@app.command()
def retry(
    delivery_id: Annotated[int | None, typer.Argument(min=1, max=2**63 - 1)] = None,
    config: ConfigOption = None,
) -> None:
    """Have the server try one failed delivery again now, or all of them."""
    from haanji.control.outbox import queue

    print(f"{with_store(load_settings(config), lambda store: queue.retry(store, delivery_id))} queued again.")
