"""Joins the pieces of streamed tool calls, however a server numbers them.

OpenAI gives each call an index, and may interleave their arguments. Gemini gives no index, or 0 for every
call, as some versions of Ollama do. Others repeat the id or the name with each piece, or count from 1. The
SDK's own accumulator and Pipecat's both need OpenAI's way (openai/openai-python issue 2806).
"""

import json
import logging
from dataclasses import dataclass
from typing import Any

from haanji.pipeline.llm.contract import ToolCall, new_call_id

logger = logging.getLogger(__name__)


@dataclass(slots=True)
class _PartialCall:
    id: str | None
    name: str = ""
    arguments: str = ""
    extra_content: dict[str, Any] | None = None

    def parsed(self) -> Any:
        try:
            return json.loads(self.arguments)
        except (ValueError, RecursionError):
            return None

    def is_followed_by(self, call_id: str | None, name: str, arguments: str) -> bool:
        """Whether a piece under this call's index starts another call."""
        if not (name and self.name):
            return False
        if name != self.name:
            return True
        if self.parsed() is not None:
            return bool(arguments.strip()) or call_id not in (None, self.id)
        return False


class ToolDeltas:
    def __init__(self) -> None:
        self._calls: list[_PartialCall] = []
        self._by_index: dict[int, _PartialCall] = {}

    def add(self, piece: dict[str, Any]) -> None:
        function, index, call_id = piece.get("function") or {}, piece.get("index"), piece.get("id") or None
        name, arguments = function.get("name") or "", function.get("arguments") or ""
        arguments = arguments if isinstance(arguments, str) else json.dumps(arguments)
        call = self._open_call(index, call_id, name)
        if call is None or call.is_followed_by(call_id, name, arguments):
            self._calls.append(call := _PartialCall(call_id))
        if index is not None:
            self._by_index[index] = call
        call.id, call.name = call.id or call_id, call.name or name
        call.arguments += arguments
        call.extra_content = piece.get("extra_content") or call.extra_content

    def _open_call(self, index: int | None, call_id: str | None, name: str) -> _PartialCall | None:
        same_id = next((call for call in reversed(self._calls) if call_id and call.id == call_id), None)
        if same_id and not name:
            return same_id
        if index is not None and (index in self._by_index or name or call_id):
            return self._by_index.get(index)
        return same_id or (self._calls[-1] if self._calls and not (call_id and name) else None)

    def whole(self, *, cut_short: bool) -> list[ToolCall]:
        calls: list[ToolCall] = []
        for call in self._calls:
            unique = call.id and all(call.id != other.id for other in calls)
            call_id = call.id if call.id and unique else new_call_id()
            arguments = {} if call.arguments.strip() in ("", "null") and not cut_short else call.parsed()
            error = None
            if not isinstance(arguments, dict):
                cause = "were cut off by the token limit" if cut_short else "are not a JSON object"
                logger.warning("The model's arguments for %s %s", call.name, cause)
                arguments, error = {}, f"The arguments {cause}."
            calls.append(ToolCall(call_id, call.name, arguments, error, call.extra_content))
        return calls
