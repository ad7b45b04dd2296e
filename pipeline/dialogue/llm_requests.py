"""Makes one call's requests to a model: speaks each reply as it comes, and logs it."""

import asyncio
from dataclasses import dataclass, field
from itertools import takewhile
from operator import eq

from haanji.pipeline.dialogue.draft import Drafts, cite
from haanji.pipeline.dialogue.knowledge import Knowledge
from haanji.pipeline.dialogue.narrator import Narrator
from haanji.pipeline.dialogue.prompt import build_prompt
from haanji.pipeline.dialogue.walker import Walker
from haanji.pipeline.llm.contract import ChatModel, Message, ToolCall
from haanji.pipeline.toolbox import ToolSpec

MAX_CALLS = 8
REASSURE_S = 3.0
"""A model that is still reasoning after this long gets "One moment" said for it."""


@dataclass(slots=True)
class LlmReply:
    """One request to the model, and what came of it."""

    sent: list[Message] = field(default_factory=list)
    offered: list[ToolSpec] = field(default_factory=list)
    raw: str = ""
    said: str = ""
    cited: bool = False
    calls: list[ToolCall] = field(default_factory=list)


class LlmRequests:
    def __init__(self, knowledge: Knowledge | None) -> None:
        self.drafts = Drafts(knowledge)
        self._logged: list[Message] = []

    async def ask(
        self, model: ChatModel, walker: Walker, history: list[Message], *, may_ask: bool
    ) -> LlmReply:
        """Makes one request, and speaks its words as they come."""
        state, turn = walker.state, walker.turn
        if turn.abandoned:
            return LlmReply()
        prompt = build_prompt(walker.script, state, history, walker.toolbox.specs)
        draft = self.drafts.take(model, prompt, turn.words, state.lang)
        turn.on_abandon = draft.task.cancel
        reply, narrator = LlmReply(offered=prompt.tools), Narrator(walker, may_ask=may_ask)
        reassuring = asyncio.get_running_loop().call_later(REASSURE_S, self._reassure, walker, narrator)
        try:
            async for part in draft.read():
                if isinstance(part, ToolCall):
                    reply.calls.append(part)
                else:
                    reply.raw += part
                    narrator.feed(part)
            narrator.finish()
        finally:
            reassuring.cancel()
            narrator.end_sentence()
        cite(walker.log, draft.passages)
        reply.cited = bool(draft.passages)
        reply.sent, reply.said = draft.messages, " ".join(narrator.said)
        reply.calls = [] if turn.abandoned else reply.calls[:MAX_CALLS]
        return reply

    @staticmethod
    def _reassure(walker: Walker, narrator: Narrator) -> None:
        if not narrator.said:
            walker.turn.interject(walker.script.line(walker.state, "working"))

    def log(self, walker: Walker, reply: LlmReply) -> None:
        """Logs only the messages that the last request did not have, or a long call's log would swell."""
        if not reply.sent:
            return
        system, history = reply.sent[:1], reply.sent[1:]
        known = sum(takewhile(bool, map(eq, history, self._logged[1:])))
        prompt = (system if system != self._logged[:1] else []) + history[known:]
        self._logged = reply.sent
        calls = [{"name": call.name, "arguments": call.arguments} for call in reply.calls]
        redact = walker.toolbox.secrets.redact
        walker.log.event(
            "llm", prompt=redact(prompt), reply=redact({"content": reply.raw, "tool_calls": calls})
        )
