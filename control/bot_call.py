"""An attempt whose conversation is a user's own Pipecat bot. Its tools still go through our gateway."""

import asyncio

from haanji.control.gateway.core import Gateway
from haanji.control.hosted_call import run_hosted
from haanji.media.clock import MediaClock
from haanji.media.recorder import Recorder
from haanji.pipeline.bots.host import BotHost
from haanji.pipeline.record import CallLog, Ending
from haanji.telephony.events import EndReason
from haanji.telephony.line import AudioLine, Line


async def run_bot(
    line: Line, gateway: Gateway, clock: MediaClock, log: CallLog, recorder: Recorder | None
) -> Ending:
    if not isinstance(line, AudioLine):
        await line.hangup()
        detail = f"a `bot:` profile needs a route that carries audio, and {line.info.route} does not"
        return Ending(EndReason.FAILED, detail, line.was_answered)
    host = BotHost(line, gateway.profile, clock, log, recorder)
    async with asyncio.TaskGroup() as tasks:
        tasks.create_task(host.run(gateway.call, gateway.specs))
        return await run_hosted(host, gateway, log)
