"""Takes out of a model's stream what is surely not meant for the caller: reasoning, tool syntax and JSON.

Anything that could be part of a sentence stays, such as "<5 kg", "[14B]" or "price(including tax)".
"""

import re

from haanji.pipeline.llm.contract import CUT_OFF

_OPENER = re.compile(r"[<{\[`(]")
_ATTRIBUTES = r"""(?:=[\w.-]+|(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s<>]+))*)"""
_TAG = re.compile(rf"<(/?)([a-z_][\w:-]*)({_ATTRIBUTES})\s*(/?)>", re.IGNORECASE | re.ASCII)
_TEMPLATE_TOKEN = re.compile(r"<[|｜]([^<>|｜]{1,40})[|｜]>")
_TAG_SO_FAR = re.compile(
    r"""<(?:[|｜][^<>\s]*|/?(?:[a-z_][\w:.=-]*(?:\s+[\w:-]*(?:=[^<>]*)?)?/?)?)""", re.IGNORECASE
)
_HIDING_TAG = re.compile(
    r"(?:\w+:)?(?:think(?:ing)?|thoughts?|reasoning|analysis|reflection|scratchpad|invoke|(?:tool|function)\w*)",
    re.IGNORECASE,
)
_FORMATTING_TAG = re.compile(
    r"[bipus]|br|em|strong|span|div|code|[ou]l|li|h\d|speak|response|answer|\w+_of_(?:turn|text)|[be]os"
)
_CALLED_NAME = re.compile(r"\b[A-Za-z_][\w.]*\Z", re.ASCII)
_CODE_NAME = re.compile(r"functions\.\w+|[a-z]+(?:_[a-z]+)+", re.ASCII)
_NAMED_ARGUMENT = re.compile(r"""\(\s*(?:\{|\w+=["'\[{])""", re.ASCII)
_ANY_ARGUMENT = re.compile(r"""\(\s*(?:["'{)]|\w+\s*[=:])""", re.ASCII)
_ARGUMENT_SO_FAR = re.compile(r"\(\s*\w*\s*=?", re.ASCII)
_JSON = re.compile(r"""(?:\[\s*)?\{\s*(?:\}|["'][^"'\n]*["']\s*:)""")
_JSON_SO_FAR = re.compile(r"""(?:\[\s*)?(?:\{\s*(?:["'][^"'\n]*["']?\s*)?)?""")
_MARKERS = re.compile(rf"\[(?:TOOL_CALLS|/?INST)\](?:\w+\[ARGS\])?|{re.escape(CUT_OFF)}")
_LINK = re.compile(r"\[([^\[\]{}]*)\]\((?:https?:|mailto:|tel:|www\.|/)")
_LINK_SO_FAR = re.compile(r"\[[^\[\]{}.!?\n]*(?:\](?:\([a-z]{0,6})?)?|\[TOOL_CALLS\]\w*(?:\[[A-Z]*)?")
_CLOSERS = {"{": "}", "[": "]", "(": ")"}
_MOST_HELD = 200
_TAIL = 80


class MarkupFilter:
    """Text that might still turn out to be markup is held back until the next delta shows."""

    def __init__(self) -> None:
        self._held = ""
        self._until: re.Pattern[str] | None = None
        self._brackets = ""
        self._depth = 0
        self._quoted = self._escaped = False

    def feed(self, delta: str, spoken: str, *, last: bool = False) -> str:
        """`spoken`, the text not yet sent to the voice, with what the delta adds or shows to be markup."""
        text, self._held, at = self._held + delta, "", 0
        while at < len(text):
            if self._until:
                end = self._until.search(text, at)
                if not end:
                    self._held = text[max(at, len(text) - _TAIL) :]
                    break
                self._until, at = None, end.end()
            elif self._depth:
                at = self._skip_brackets(text, at)
            elif opener := _OPENER.search(text, at):
                spoken, at = spoken + text[at : opener.start()], opener.start()
                if not last and len(text) - at < _MOST_HELD and _undecided(text, at, spoken):
                    self._held = text[at:]
                    break
                spoken, at = self._open(text, at, spoken)
            else:
                return spoken + text[at:]
        return spoken

    def _open(self, text: str, at: int, spoken: str) -> tuple[str, int]:
        char = text[at]
        if token := _TEMPLATE_TOKEN.match(text, at):
            if token[1] in ("channel", "start"):  # Only a final channel is for the caller.
                self._until = re.compile(r"final<\|message\|>")
            return spoken, token.end()
        if tag := _TAG.match(text, at):
            return self._tag(tag, spoken), tag.end()
        if text.startswith("```", at):
            self._until = re.compile("```")
            return spoken, at + 3
        if char == "(" and (name := _called_name(spoken)):
            arguments = _ANY_ARGUMENT if _CODE_NAME.fullmatch(name) else _NAMED_ARGUMENT
            if arguments.match(text, at):
                return spoken.removesuffix(name), self._enter(char, at)
        if marker := _MARKERS.match(text, at):
            return spoken, marker.end()
        if link := _LINK.match(text, at):
            return spoken + link[1], self._enter("(", link.end(1) + 1)
        if _JSON.match(text, at):
            return spoken, self._enter(char, at)
        return spoken + char.strip("`"), at + 1

    def _tag(self, tag: re.Match[str], spoken: str) -> str:
        closing, name, attributes, empty = tag.groups()
        if _HIDING_TAG.fullmatch(name):
            if closing:  # The template opened it, so all that came before was inside.
                return ""
            if not empty:
                self._until = re.compile(rf"</{re.escape(name)}\s*>", re.IGNORECASE)
        elif not (closing or attributes or empty or _FORMATTING_TAG.fullmatch(name)):
            return f"{spoken} {name} "  # As in "Press <Enter>".
        return spoken + " "

    def _enter(self, opener: str, at: int) -> int:
        self._brackets, self._depth = opener + _CLOSERS[opener], 1
        self._quoted = self._escaped = False
        return at + 1

    def _skip_brackets(self, text: str, at: int) -> int:
        while self._depth and at < len(text):
            char, escaped = text[at], self._escaped
            self._escaped = char == "\\" and not escaped
            if char == '"' and not escaped:
                self._quoted = not self._quoted
            elif char in self._brackets and not self._quoted:
                self._depth += 1 if char == self._brackets[0] else -1
            at += 1
        return at


def _called_name(spoken: str) -> str:
    name = _CALLED_NAME.search(spoken, max(0, len(spoken) - _TAIL))
    return name[0] if name else ""


def _undecided(text: str, at: int, spoken: str) -> bool:
    """Whether the text from a bracket to its end may yet grow into markup."""
    match text[at]:
        case "<":
            return bool(_TAG_SO_FAR.fullmatch(text, at))
        case "`":
            return text[at:] in ("`", "``")
        case "(":
            return bool(_called_name(spoken) and _ARGUMENT_SO_FAR.fullmatch(text, at))
    return bool(_JSON_SO_FAR.fullmatch(text, at) or _LINK_SO_FAR.fullmatch(text, at))
