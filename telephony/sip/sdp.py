"""Session descriptions (RFC 8866): as much as a voice call needs."""

from dataclasses import dataclass, field

from haanji.telephony.sip.address import ParseError, number

MAX_STREAMS = 16
DIRECTIONS = ("sendrecv", "sendonly", "recvonly", "inactive")


@dataclass(slots=True)
class Stream:
    """One `m=` section. What it inherits from the session has been copied in."""

    kind: str
    port: int
    protocol: str
    formats: list[str]
    host: str = ""
    direction: str = "sendrecv"
    attributes: list[tuple[str, str]] = field(default_factory=list)

    def all(self, name: str) -> list[str]:
        return [value for key, value in self.attributes if key == name]

    def first(self, name: str) -> str | None:
        return next(iter(self.all(name)), None)

    def payload_types(self) -> dict[str, int]:
        """Payload types by encoding, such as `PCMA/8000`, in the order of preference."""
        names = {"0": "PCMU/8000", "8": "PCMA/8000"}
        for rtpmap in self.all("rtpmap"):
            payload_type, _, encoding = rtpmap.partition(" ")
            names[payload_type] = encoding.strip().upper().removesuffix("/1")
        found: dict[str, int] = {}
        for text in self.formats:
            if text in names and (value := number(text)) is not None and value < 128:
                found.setdefault(names[text], value)
        return found


def parse(data: bytes) -> list[Stream]:
    session = Stream("", 0, "", [])
    streams: list[Stream] = []
    lines = [line.strip() for line in data.decode(errors="replace").strip().splitlines()]
    if not lines or lines[0] != "v=0":
        raise ParseError("the SDP does not start with v=0")
    for line in lines:
        current = streams[-1] if streams else session
        kind, value = line[:2], line[2:]
        if kind == "m=":
            words = value.split()
            port = number(words[1]) if len(words) > 3 else None
            if port is None or port > 65535:
                raise ParseError("the SDP has a malformed m= line")
            if len(streams) == MAX_STREAMS:
                raise ParseError("the SDP has too many streams")
            streams.append(Stream(words[0], port, words[2], words[3:], session.host, session.direction))
        elif kind == "c=":
            words = value.split()
            if len(words) != 3:
                raise ParseError("the SDP has a malformed c= line")
            current.host = words[2].partition("/")[0]
        elif kind == "a=" and value in DIRECTIONS:
            current.direction = value
        elif kind == "a=":
            name, _, text = value.partition(":")
            current.attributes.append((name.lower(), text.strip()))
    return streams


def write(streams: list[Stream], host: str, session_id: int, version: int) -> bytes:
    address = f"IN {'IP6' if ':' in host else 'IP4'} {host}"
    lines = ["v=0", f"o=- {session_id} {version} {address}", "s=-", f"c={address}", "t=0 0"]
    for stream in streams:
        lines.append(f"m={stream.kind} {stream.port} {stream.protocol} {' '.join(stream.formats)}")
        if stream.port:
            lines += [f"a={name}:{value}" if value else f"a={name}" for name, value in stream.attributes]
            lines.append(f"a={stream.direction}")
    return "\r\n".join([*lines, ""]).encode()
