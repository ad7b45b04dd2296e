"""What a model is shown of the call: only words that were heard, and tools that really ran."""

from haanji.pipeline.llm.contract import Message, assistant_message

CUT_OFF = " [interrupted]"


class History:
    def __init__(self, exchanges: int) -> None:
        self.messages: list[Message] = []
        self._exchanges = exchanges
        self._reply: Message | None = None

    def with_turn(self, words: str, *, continues: bool) -> list[Message]:
        """The history after a caller's turn. It is cut between turns, so no tool loses its result."""
        messages = list(self.messages)
        starts = [index for index, message in enumerate(messages) if message["role"] == "user"]
        if continues and starts:
            last = starts.pop()
            messages[last:] = [one for one in messages[last:] if one["role"] == "tool" or "tool_calls" in one]
        if len(starts) >= self._exchanges:
            messages = messages[[*starts, len(messages)][-self._exchanges] :]
        return [*messages, {"role": "user", "content": words}]

    def caller(self, words: str, *, continues: bool) -> None:
        self.messages = self.with_turn(words, continues=continues)

    def start_reply(self) -> None:
        self._reply = None

    def agent(self, words: str, *, interrupted: bool) -> None:
        """A later report on the same reply replaces an earlier one."""
        self.messages = [message for message in self.messages if message is not self._reply]
        self._reply = assistant_message(words + CUT_OFF * interrupted) if words else None
        self.messages += [self._reply] if self._reply else []
