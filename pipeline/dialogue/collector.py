"""Keeps a call's fields: stores and logs their values, and says which question about them comes next."""

from collections.abc import Iterable
from typing import Any

from haanji.pipeline.dialogue.changes import NAMED
from haanji.pipeline.dialogue.options import candidates
from haanji.pipeline.dialogue.script import Script
from haanji.pipeline.dialogue.slots import kind_of, read_ahead
from haanji.pipeline.dialogue.state import State, Wait
from haanji.pipeline.profile.steps import CollectStep
from haanji.pipeline.record import CallLog


class FieldCollector:
    def __init__(self, script: Script, state: State, log: CallLog) -> None:
        self._script, self._state, self._log = script, state, log

    def fill(self, found: dict[str, Any], words: str) -> None:
        """Store what `words` gave, with the kinds that follow from it and any answers to later questions."""
        script, state = self._script, self._state
        changed = [name for name in found if name in script.flow.changeable]
        state.named = tuple(dict.fromkeys([*state.named, *changed]))
        for name, value in found.items():
            if value is NAMED:
                state.values.pop(name, None)
                continue
            slot = script.slot(name)
            if name in changed and name in state.checked and slot.type == "text" and not slot.starts_as:
                earlier = state.values.get(name)  # A second request of one kind adds to the first.
                value = f"{earlier}; {value}" if earlier and earlier != value else value
            self.store(name, value, words)
            for sorter in script.profile.sorters(name):
                self.store(sorter, kind_of(script, state, sorter, value) if value else None, words)
        if words and not changed:
            for name, value in read_ahead(script, state, words, list(found)).items():
                self.store(name, value, words)

    def store(self, name: str, value: Any, words: str) -> None:
        self._state.values[name] = value
        self._state.checked -= {name}
        if self._script.slot(name).secret:
            self._log.event("field", name=name, value="****")
        else:
            self._log.event("field", name=name, value=value, words=words)

    def forget(self, names: Iterable[str]) -> None:
        """The call's record keeps the values."""
        for name in names:
            self._state.values.pop(name, None)

    def withdraw(self, names: Iterable[str]) -> None:
        """Forget values that no longer hold, and take them off the call's record too."""
        for name in names:
            for one in (name, *self._script.profile.sorters(name)):
                if self._state.values.pop(one, None) is not None:
                    self._log.event("field", name=one, value=None)

    def next_question(self, step: CollectStep, words: str) -> tuple[Wait, str] | None:
        """What a step still has to ask, and about which field.

        `words` may pick from options that a tool has brought since they were said.
        """
        script, state = self._script, self._state
        if step.changes and not state.named:
            return Wait.CHANGE, ""
        for name in step.collect:
            if step.changes and name not in state.named:
                continue
            slot, value = script.slot(name), state.values.get(name)
            if slot.choices_from and value is not None and value not in script.choices(state, name):
                self.forget([name])  # It was chosen from an earlier result.
            picks = slot.choices_from and words and name not in state.values
            if picks and len(left := candidates(script, state, words, name, asked=False)) == 1:
                self.store(name, left[0], words)
            if name not in state.values:
                return Wait.FIELD, name
            if script.read_back(step, name) and state.values[name] is not None and name not in state.checked:
                return Wait.READ_BACK, name
        return (Wait.SUMMARY, "") if step.confirm else None
