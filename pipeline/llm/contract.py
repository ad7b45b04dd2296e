"""What a dialogue needs from a chat model."""

import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol
from uuid import uuid4

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.toolbox import ToolSpec

Message = dict[str, Any]
"""In the chat-completions form: `role`, `content`, and the tool fields."""

SERVICE_CONTENT = "pipecat"
"""The key in `extra_content` for what a Pipecat service asks to have added to its context."""
CUT_OFF = "[interrupted]"
"""Ends a reply in the history that the caller did not hear out. Models copy it, so it is never spoken."""


class ModelError(HaanjiError):
    """No configured model gave a whole reply."""


class PassingError(ModelError):
    """A failure after which an immediate second try may well work."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    error: str | None = None
    """Why the arguments could not be read. Such a call is not run; the model is told instead."""
    extra_content: dict[str, Any] | None = None
    """What the server wants back with this call, such as Gemini's thought signature."""

    def result(self, data: dict[str, Any]) -> Message:
        content = json.dumps(data, ensure_ascii=False, default=str)
        return {"role": "tool", "tool_call_id": self.id, "content": content}


def new_call_id() -> str:
    """Mistral takes only ids of nine letters and digits."""
    return uuid4().hex[:9]


def assistant_message(text: str, calls: Sequence[ToolCall] = ()) -> Message:
    message: Message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
                **({"extra_content": call.extra_content} if call.extra_content else {}),
            }
            for call in calls
        ]
    return message


class ChatModel(Protocol):
    """`model` is `strong`, or one of the first provider's model names."""

    def stream(
        self, messages: Sequence[Message], tools: Sequence[ToolSpec] = (), *, model: str | None = None
    ) -> AsyncGenerator[str | ToolCall, None]:
        """Text as it is written, then whole tool calls. Closing the stream aborts the request."""

    async def extract(
        self,
        messages: Sequence[Message],
        schema: dict[str, Any],
        *,
        model: str | None = None,
        patient: bool = False,
    ) -> dict[str, Any]:
        """A JSON object asked for with this schema. The caller still validates its values.

        `patient` says that no caller is waiting, so the reply may be slow to start.
        """

    async def warm(self) -> None:
        """Open a connection ahead of the first request. Never raises."""


@dataclass(frozen=True, slots=True)
class Request:
    messages: list[Message]
    tools: Sequence[ToolSpec] = ()
    schema: dict[str, Any] | None = None
    """The reply is to be a JSON object of this shape."""


Part = str | ToolCall | None
"""A piece of a provider's reply. Text is never empty. None shows that it is at work, as when it reasons."""


class Provider(Protocol):
    """One vendor or server. Deadlines and failover are not its concern."""

    name: str
    model: str
    strong: str

    def stream(self, request: Request, model: str) -> AsyncGenerator[Part, None]:
        """Raises `ModelError` with words that follow its name, such as "refused the key"."""

    async def warm(self) -> None: ...

    async def close(self) -> None: ...
