"""Puts a history into the order that the strictest chat templates demand.

Gemma's and Mistral's want the user first, and then the user and the assistant in turn. Mistral's also wants
an assistant's words between a tool's result and the next user. A call is not so tidy: the agent greets first,
a caller may speak twice, and a tool may finish after an interruption.
"""

from collections.abc import Sequence

from haanji.pipeline.llm.contract import Message, assistant_message

_OPENING = "[The call has begun.]"
_GO_ON = "[Go on.]"
_NOTHING_SAID = "…"


def alternating(messages: Sequence[Message]) -> list[Message]:
    ordered = [message for message in messages if message["role"] == "system"]
    asked: list[str] = []
    tools: list[Message] = []
    said: list[str] = []

    def end_exchange() -> None:
        ordered.extend([{"role": "user", "content": "\n".join(asked) or _OPENING}, *tools])

    for message in messages:
        if message["role"] == "user":
            if tools or said:
                end_exchange()
                ordered.append(assistant_message(" ".join(said) or _NOTHING_SAID))
                asked, tools, said = [], [], []
            asked.append(message["content"])
        elif message["role"] == "tool" or "tool_calls" in message:
            tools.append(message)
        elif message["role"] == "assistant":
            said.append(message["content"])
    end_exchange()
    if said:
        ordered += [assistant_message(" ".join(said)), {"role": "user", "content": _GO_ON}]
    return ordered
