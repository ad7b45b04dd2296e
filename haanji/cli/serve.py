"""`haanji serve`."""

import asyncio
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from haanji.cli.common import ConfigOption, run
from haanji.pipeline.errors import HaanjiError
from haanji.process import announce, drain, on_stop_signals, prepare, running_engine
from haanji.settings import Role, Settings, load_settings
from haanji.shutdown import Shutdown

app = typer.Typer()


@app.command()
def serve(
    workers: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=64,
            help="Run this many processes, restart any that crash, and replace them on SIGHUP.",
            show_default="one process, unsupervised",
        ),
    ] = None,
    role: Annotated[
        Role, typer.Option(help="`api` takes no calls; `worker` takes calls, and serves no API or console.")
    ] = "all",
    config: ConfigOption = None,
) -> None:
    """Run the API, console, scheduler and call workers. SIGTERM lets calls finish; a second one does not."""
    settings = load_settings(config)
    run(_supervise(settings, config, role, workers) if workers else _serve(settings, role))


async def _supervise(settings: Settings, config: Path | None, role: Role, count: int) -> None:
    if sys.platform != "linux":
        raise HaanjiError("--workers needs Linux")
    prepare(settings)
    from haanji.workers.supervisor import Supervisor

    await Supervisor(settings, config, role, count).run()


async def _serve(settings: Settings, role: Role) -> None:
    prepare(settings)
    shutdown = Shutdown()
    async with running_engine(settings, role) as engine:
        on_stop_signals(shutdown.ask)
        if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # A closed terminal must not cut calls off.
            asyncio.get_running_loop().add_signal_handler(signal.SIGHUP, shutdown.asked.set)
        announce(settings, engine.url)
        await drain(engine, shutdown)
