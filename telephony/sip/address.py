"""URIs, name-addr and Via values (RFC 3261 §19.1, §20.10, §20.42), and where a packet goes."""

import re
from dataclasses import dataclass, field, replace
from ipaddress import ip_address
from typing import NamedTuple, Self
from urllib.parse import quote, unquote


class ParseError(ValueError):
    """Input that is not SIP or SDP as we can read it."""


class Peer(NamedTuple):
    """The far end of one hop. `name` is what a TLS certificate must be for."""

    transport: str
    host: str
    port: int
    name: str = ""

    @property
    def reliable(self) -> bool:
        return self.transport != "udp"

    def __str__(self) -> str:
        return f"{self.transport}:{host_port(self.host, self.port)}"


QUOTED = r'"(?:[^"\\]|\\.)*+"'
_HOST_PORT = r"(\[[0-9a-f:.]++\]|[a-z0-9._-]++)(?:\s*+:\s*+([0-9]{1,5}))?"
_URI = re.compile(
    rf"(sips?):(?:([^@\s<>\"]++)@)?{_HOST_PORT}(;[^?\s<>\"]*+)?(?:\?\S*+)?", re.IGNORECASE | re.ASCII
)
_VIA = re.compile(rf"SIP\s*+/\s*+2\.0\s*+/\s*+(\S++)\s++{_HOST_PORT}\s*+(;.*)?", re.IGNORECASE | re.ASCII)
_BRACKETED = re.compile(rf'(?:{QUOTED}|[^"<])*+<([^<>]++)>(.*)')
_PIECES = {mark: re.compile(rf'(?:{QUOTED}|<[^<>]*+>|[^{mark}"])++|".*') for mark in ",;"}


def host_port(host: str, port: int | None = None) -> str:
    text = f"[{host}]" if ":" in host else host
    return f"{text}:{port}" if port else text


def split(text: str, mark: str) -> list[str]:
    """Split at commas or semicolons, except inside quotes and angle brackets."""
    pieces = _PIECES[mark].findall(text) if '"' in text or "<" in text else text.split(mark)
    return [stripped for piece in pieces if (stripped := piece.strip())]


def parameters(text: str, mark: str = ";") -> dict[str, str]:
    """`a=1;b` as a dictionary with lower-case names. Quoted values lose their quotes."""
    found = {}
    for piece in split(text, mark):
        name, _, value = piece.partition("=")
        value = value.strip()
        if len(value) > 1 and value[0] == value[-1] == '"':
            value = re.sub(r"\\(.)", r"\1", value[1:-1])
        found[name.strip().lower()] = value
    return found


def number(text: str | None) -> int | None:
    """The whole number that a header's value starts with."""
    match = re.match(r"0*([0-9]{1,10})(?![0-9])", text or "")
    return int(match[1]) if match else None


def _port(text: str | None) -> int | None:
    if text and not 0 < int(text) < 65536:
        raise ParseError(f"port {text} is out of range")
    return int(text) if text else None


@dataclass(frozen=True, slots=True)
class Uri:
    """A `sip:` or `sips:` URI. `user` is plain text, which is escaped on the way out."""

    host: str
    port: int | None = None
    user: str = ""
    secure: bool = False
    params: dict[str, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _URI.fullmatch(text)
        if not match:
            raise ParseError("not a SIP address such as sip:example.com:5060")
        scheme, user, host, port, params = match.groups("")
        user = unquote(user.partition(":")[0])
        return cls(host.strip("[]").lower(), _port(port), user, len(scheme) == 4, parameters(params))

    @property
    def transport(self) -> str:
        return "tls" if self.secure else self.params.get("transport", "udp").lower()

    @property
    def plain(self) -> Self:
        """The `sip:` form. `sips:` would demand TLS on every later hop too, which no phone network has."""
        if not self.secure:
            return self
        return replace(self, secure=False, params={**self.params, "transport": "tls"})

    @property
    def default_port(self) -> int:
        return self.port or (5061 if self.transport == "tls" else 5060)

    def __str__(self) -> str:
        user = quote(self.user, safe="+*!'()&=$,;", errors="replace") + "@" if self.user else ""
        params = "".join(f";{name}={value}" if value else f";{name}" for name, value in self.params.items())
        return f"{'sips' if self.secure else 'sip'}:{user}{host_port(self.host, self.port)}{params}"


@dataclass(frozen=True, slots=True)
class Address:
    """A From, To, Contact or Route value. The URI stays text: it may be `tel:`, and is echoed as it came."""

    uri: str
    params: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> Self:
        if match := _BRACKETED.fullmatch(text):
            uri, params = match.groups()
        else:
            uri, _, params = text.partition(";")
        uri = uri.strip()
        if ":" not in uri or len(uri.split()) != 1:
            raise ParseError("an address has no URI")
        return cls(uri, parameters(params))

    @property
    def tag(self) -> str:
        return self.params.get("tag", "")


def user_of(uri: str) -> str:
    """The number or name in a `sip:` or `tel:` URI, without parameters or control characters."""
    scheme, _, rest = uri.partition(":")
    user = rest if scheme.lower() == "tel" else rest.rpartition("@")[0]
    return "".join(filter(str.isprintable, unquote(re.split("[;:]", user)[0])))[:64]


@dataclass(frozen=True, slots=True)
class Via:
    transport: str
    host: str
    port: int | None
    params: dict[str, str]

    @classmethod
    def parse(cls, text: str) -> Self:
        match = _VIA.fullmatch(text)
        if not match:
            raise ParseError("malformed Via")
        transport, host, port, params = match.groups("")
        return cls(transport.lower(), host.strip("[]"), _port(port), parameters(params))

    @property
    def branch(self) -> str:
        return self.params.get("branch", "")


def reachable(advertised: str, source: str) -> str:
    """Where to send, when a message from `source` names the host `advertised`.

    A peer behind NAT, or set up carelessly, names an address that only it can reach. A host name also gives
    way to the source.
    """
    try:
        named, actual = ip_address(advertised), ip_address(source)
    except ValueError:
        return source
    useless = (
        named.is_unspecified
        or named.is_multicast
        or named.version != actual.version
        or (named.is_loopback and not actual.is_loopback)
        or (actual.is_global and not named.is_global)
    )
    return source if useless else str(named)
