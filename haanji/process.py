"""What every serving process does at its start and its end."""

import asyncio
import logging
import resource
import signal
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import TYPE_CHECKING

from haanji.garbage import collect_between_calls, seldom_collecting
from haanji.logs import configure_logging
from haanji.settings import Role, Settings, load_speech, secrets_in
from haanji.shutdown import Shutdown

if TYPE_CHECKING:
    from haanji.engine import Engine
    from haanji.workers.member import Member

logger = logging.getLogger(__name__)

_OPEN_FILES = 65_536


def prepare(settings: Settings) -> None:
    configure_logging(settings.log.level, as_json=settings.log.format == "json", secrets=secrets_in(settings))
    # A call holds up to five descriptors, and the usual soft limit is 1,024.
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))


@asynccontextmanager
async def running_engine(
    settings: Settings, role: Role, member: "Member | None" = None
) -> AsyncIterator["Engine"]:
    """Starts the speech models' processes first, so that they load while this one imports the rest."""
    speech = load_speech(settings)
    async with AsyncExitStack() as stack:
        stack.push_async_callback(speech.close)
        with seldom_collecting():
            if role != "api":
                await speech.launch()
            from haanji.control.store import background
            from haanji.engine import Engine

            engine = await stack.enter_async_context(Engine(settings, role, member, speech))
        await stack.enter_async_context(background(collect_between_calls(lambda: engine.clock.calls)))
        yield engine


def announce(settings: Settings, url: str) -> None:
    logger.info("Haanji is ready at %s", url)
    if not settings.token:
        logger.info("The owner's token is in %s", settings.data_dir / "token")
    if settings.dialer.mode == "dry_run":
        logger.warning('Dry run: only test numbers are rung. Set dialer.mode = "live" to ring customers.')


def on_stop_signals(act: Callable[[], None]) -> None:
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, act)


async def drain(engine: "Engine", shutdown: Shutdown) -> None:
    """Wait to be asked to stop, and then for the calls in progress to end."""
    await shutdown.asked.wait()
    logger.info("Stopping once the %d calls in progress have ended", engine.scheduler.active)
    waits = [
        asyncio.create_task(engine.drain(engine.settings.worker.drain_s)),
        asyncio.create_task(shutdown.hurried.wait()),
    ]
    await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
    for wait in waits:
        wait.cancel()
