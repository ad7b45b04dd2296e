"""A scenario's caller on a text line."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence

from haanji.evals.scenario import Step
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Words
from haanji.telephony.line import LineInfo, TextLine


class ScriptedLine(TextLine):
    """Takes a step each time the agent finishes, then asks `improvise` for more, then hangs up."""

    def __init__(
        self,
        phone: str,
        steps: Sequence[Step],
        improvise: Callable[[str], Awaitable[str | None]] | None = None,
    ) -> None:
        super().__init__(LineInfo("eval", "outbound", phone))
        self._steps = iter(steps)
        self._improvise = improvise
        self._reply: list[str] = []
        self.emit(Answered())

    async def say(self, text: str, lang: str) -> None:
        self._reply.append(text)

    async def end_turn(self) -> None:
        step, reply, self._reply = next(self._steps, None), " ".join(self._reply), []
        if step and step.press:
            for key in step.press:
                self.emit(Digit(key))
        elif step:
            self.emit(Words(step.say or ""))
        elif self._improvise and (words := await self._improvise(reply)):
            self.emit(Words(words))
        else:  # Not at once: after a farewell it is the agent who hangs up.
            asyncio.get_running_loop().call_soon(self.emit, Ended(EndReason.CALLER_HANGUP))

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.COMPLETED))
