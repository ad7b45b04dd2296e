"""Sorts a caller's correction into the fields of a step that has `changes: true`."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.state import State
from haanji.pipeline.dialogue.values import MAX_TEXT, corrected, read_value
from haanji.pipeline.language.dictation import Word, after_answer, trimmed, written

A_STATEMENT = 3
"""So many words of detail are a reason or an address, and not just a request."""


class Named(Enum):
    NAMED = "named"


NAMED = Named.NAMED
"""In place of a value: the caller wants this field changed, and has not yet said to what."""


def cue_words(script: Script, state: State, name: str, said: list[Word]) -> list[Word]:
    """The words that name a field."""
    spans = script.profile.phrases_of(name, state.lang).scan([word.key for word in said])
    return [word for label, start, end in spans if label == name for word in said[start:end]]


def read_changes(
    script: Script, state: State, text: str, names: Sequence[str], checking: str
) -> dict[str, Any]:
    """`checking` is the field that was just read back, if any."""
    turn = _Correction(script, state, text, names)
    if checking and not any(word.tells for word in turn.said):
        return {}  # "Yes, that address is right" asks for no change.
    found = turn.typed_values()
    found = turn.with_edits(found)
    found |= turn.named(found, checking)
    return found or turn.leftover(checking)


def read_new_text(script: Script, state: State, text: str, name: str) -> dict[str, Any]:
    """The answer to "what should it be?" for a text that `starts_as` another.

    A fragment that fits nowhere in the old text, such as "third floor", must not replace all of it.
    It goes to the step's other fields, and this one is left as it was.
    """
    turn = _Correction(script, state, text, [one for one in script.step(state).wanted if one != name])
    if edited := corrected(script, state, name, text, in_focus=True):
        return {name: edited}
    if turn.is_whole:
        return {name: read_value(script, state, name, text)}
    found = turn.typed_values()
    found = (found | turn.named(found, "")) or turn.leftover("")
    return {name: None, **found} if found else {}


class _Correction:
    def __init__(self, script: Script, state: State, text: str, names: Sequence[str]) -> None:
        self._script, self._state, self._text = script, state, text
        self._slots = {name: script.slot(name) for name in names}
        self.said = script.words(state, text)
        cued = (name for name, slot in self._slots.items() if slot.cues)
        self._cues = {name: words for name in cued if (words := cue_words(script, state, name, self.said))}
        naming = [word for words in self._cues.values() for word in words]
        self._details = [word for word in self.said if word.tells and word not in naming]
        self._statement = written(after_answer(self.said), text, numerals=False).rstrip(" .।")[:MAX_TEXT]

    @property
    def is_whole(self) -> bool:
        """Whether the words could be all of something such as an address."""
        numbered = any(word.digits for word in self._details)
        corrects = any(word.symbol in ("@not", "@not_that") for word in after_answer(self.said))
        enough = len(self._details) >= A_STATEMENT + (not numbered)
        return enough and not corrects and (numbered or not self._cues)

    def typed_values(self) -> dict[str, Any]:
        """Values that show by their shape what they are, such as a phone number or a day."""
        typed = (name for name, slot in self._slots.items() if slot.type != "text")
        found = {
            one: read_value(self._script, self._state, one, self._text, among_others=True) for one in typed
        }
        return {name: value for name, value in found.items() if value is not None}

    def with_edits(self, found: dict[str, Any]) -> dict[str, Any]:
        """Adds a text that was corrected in part or dictated anew. A PIN code inside it is dropped."""
        for name, slot in self._slots.items():
            is_named = name in self._cues
            if slot.starts_as and (is_named or not (self._cues or found)):
                value = corrected(
                    self._script, self._state, name, self._text, in_focus=is_named and not found
                )
                if value := value or (is_named and self._dictated()):
                    found = {key: one for key, one in found.items() if str(one) not in value} | {name: value}
        return found

    def named(self, found: dict[str, Any], checking: str) -> dict[str, Any]:
        """The other fields that were named. The first plain text takes the words, if they say enough."""
        named: dict[str, Any] = {}
        for name in [name for name in self._cues if name not in found and name != checking]:
            slot = self._slots[name]
            if slot.starts_as:  # "Add a landmark to the address" is about the landmark.
                if not (found or (self._details and len(self._cues) > 1)):
                    named[name] = NAMED
            elif slot.type != "text" or not self._says_how(self._cues[name]):
                named[name] = NAMED
            elif self._statement not in named.values():
                named[name] = self._statement
        return named

    def leftover(self, checking: str) -> dict[str, Any]:
        """After a no, the words replace the text that was read back. Else a text with no cues has them."""
        if not self._details:
            return {}
        slot = self._script.slot(checking)
        replaces = checking and slot.type == "text" and (self.is_whole or not slot.starts_as)
        if replaces and self.said[0].role in ("no", "not_after"):
            return {checking: read_value(self._script, self._state, checking, self._statement)}
        rest = [name for name, slot in self._slots.items() if slot.type == "text" and not slot.cues]
        return dict.fromkeys(rest[:1], self._statement)

    def _says_how(self, cue: list[Word]) -> bool:
        """Whether there is more to the words than "change the size"."""
        if self._details or sum(word.tells for word in cue) > 1 or any(word.digits for word in cue):
            return True
        return len(self.said) >= A_STATEMENT and not any(word.mark == "filler" for word in self.said)

    def _dictated(self) -> str:
        """The value in "the new address is 5 Park Street, Kolkata"."""
        numbered = (word.start for word in self._details if word.digits or word.mark == "house")
        start = min(numbered, default=len(self._text))
        leads = (word.end for word in self.said if word.mark == "lead_in" and word.end <= start)
        start = max(leads, default=start)
        value = trimmed([word for word in self.said if word.start >= start])
        details = set(self._details).intersection(value)
        whole = len(details) >= A_STATEMENT and any(word.digits for word in value)
        return written(value, self._text)[:MAX_TEXT] if whole else ""
