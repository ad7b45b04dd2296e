"""The two parts that a model plays in a scenario: a scripted agent's model, and a caller."""

from collections import deque
from collections.abc import AsyncGenerator, Sequence
from typing import Any

from haanji.evals.scenario import ModelReply
from haanji.pipeline.llm.contract import ChatModel, Message, ModelError, ToolCall
from haanji.pipeline.record import Turn
from haanji.pipeline.toolbox import ToolSpec

MAX_PLAYED_TURNS = 12
_CALLER = """You are testing a phone agent by playing the person on the other end. You are: {persona}
Reply with only what you say next, in one or two short spoken sentences, in the language {lang}.
When you would hang up, reply with only {hang_up}."""
_HANG_UP = "[hangs up]"


class ScriptedModel:
    """Gives a scenario's `model` replies in order. Results that used one are labelled `scripted`."""

    def __init__(self, replies: Sequence[ModelReply]) -> None:
        self._replies = deque(replies)
        self.ran_out = False

    def _next(self) -> ModelReply:
        if not self._replies:
            self.ran_out = True
            raise ModelError("the scenario has no more `model` replies")
        return self._replies.popleft()

    async def stream(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, model: str | None = None
    ) -> AsyncGenerator[str | ToolCall, None]:
        reply = self._next()
        if reply.say:
            yield reply.say
        for index, call in enumerate(reply.tools):
            yield ToolCall(f"call_{len(self._replies)}_{index}", call.name, call.arguments)

    async def extract(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        *,
        model: str | None = None,
        patient: bool = False,
    ) -> dict[str, Any]:
        return self._next().extract or {}

    async def warm(self) -> None:
        """There is no connection to open."""


class PlayedCaller:
    def __init__(self, model: ChatModel, persona: str, lang: str, turns: Sequence[Turn]) -> None:
        self._model = model
        self._prompt = _CALLER.format(persona=persona, lang=lang, hang_up=_HANG_UP)
        self._turns = turns

    async def reply_to(self, agent: str) -> str | None:
        """What the caller says after the agent's words, which are not logged yet. None hangs up."""
        if sum(turn.role == "caller" for turn in self._turns) >= MAX_PLAYED_TURNS:
            return None
        roles = {"agent": "user", "caller": "assistant"}
        messages: list[Message] = [
            {"role": "system", "content": self._prompt},
            *({"role": roles[turn.role], "content": turn.text} for turn in self._turns if turn.role in roles),
            {"role": "user", "content": agent},
        ]
        words = "".join([part async for part in self._model.stream(messages) if isinstance(part, str)])
        return words.replace(_HANG_UP, "").strip() or None
