"""Digest authentication, as a client and as a server (RFC 3261 §22, RFC 7616, RFC 8760)."""

import hashlib
import hmac
from collections.abc import Mapping, Sequence

from haanji.telephony.sip.address import number, parameters
from haanji.telephony.sip.message import Request, Response

REALM = "haanji"
NONCE_LIFE_S = 60

_HASHES = {"MD5": "md5", "SHA-256": "sha256", "SHA-512-256": "sha512_256"}
_ANSWERED_IN = {"www-authenticate": "authorization", "proxy-authenticate": "proxy-authorization"}

Fields = Mapping[str, str]


def _fields(header: str) -> Fields | None:
    """The fields of a Digest header, if it uses an algorithm and a qop that we have."""
    scheme, _, rest = header.partition(" ")
    fields = parameters(rest, ",")
    usable = scheme.lower() == "digest" and "nonce" in fields and _hash_name(fields) and _qop(fields) != "?"
    return fields if usable else None


def _hash_name(fields: Fields) -> str | None:
    return _HASHES.get(fields.get("algorithm", "MD5").upper().removesuffix("-SESS"))


def _qop(fields: Fields) -> str:
    offered = [item.strip().lower() for item in fields.get("qop", "").split(",")]
    return next((qop for qop in ("auth", "auth-int", "") if qop in offered), "?")


def compute(fields: Fields, password: str, method: str, body: bytes = b"") -> str:
    """The `response` for an Authorization header's other fields."""
    name = _hash_name(fields) or "md5"

    def digest(*parts: str) -> str:
        return hashlib.new(name, ":".join(parts).encode(errors="surrogateescape")).hexdigest()

    qop, nonce, cnonce = fields.get("qop", ""), fields["nonce"], fields.get("cnonce", "")
    secret = digest(fields.get("username", ""), fields.get("realm", ""), password)
    if fields.get("algorithm", "").lower().endswith("-sess"):
        secret = digest(secret, nonce, cnonce)
    content = [hashlib.new(name, body).hexdigest()] if qop == "auth-int" else []
    counted = [fields.get("nc", ""), cnonce, qop] if qop else []
    return digest(secret, nonce, *counted, digest(method, fields.get("uri", ""), *content))


class Client:
    """Answers the challenges to one request: each realm once, and again only for a stale nonce."""

    MAX_ROUNDS = 4

    def __init__(self, username: str, password: str) -> None:
        self._username = username
        self._password = password
        self._challenges: dict[tuple[str, str], Fields] = {}
        self._uses: dict[str, int] = {}
        self._rounds = 0

    @property
    def tried(self) -> bool:
        return bool(self._challenges)

    def take(self, response: Response) -> bool:
        """Note a 401 or 407. False if sending the request again cannot help."""
        offered: dict[tuple[str, str], Fields] = {}
        for asked_in, header in _ANSWERED_IN.items():
            for fields in filter(None, map(_fields, response.headers.get(asked_in, ()))):
                offered.setdefault((header, fields.get("realm", "")), fields)  # The first is preferred.
        news = any(
            key not in self._challenges or fields.get("stale", "").lower() == "true"
            for key, fields in offered.items()
        )
        self._challenges |= offered
        self._rounds += 1
        return news and self._rounds <= self.MAX_ROUNDS

    def sign(self, request: Request, cnonce: str) -> None:
        for (header, realm), challenge in self._challenges.items():
            nonce = challenge["nonce"]
            self._uses[nonce] = self._uses.get(nonce, 0) + 1
            fields = {"username": self._username, "realm": realm, "nonce": nonce, "uri": request.uri}
            fields |= {name: challenge[name] for name in ("algorithm", "opaque") if name in challenge}
            if qop := _qop(challenge):
                fields |= {"qop": qop, "nc": f"{self._uses[nonce]:08x}", "cnonce": cnonce}
            fields["response"] = compute(fields, self._password, request.method, request.body)
            text = ", ".join(f"{name}={_written(name, value)}" for name, value in fields.items())
            request.headers.setdefault(header, []).append(f"Digest {text}")


def _written(name: str, value: str) -> str:
    if name in ("algorithm", "qop", "nc"):
        return value
    return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'


class Server:
    """Challenges callers without keeping state. A nonce is good for one Call-ID and host, for a minute."""

    def __init__(self, secret: str, algorithms: Sequence[str]) -> None:
        self._secret = secret.encode()
        self._algorithms = algorithms

    def challenges(self, request: Request, host: str, now: float, stale: bool = False) -> list[str]:
        """One for each algorithm. A caller answers the first that it knows (RFC 8760 §2.4)."""
        nonce, end = self._nonce(request, host, int(now)), ", stale=true" if stale else ""
        return [
            f'Digest realm="{REALM}", nonce="{nonce}", algorithm={name}, qop="auth"{end}'
            for name in self._algorithms
        ]

    def credentials(self, request: Request) -> Fields | None:
        for fields in filter(None, map(_fields, request.headers.get("authorization", ()))):
            if fields.get("realm") == REALM and fields.get("algorithm", "MD5").upper() in self._algorithms:
                return fields
        return None

    @staticmethod
    def proves(fields: Fields, password: str, request: Request) -> bool:
        return _same(fields.get("response", ""), compute(fields, password, request.method, request.body))

    def is_fresh(self, fields: Fields, request: Request, host: str, now: float) -> bool:
        made = number(fields["nonce"]) or 0
        return now - made < NONCE_LIFE_S and _same(fields["nonce"], self._nonce(request, host, made))

    def _nonce(self, request: Request, host: str, made: int) -> str:
        bound_to = f"{made} {host} {request.call_id}".encode(errors="surrogateescape")
        return f"{made}.{hmac.digest(self._secret, bound_to, 'sha256').hex()[:32]}"


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
