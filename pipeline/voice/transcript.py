"""Writes a voice call's turns and events, on the recording's clock and without secrets."""

from typing import Any

from haanji.media.recorder import Recorder
from haanji.pipeline.language.pins import without_pin
from haanji.pipeline.record import CallLog, Turn
from haanji.pipeline.turns.decisions import Take

MASK = "[secret]"
_MARGIN_MS = 300
"""Speech begins a little before it is detected, and fades after."""


class Transcript:
    def __init__(self, log: CallLog, recorder: Recorder | None = None) -> None:
        self._log, self._recorder = log, recorder
        self.answered_ms: int | None = None
        """The recording starts here."""
        self.secret = False

    def caller(self, take: Take) -> None:
        heard = take.heard
        text = without_pin(take.words)
        start_ms, end_ms = self._time(take.start_ms), self._time(take.end_ms)
        if self.secret or (heard.continues and not without_pin(heard.text).endswith(text)):
            text = MASK  # Asked for, or the rest of "My PIN is..."
        if self._recorder and text != take.words and start_ms is not None and end_ms is not None:
            self._recorder.erase(start_ms - _MARGIN_MS, end_ms + _MARGIN_MS)
        self._log.turn(Turn("caller", text, heard.lang, heard.confidence, start_ms, end_ms))

    def agent(
        self,
        text: str,
        lang: str,
        start_ms: int,
        end_ms: int,
        interrupted: bool,
        timing: dict[str, int] | None,
    ) -> None:
        self._log.turn(
            Turn(
                "agent",
                text,
                lang,
                start_ms=self._time(start_ms),
                end_ms=self._time(end_ms),
                interrupted=interrupted,
                gap_ms=sum(timing.values()) if timing else None,
                timing=timing,
            )
        )

    def event(self, kind: str, at_ms: int, **data: Any) -> None:
        if self.secret and "text" in data:
            data["text"] = MASK
        elif isinstance(data.get("text"), str):
            data["text"] = without_pin(data["text"])
        self._log.event(kind, self._time(at_ms), **data)

    def _time(self, at_ms: int) -> int | None:
        return None if self.answered_ms is None else max(0, at_ms - self.answered_ms)
