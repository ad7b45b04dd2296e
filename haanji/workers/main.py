"""The program that the supervisor starts. Standard input is the link."""

import logging
import os
import socket
import sys

import uvloop

from haanji.pipeline.errors import HaanjiError
from haanji.process import drain, on_stop_signals, prepare, running_engine
from haanji.settings import load_profiles, load_settings
from haanji.shutdown import Shutdown
from haanji.telephony.route import RouteError
from haanji.workers.member import Member, Orders
from haanji.workers.reload import check_profiles_kept, needing_restart

logger = logging.getLogger(__name__)


def _take_link() -> socket.socket:
    """Our own children must not inherit it, or the supervisor would not see it close when we die."""
    end = socket.socket(fileno=os.dup(0))
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    return end


async def _work(orders: Orders) -> int:
    shutdown = Shutdown()
    on_stop_signals(shutdown.ask)
    member = Member(_take_link(), orders, shutdown)
    try:
        settings = load_settings(orders.config)
        settings.worker.id = f"{settings.worker.id or 'w'}-{os.getpid()}"
        prepare(settings)
        if changed := needing_restart(settings, orders.fixed):
            logger.warning("A reload cannot change %s: restart the server for that", ", ".join(changed))
        if orders.serving:
            check_profiles_kept(load_profiles(settings), orders.serving)
        from haanji.control.store import background

        async with running_engine(settings, orders.role, member) as engine:
            from haanji.workers.status import report  # It imports the engine, which is slow to load.

            async with background(report(member, engine)):
                await drain(engine, shutdown)
    except (HaanjiError, RouteError) as error:
        member.link.send("failed", str(error))
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(uvloop.run(_work(Orders.model_validate_json(sys.argv[1]))))
