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

CUT_OFF = "[interrupted]"
"""Ends a reply in the history that the caller did not hear out. Models copy it, so it is never spoken."""


class ModelError(HaanjiError):
    """No configured model gave a whole reply."""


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
        self, messages: Sequence[Message], schema: dict[str, Any], *, model: str | None = None
    ) -> dict[str, Any]:
        """A JSON object asked for with this schema. The caller still validates its values."""

    async def warm(self) -> None:
        """Open a connection ahead of the first request. Never raises."""
