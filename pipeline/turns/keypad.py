"""Key presses, gathered into a turn."""

from haanji.pipeline.dialogue.contract import Heard
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.turns.decisions import Agenda, CallerTurn, Note
from haanji.pipeline.turns.endpointing import digits_given

SAME_PRESS_MS = 500
MAX_KEYS = 32


class Keypad:
    def __init__(self, agenda: Agenda, next_key_ms: int) -> None:
        self._next_key_ms = next_key_ms
        self._agenda = agenda
        self.keys = ""
        self._start_ms = 0
        self._last: tuple[str, bool, int] = ("", False, 0)

    def press(self, key: str, expectation: Expectation, *, asked: bool, in_band: bool = False) -> None:
        """Digits may be keyed ahead, but one key answers only a question that has been `asked`."""
        now_ms = self._agenda.now_ms
        last_key, last_in_band, last_ms = self._last
        if key == last_key and in_band != last_in_band and now_ms - last_ms < SAME_PRESS_MS:
            return  # Some gateways send the event and leave the tone in the audio too.
        self._last = (key, in_band, now_ms)
        if not _takes_many(expectation) and not asked:
            self._agenda.add(Note("key_ignored", now_ms))
            return
        if not self.keys:
            self._start_ms = now_ms
        self.keys = (self.keys + key)[:MAX_KEYS]

    def turn(self, expectation: Expectation, asked_at_ms: int) -> CallerTurn | None:
        """The keys as a turn, once no more are expected."""
        last_ms = self._last[2]
        entry, ended, _ = self.keys.partition("#")
        whole = ended or digits_given(entry, expectation) >= (expectation.length or MAX_KEYS)
        if not _takes_many(expectation):
            entry = self.keys[0]
        elif not entry:
            self.keys = self.keys[1:]  # A habitual # after an entry that was already whole.
            return None
        elif not (whole or self._agenda.due(max(last_ms, asked_at_ms) + self._next_key_ms)):
            return None
        self.keys = ""
        return CallerTurn(Heard(entry, keypad=True), entry, self._start_ms, last_ms)


def _takes_many(expectation: Expectation) -> bool:
    return expectation.kind in ("digits", "number")
