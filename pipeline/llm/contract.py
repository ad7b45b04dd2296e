"""What a dialogue needs from a chat model."""

import json
from collections.abc import AsyncGenerator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.toolbox import ToolSpec

Message = dict[str, Any]
"""In the chat-completions form: `role`, `content`, and the tool fields."""


class ModelError(HaanjiError):
    """No configured model gave a whole reply."""


@dataclass(frozen=True, slots=True)
class ToolCall:
    id: str
    name: str
    arguments: dict[str, Any]
    error: str | None = None
    """Why the arguments could not be read. Such a call is not run; the model is told instead."""

    def result(self, data: dict[str, Any]) -> Message:
        content = json.dumps(data, ensure_ascii=False, default=str)
        return {"role": "tool", "tool_call_id": self.id, "content": content}


def assistant_message(text: str, calls: Sequence[ToolCall] = ()) -> Message:
    message: Message = {"role": "assistant", "content": text}
    if calls:
        message["tool_calls"] = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments, ensure_ascii=False)},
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
