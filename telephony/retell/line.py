"""A call that Retell's agent holds. We see its tool requests, and how it went."""

import asyncio
from collections.abc import Mapping
from typing import Any

from haanji.telephony.carrier.line import CarrierLine, Stage
from haanji.telephony.events import Ended, EndReason, HostedTranscript, ToolRequested
from haanji.telephony.line import HostedLine
from haanji.telephony.retell.calls import ending_of, transcript_of, was_answered

LONGEST_CALL_S = 14_400


class RetellLine(CarrierLine, HostedLine):
    recorded = True

    def update(self, call: Mapping[str, Any]) -> HostedTranscript:
        """Take in a call object, from a webhook, a tool request or a poll."""
        self.advance(None, call["call_id"])
        transcript = transcript_of(call)
        if self.stage is not Stage.CONNECTED and (transcript.turns or was_answered(call)):
            self.connected()
            self.expect(LONGEST_CALL_S, Ended(EndReason.LOST, "Retell never said how the call ended"))
        if ended := ending_of(call, answered=self.stage is Stage.CONNECTED):
            self.emit(transcript)
            if ended.detail == "user_requested_dnc":
                self.request_tool("do_not_call", {}, transcript)
            self.advance(ended)
        return transcript

    def request_tool(
        self, name: str, arguments: dict[str, Any], transcript: HostedTranscript
    ) -> asyncio.Future[dict[str, Any]]:
        request = ToolRequested(name, arguments, transcript, self._loop.create_future())
        self.emit(request)
        return request.reply

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.OPERATOR_HANGUP))
