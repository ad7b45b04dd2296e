"""The SIP messages of one call, kept for its attempt without credentials, media keys or key presses."""

import re
from collections import deque
from collections.abc import Collection
from typing import Any

from haanji.telephony.sip.address import Peer

KEPT_AT_EACH_END = 40
MAX_TEXT = 4000

_SECRETS = re.compile(
    r"(?:(^(?:(?:proxy-)?(?:authorization|authentication-info)|x-[\w-]{0,40}?(?:token|secret|key|auth|pass)[\w-]*+)"
    r"\s*+:)(?:.*+(?:\n[ \t].*+)*+))"
    r"|(inline:)\S++"
    r"|(^(?:k=|a=key-mgmt:|a=ice-pwd:)).*+"
    r"|(sips?:[^\s:@<>;]++:)[^\s:@<>;]++(?=@)",
    re.IGNORECASE | re.MULTILINE,
)


def redact(data: bytes, secret_headers: Collection[str] = ()) -> str:
    text = data.decode(errors="replace").replace("\r\n", "\n").replace("\0", "\ufffd")
    if text.lstrip().startswith("INFO "):  # Its body is a key press, which may be part of a PIN.
        text = text.lstrip().partition("\n\n")[0] + "\n\n[removed]"
    for name in secret_headers:
        text = re.sub(rf"(?im)^({re.escape(name)}:).*", r"\1[removed]", text)
    return _SECRETS.sub(lambda match: f"{match[match.lastindex or 0]}[removed]", text)[:MAX_TEXT]


class Trace:
    """Keeps a call's first and last messages: its set-up and its end explain most failures."""

    def __init__(self, started: float, secret_headers: Collection[str] = ()) -> None:
        self._secret_headers = secret_headers
        self._started = started
        self._first: list[tuple[float, str, Peer, bytes]] = []
        self._last: deque[tuple[float, str, Peer, bytes]] = deque(maxlen=KEPT_AT_EACH_END)

    def add(self, now: float, direction: str, peer: Peer, data: bytes) -> None:
        kept = self._first if len(self._first) < KEPT_AT_EACH_END else self._last
        kept.append((now, direction, peer, data))

    def export(self) -> list[dict[str, Any]]:
        return [
            {
                "at_ms": round((at - self._started) * 1000),
                "direction": direction,
                "peer": str(peer),
                "text": redact(data, self._secret_headers),
            }
            for at, direction, peer, data in (*self._first, *self._last)
        ]
