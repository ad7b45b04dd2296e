"""What a model is shown of the call: only words that were heard, and tools that really ran."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from haanji.pipeline.llm.contract import CUT_OFF, Message, ToolCall, assistant_message
from haanji.pipeline.secrets import Redact

MAX_EARLIER_CHARACTERS = 8000
_EARLIER = "Earlier in this call:"
_SPEAKERS = {"user": "Caller", "assistant": "You", "tool": "Tool"}
_MAX_LINE_CHARACTERS = 400


class History:
    """The latest exchanges in full. Older ones are kept as short notes, in a leading system message."""

    def __init__(self, exchanges: int) -> None:
        self.messages: list[Message] = []
        self.talked_over = False
        """The caller did not let the last reply finish."""
        self._exchanges = exchanges
        self._reply: Message | None = None

    def with_turn(self, words: str, *, continues: bool) -> list[Message]:
        """The history after a caller's turn. It is cut between turns, so no tool loses its result."""
        # What was said beside a tool call is by now in the reply, as far as it was heard.
        messages = [one | {"content": ""} if "tool_calls" in one else one for one in self.messages]
        starts = [index for index, message in enumerate(messages) if message["role"] == "user"]
        if continues and starts:
            last = starts.pop()
            messages[last:] = [one for one in messages[last:] if one["role"] == "tool" or "tool_calls" in one]
        if len(starts) >= self._exchanges:
            # Half go at once, so that the prompt's start stays the same for vendors' caches in between.
            cut = [*starts, len(messages)][-(self._exchanges // 2) - 1]
            messages[:cut] = [_as_notes(messages[:cut])]
        return [*messages, {"role": "user", "content": words}]

    def caller(self, words: str, *, continues: bool) -> None:
        self.messages = self.with_turn(words, continues=continues)

    def note(self, happened: str) -> None:
        """Tell the model of something that nobody said, in the place of a caller's turn."""
        self.caller(f"[{happened}]", continues=False)

    def tools(self, said: str, results: Sequence[tuple[ToolCall, dict[str, Any]]], redact: Redact) -> None:
        """The calls of one reply stay in one message, as Gemini signs only the first of them.

        Words may prove to be a secret only now that they have reached a tool, so all are redacted again.
        """
        if not results:
            return
        calls = [replace(call, arguments=redact(call.arguments)) for call, _ in results]
        self.messages.append(assistant_message(said, calls))
        self.messages = [
            one if one["role"] == "tool" or one is self._reply else one | {"content": redact(one["content"])}
            for one in self.messages
        ]
        self.messages += [call.result(redact(data)) for call, data in results]

    def start_reply(self) -> None:
        self._reply = None

    def agent(self, words: str, *, interrupted: bool) -> None:
        """A later report on the same reply replaces an earlier one."""
        self.talked_over = interrupted and bool(words)
        self.messages = [message for message in self.messages if message is not self._reply]
        self._reply = assistant_message(words + f" {CUT_OFF}" * interrupted) if words else None
        self.messages += [self._reply] if self._reply else []


def _as_notes(messages: Sequence[Message]) -> Message:
    """Where room runs out, the agent's own words go first, and then the middle of the call."""
    lines = [_EARLIER]
    for message in messages:
        if message["role"] == "system":
            lines = message["content"].splitlines()
        elif words := " ".join(message["content"].split()):
            lines.append(f"{_SPEAKERS[message['role']]}: {words[:_MAX_LINE_CHARACTERS]}")
    if sum(map(len, lines)) > MAX_EARLIER_CHARACTERS:
        lines = [line for line in lines if not line.startswith(_SPEAKERS["assistant"])]
    while sum(map(len, lines)) > MAX_EARLIER_CHARACTERS:
        del lines[len(lines) // 2]
    return {"role": "system", "content": "\n".join(lines)}
