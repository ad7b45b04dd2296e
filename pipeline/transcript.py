"""Writes a call's turns and events, on the recording's clock and without secrets."""

from functools import partial
from typing import Any

from haanji.media.recorder import Recorder
from haanji.pipeline.record import CallLog, Turn
from haanji.pipeline.secrets import Redact, Secrets
from haanji.pipeline.turns.decisions import CallerTurn

MASK = "[secret]"
_MARGIN_MS = 300
"""Speech begins a little before it is detected, and fades after."""


class Transcript:
    def __init__(self, log: CallLog, secrets: Secrets, recorder: Recorder | None = None) -> None:
        self._log, self._secrets, self._recorder = log, secrets, recorder
        self._recorded: list[Turn] = []
        self.answered_ms: int | None = None
        """The recording starts here."""
        self._secret = self.held_secret = False
        """Whether a secret has been asked for or said."""
        if recorder is not None:
            secrets.watch(partial(_erase_secrets, recorder, self._recorded))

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
        text = self._secrets.mask(turn.words)
        start_ms, end_ms = self._time(turn.start_ms), self._time(turn.end_ms)
        if self.secret or (heard.continues and not self._secrets.mask(heard.text).endswith(text)):
            text = MASK  # Asked for, or the rest of "My PIN is..."
        self._write(Turn("caller", text, heard.lang, heard.confidence, start_ms, end_ms), said=turn.words)

    def agent(
        self,
        text: str,
        lang: str,
        start_ms: int,
        end_ms: int,
        interrupted: bool,
        timing: dict[str, int] | None = None,
    ) -> None:
        self._write(
            Turn(
                "agent",
                self._secrets.redact(text),
                lang,
                start_ms=self._time(start_ms),
                end_ms=self._time(end_ms),
                interrupted=interrupted,
                gap_ms=sum(timing.values()) if timing else None,
                timing=timing,
            ),
            said=text,
        )

    def event(self, kind: str, at_ms: int, **data: Any) -> None:
        if self.secret and "text" in data:
            data["text"] = MASK
        elif isinstance(data.get("text"), str):
            data["text"] = self._secrets.mask(data["text"])
        self._log.event(kind, self._time(at_ms), **data)

    def _write(self, turn: Turn, *, said: str) -> None:
        self._log.turn(turn)
        self.held_secret |= turn.text != said
        if self._recorder is not None and turn.text != said:
            _erase(self._recorder, turn)
        elif self._recorder is not None:
            self._recorded.append(turn)

    def _time(self, at_ms: int) -> int | None:
        return None if self.answered_ms is None else max(0, at_ms - self.answered_ms)


def _erase_secrets(recorder: Recorder, turns: list[Turn], redact: Redact) -> None:
    """Words can prove to be a secret later, when a tool takes them as one."""
    for turn in turns:
        if redact(turn.text) != turn.text:
            _erase(recorder, turn)


def _erase(recorder: Recorder, turn: Turn) -> None:
    if turn.start_ms is not None and turn.end_ms is not None:
        recorder.erase(turn.start_ms - _MARGIN_MS, turn.end_ms + _MARGIN_MS)
