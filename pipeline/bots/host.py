"""Runs a `bot:` profile's function on an audio line."""

import asyncio
import logging
from collections.abc import Sequence
from typing import Any

from pipecat.frames.frames import ErrorFrame, StartFrame
from pipecat.pipeline.worker import PipelineWorker

from haanji.media.clock import MediaClock
from haanji.media.recorder import Recorder
from haanji.pipeline.bots.call import BotCall
from haanji.pipeline.bots.transcript import BotTranscript
from haanji.pipeline.bots.transport import PhoneTransport
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo, CallLog
from haanji.pipeline.toolbox import ToolSpec
from haanji.telephony.events import Answered, Ended, EndReason, ToolRequested
from haanji.telephony.line import AudioLine, HostedLine

logger = logging.getLogger(__name__)

START_S = 10.0
"""How long the function has to get its pipeline running."""
FINISH_S = 5.0
"""How long it has to return after the call has ended, before it is cancelled."""
SILENCES = 5
"""A call in which nobody speaks for this many times `turns.silence_s` is ended."""
CHECK_S = 0.25
MAX_ERRORS = 20


class BotHost(HostedLine):
    """Shows a user's bot to the gateway as a hosted conversation: a transcript, and requests for tools.

    So the gateway takes no bot's word for consent, and looks for the caller's yes in the transcript.
    """

    def __init__(
        self, line: AudioLine, profile: Profile, clock: MediaClock, log: CallLog, recorder: Recorder | None
    ) -> None:
        super().__init__(line.info)
        self._line, self._profile, self._log = line, profile, log
        self._transport = PhoneTransport(line, clock, recorder=recorder)
        self._transport.on_join = self._on_join
        self._transcript = BotTranscript(self._transport, self.emit)
        self._transport.before_disconnect = self._transcript.wait_for_words
        self._started = False
        self._fault = ""
        self._errors: list[str] = []
        self._verdict: Ended | None = None

    async def hangup(self) -> None:
        await self._line.hangup()

    async def run(self, info: CallInfo, tools: Sequence[ToolSpec]) -> None:
        """The bot starts when an outgoing call is answered, and while an incoming one still rings."""
        if self.info.direction == "outbound":
            await self._transport.output().settled.wait()
        if not self._transport.ended:
            bot = asyncio.create_task(self._run_bot(BotCall(info, tools, self._run_tool)))
            try:
                await self._supervise(bot)
                await asyncio.wait([bot], timeout=FINISH_S)
            finally:
                await self._stop(bot)
        self._transcript.close()
        if self._line.was_answered:
            self.emit(Answered())
        self.emit(self._transcript.so_far())
        ended = self._verdict or await self._line.wait_ended()
        if self._fault and ended.reason is EndReason.COMPLETED:  # A pipeline that breaks also hangs up.
            ended = Ended(EndReason.FAILED, self._fault)
        self.emit(ended)

    async def _run_bot(self, call: BotCall) -> None:
        assert self._profile.bot
        try:
            await self._profile.bot(self._transport, call)
        except (Exception, SystemExit) as error:  # SystemExit would otherwise stop the whole event loop.
            logger.exception("The profile's bot failed")
            self._fault = f"the bot raised {type(error).__name__}: {error}"[:300]
            self._log.event("bot_error", error=self._fault)
            await self._end(Ended(EndReason.FAILED, self._fault))

    async def _supervise(self, bot: asyncio.Task[None]) -> None:
        """Return once the call has ended, which this brings about if the bot does not."""
        loop = asyncio.get_running_loop()
        began = loop.time()
        while not self._transport.ended:
            if verdict := self._reason_to_end(bot.done(), loop.time() - began):
                await self._end(verdict)
            await asyncio.wait([self._line.ended], timeout=CHECK_S)

    def _reason_to_end(self, returned: bool, running_s: float) -> Ended | None:
        turns = self._profile.spec.turns
        if not self._started and (returned or running_s > START_S):
            how = "returned without starting a pipeline" if returned else f"did not start in {START_S:g} s"
            return Ended(EndReason.FAILED, ": ".join([f"the bot {how}", *self._errors[:1]]))
        if returned:
            return Ended(EndReason.COMPLETED)
        if self._transport.machine_answered and turns.detect_machines:
            return Ended(EndReason.VOICEMAIL)
        if running_s > turns.max_call_s:
            return Ended(EndReason.TIME_LIMIT)
        if self._transport.waiting or not self._started:
            self._transcript.restart_silence()
        if self._transcript.quiet_ms > SILENCES * turns.silence_s * 1000:
            if self._errors or not self._transcript.spoke_ms:
                return Ended(EndReason.FAILED, ": ".join(["the bot went silent", *self._errors[-1:]]))
            return Ended(EndReason.SILENCE)
        return None

    async def _end(self, verdict: Ended) -> None:
        if not self._transport.ended:
            self._verdict = self._verdict or verdict
            await self._line.hangup()

    async def _stop(self, bot: asyncio.Task[None]) -> None:
        """A bot that ignores even this is left behind, so that the call's record is still written."""
        if worker := self._transport.worker:
            await worker.cancel()
        if bot.cancel():
            self._log.event("bot_error", error="the bot did not return after the call had ended")
            await asyncio.wait([bot], timeout=FINISH_S)

    async def _run_tool(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        if name in self._profile.spec.policy.tools:
            await self._transcript.wait_for_words()
        reply: asyncio.Future[dict[str, Any]] = asyncio.get_running_loop().create_future()
        transcript = self._transcript.so_far()
        if self.ended.done():
            return {"status": "failed", "say": "The call has ended."}
        self.emit(ToolRequested(name, arguments, transcript, reply))
        return await reply

    def _on_join(self, worker: PipelineWorker) -> None:
        self._transcript.attach(worker.pipeline)
        worker.add_event_handler("on_pipeline_started", self._on_started)
        worker.add_event_handler("on_pipeline_error", self._on_error)

    def _on_started(self, worker: PipelineWorker, frame: StartFrame) -> None:
        self._started = True

    def _on_error(self, worker: PipelineWorker, frame: ErrorFrame) -> None:
        if len(self._errors) < MAX_ERRORS:
            self._errors.append(f"{frame.processor}: {frame.error}"[:300])
            self._log.event("bot_error", error=self._errors[-1])
            if frame.processor and not frame.processor.is_usable:
                self._fault = self._errors[-1]
