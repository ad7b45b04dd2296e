"""What a worker keeps telling its supervisor about its engine."""

import asyncio
from itertools import count

from haanji.engine import Engine
from haanji.workers.member import BEAT_S, Member

_METRICS_BEATS = 8


async def report(member: Member, engine: Engine) -> None:
    """The first report says that the worker is ready."""
    scheduler, link = engine.scheduler, member.link
    member.worker_id = engine.settings.worker.id
    member.is_busy = lambda: scheduler.draining or (engine.takes_calls and not engine.has_room())
    link.send("profiles", [profile.name for profile in engine.catalog.working()])
    for beat in count():
        state = scheduler.active, engine.has_room(), scheduler.draining
        link.send("status", member.worker_id, *state, _sip_hosts(member, engine))
        if beat % _METRICS_BEATS == 0:
            link.send("metrics", engine.monitor.sample())
        await asyncio.sleep(BEAT_S)


def _sip_hosts(member: Member, engine: Engine) -> list[str]:
    """The hosts whose SIP connections are worth keeping."""
    agent = engine.routes.sip.agent
    trunks = [peer.host for trunk in agent.trunks.values() for peer in trunk.peers]
    others = [peer.host for peer in member.sip.connections if peer.host not in trunks and agent.needs(peer)]
    return trunks + others
