"""SIP requests and responses (RFC 3261 §7), from a datagram or a stream."""

import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from haanji.telephony.sip.address import Address, ParseError, Via, number, parameters, split

MAX_MESSAGE_BYTES = 32_768
MAX_HEADERS = 128

Headers = Mapping[str, str | list[str]]

TOKEN = r"[A-Za-z0-9.!%*_+`'~-]+"
_NAME = re.compile(TOKEN)
_REQUEST_LINE = re.compile(rf"({TOKEN}) (\S+) (?i:SIP)/2\.0")
_STATUS_LINE = re.compile(r"(?i:SIP)/2\.0 ([1-6][0-9][0-9])(?: (.*))?")
_HEAD_END = re.compile(rb"\r?\n\r?\n")
_BLANK = re.compile(rb"[\r\n]+")
_COMPACT = {
    "c": "content-type",
    "f": "from",
    "i": "call-id",
    "k": "supported",
    "l": "content-length",
    "m": "contact",
    "o": "event",
    "r": "refer-to",
    "t": "to",
    "v": "via",
    "x": "session-expires",
}
_SPELLING = {name.lower(): name for name in ("Call-ID", "CSeq", "RSeq", "RAck", "Min-SE", "WWW-Authenticate")}
_PHRASES = {
    100: "Trying",
    180: "Ringing",
    183: "Session Progress",
    200: "OK",
    400: "Bad Request",
    401: "Unauthorized",
    403: "Forbidden",
    404: "Not Found",
    405: "Method Not Allowed",
    415: "Unsupported Media Type",
    420: "Bad Extension",
    422: "Session Interval Too Small",
    480: "Temporarily Unavailable",
    481: "Call/Transaction Does Not Exist",
    482: "Loop Detected",
    486: "Busy Here",
    487: "Request Terminated",
    488: "Not Acceptable Here",
    491: "Request Pending",
    500: "Server Internal Error",
    503: "Service Unavailable",
    603: "Decline",
}


class Message:
    """A request or response. Header names are held in lower case, each with its values in order."""

    def __init__(self, headers: Headers, body: bytes = b"") -> None:
        self.headers: dict[str, list[str]] = {}
        self.body = body
        self.update(headers)

    def update(self, headers: Headers) -> None:
        for name, value in headers.items():
            self.headers[name.lower()] = [value] if isinstance(value, str) else value

    def get(self, name: str) -> str:
        values = self.headers.get(name)
        return values[0] if values else ""

    def values(self, name: str) -> list[str]:
        """Every item of a comma-separated header, however it was spread over lines."""
        return [item for line in self.headers.get(name, ()) for item in split(line, ",")]

    def copy_of(self, *names: str) -> dict[str, str | list[str]]:
        return {name: list(self.headers[name]) for name in names if name in self.headers}

    @cached_property
    def via(self) -> Via:
        return Via.parse(next(iter(self.values("via")), ""))

    @cached_property
    def sender(self) -> Address:
        return Address.parse(self.get("from"))

    @cached_property
    def recipient(self) -> Address:
        return Address.parse(self.get("to"))

    @cached_property
    def cseq(self) -> tuple[int, str]:
        words = self.get("cseq").split()
        if len(words) != 2 or (sequence := number(words[0])) is None:
            raise ParseError("malformed CSeq")
        return sequence, words[1]

    @property
    def call_id(self) -> str:
        return self.get("call-id")

    @property
    def content_type(self) -> str:
        return self.get("content-type").partition(";")[0].strip().lower()

    @property
    def sdp(self) -> bytes:
        """The session description, also from the multipart bodies of ISUP gateways. Empty if none."""
        if self.content_type == "application/sdp":
            return self.body
        boundary = parameters(self.get("content-type")).get("boundary")
        if self.content_type.startswith("multipart/") and boundary:
            for part in self.body.split(b"--" + boundary.encode(errors="surrogateescape")):
                head, *body = _HEAD_END.split(part, maxsplit=1)
                if body and b"application/sdp" in head.lower():
                    return body[0]
        return b""

    def attach_sdp(self, sdp: bytes) -> None:
        if sdp:
            self.headers["content-type"] = ["application/sdp"]
            self.body = sdp

    @property
    def start_line(self) -> str:
        raise NotImplementedError

    def __bytes__(self) -> bytes:
        lines = [self.start_line]
        for name, values in self.headers.items():
            if name != "content-length":
                lines += [f"{_SPELLING.get(name) or name.title()}: {value}" for value in values]
        if "\n" in (joined := "".join(lines)) or "\r" in joined:
            raise ValueError("a SIP header may not hold a line break")
        lines.append(f"Content-Length: {len(self.body)}\r\n\r\n")
        return "\r\n".join(lines).encode(errors="surrogateescape") + self.body


class Request(Message):
    def __init__(self, method: str, uri: str, headers: Headers, body: bytes = b"") -> None:
        super().__init__(headers, body)
        self.method = method
        self.uri = uri

    @property
    def start_line(self) -> str:
        return f"{self.method} {self.uri} SIP/2.0"

    def response(self, status: int, tag: str = "", headers: Headers | None = None) -> "Response":
        """§8.2.6. `tag` is used where the request's To has none."""
        phrase = _PHRASES.get(status, "Call Failed")
        response = Response(status, phrase, self.copy_of("via", "from", "to", "call-id", "cseq"))
        if tag and not self.recipient.tag:
            response.headers["to"] = [f"{self.get('to')};tag={tag}"]
        response.update(headers or {})
        return response


class Response(Message):
    def __init__(self, status: int, phrase: str, headers: Headers, body: bytes = b"") -> None:
        super().__init__(headers, body)
        self.status = status
        self.phrase = phrase

    @property
    def start_line(self) -> str:
        return f"SIP/2.0 {self.status} {self.phrase}"

    def __str__(self) -> str:
        return f"{self.status} {''.join(filter(str.isprintable, self.phrase))[:80]}".strip()


def parse(data: bytes) -> Request | Response:
    """One datagram. Bytes past Content-Length are dropped (§18.3)."""
    if len(data) > MAX_MESSAGE_BYTES:
        raise ParseError("message too large")
    head, *rest = _HEAD_END.split(data.lstrip(b"\r\n"), maxsplit=1)
    if not rest:
        raise ParseError("the headers do not end")
    start, headers = _parse_head(head)
    length = _content_length(headers)
    if length is not None and length > len(rest[0]):
        raise ParseError("the body is shorter than Content-Length")

    message: Request | Response
    if match := _STATUS_LINE.fullmatch(start):
        message = Response(int(match[1]), match[2] or "", headers, rest[0][:length])
    elif match := _REQUEST_LINE.fullmatch(start):
        message = Request(match[1], match[2], headers, rest[0][:length])
        if message.cseq[1] != message.method:
            raise ParseError("CSeq names another method")
    else:
        raise ParseError("not a SIP/2.0 message")
    # Reading these here means that no later code meets a message without them.
    if not (message.via and message.sender and message.recipient and message.cseq and message.call_id):
        raise ParseError("no Call-ID")
    return message


def _parse_head(head: bytes) -> tuple[str, dict[str, list[str]]]:
    text = head.decode(errors="surrogateescape").replace("\r\n", "\n")
    if "\r" in text:
        raise ParseError("stray carriage return")
    start, *lines = text.replace("\n ", " ").replace("\n\t", " ").split("\n")
    if len(lines) > MAX_HEADERS:
        raise ParseError("too many headers")
    headers: dict[str, list[str]] = {}
    for line in lines:
        name, colon, value = line.partition(":")
        name = name.rstrip().lower()
        if not colon or not _NAME.fullmatch(name):
            raise ParseError("malformed header")
        headers.setdefault(_COMPACT.get(name, name), []).append(value.strip(" \t"))
    return start, headers


def _content_length(headers: dict[str, list[str]]) -> int | None:
    values = headers.get("content-length")
    if values is None:
        return None
    length = number(values[0])
    if length is None or not values[0].isdigit() or len(set(values)) > 1:
        raise ParseError("malformed Content-Length")
    return length


PING = b"\r\n\r\n"
PONG = b"\r\n"


class Framer:
    """Cuts a TCP or TLS stream into messages and keep-alive pings (RFC 5626 §3.5.1)."""

    def __init__(self) -> None:
        self._buffer = bytearray()
        self._searched = 0
        self._size: int | None = None

    @property
    def has_more(self) -> bool:
        return bool(self._buffer)

    def feed(self, data: bytes) -> Iterator[bytes]:
        """Messages not taken wait for the next call. After a `ParseError` the stream must be closed."""
        buffer = self._buffer
        buffer += data
        while True:
            if self._size is None:
                if blank := _BLANK.match(buffer):
                    pinged = buffer.startswith(PING)
                    del buffer[: blank.end()]
                    if pinged:
                        yield PING
                if end := _HEAD_END.search(buffer, max(0, self._searched - 3)):
                    self._size = end.end() + (
                        _content_length(_parse_head(bytes(buffer[: end.start()]))[1]) or 0
                    )
                self._searched = len(buffer)
            if (self._size or len(buffer)) > MAX_MESSAGE_BYTES:
                raise ParseError("message too large")
            if self._size is None or len(buffer) < self._size:
                return
            message = bytes(buffer[: self._size])
            del buffer[: self._size]
            self._size, self._searched = None, 0
            yield message
