"""Writes a call's turns and events, on the recording's clock and without secrets."""

from typing import Any

from haanji.media.recorder import Recorder
from haanji.pipeline.language.pins import without_pin
from haanji.pipeline.record import CallLog, Turn
from haanji.pipeline.turns.decisions import CallerTurn

MASK = "[secret]"
_MARGIN_MS = 300
"""Speech begins a little before it is detected, and fades after."""


class Transcript:
    def __init__(self, log: CallLog, recorder: Recorder | None = None) -> None:
        self._log, self._recorder = log, recorder
        self.answered_ms: int | None = None
        """The recording starts here."""
        self._secret = self.held_secret = False
        """Whether a secret has been asked for or said."""

    @property
    def secret(self) -> bool:
        """While this is set, the caller's words are masked and the recording is silent."""
        return self._secret

    @secret.setter
    def secret(self, secret: bool) -> None:
        if secret != self._secret and self._recorder is not None:
            self._recorder.mute(secret)
        self._secret = secret
        self.held_secret |= secret

    def caller(self, turn: CallerTurn) -> None:
        heard = turn.heard
        text = without_pin(turn.words)
        start_ms, end_ms = self._time(turn.start_ms), self._time(turn.end_ms)
        if self.secret or (heard.continues and not without_pin(heard.text).endswith(text)):
            text = MASK  # Asked for, or the rest of "My PIN is..."
        self.held_secret |= text != turn.words
        if self._recorder and text != turn.words and start_ms is not None and end_ms is not None:
            self._recorder.erase(start_ms - _MARGIN_MS, end_ms + _MARGIN_MS)
        self._log.turn(Turn("caller", text, heard.lang, heard.confidence, start_ms, end_ms))

    def agent(
        self,
        text: str,
        lang: str,
        start_ms: int,
        end_ms: int,
        interrupted: bool,
        timing: dict[str, int] | None = None,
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
