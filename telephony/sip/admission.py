"""Who may call us: a trunk, known by its address or by digest, and not too often."""

import re
from collections import OrderedDict
from collections.abc import Collection, Hashable, Sequence

from haanji.telephony.sip import digest
from haanji.telephony.sip.address import Peer, user_of
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.settings import TrunkSettings
from haanji.telephony.sip.trunk import Trunk

TRUNK_REQUESTS_PER_S = 500
OTHER_REQUESTS_PER_S = 20


class RateLimit:
    """A token bucket for each source, with two seconds of burst. The longest idle are forgotten."""

    MAX_SOURCES = 4096

    def __init__(self) -> None:
        self._buckets: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()

    def allows(self, source: Hashable, per_s: float, now: float) -> bool:
        tokens, then = self._buckets.pop(source, (2 * per_s, now))
        tokens = min(2 * per_s, tokens + (now - then) * per_s)
        self._buckets[source] = tokens - (tokens >= 1), now
        if len(self._buckets) > self.MAX_SOURCES:
            self._buckets.popitem(last=False)
        return tokens >= 1


def _digits(number: str) -> str:
    return re.sub("[^0-9]", "", number).lstrip("0")


def route(settings: TrunkSettings, request: Request) -> tuple[str, str | None]:
    """The called number and its profile. A registrar puts our contact in the URI and the number in To."""
    candidates = user_of(request.uri), user_of(request.recipient.uri)
    for called in candidates:
        digits = _digits(called)
        for number, profile in settings.inbound_numbers.items():
            # Carriers send +918040000000, 918040000000 or 08040000000 for the same line.
            short, long = sorted((digits, _digits(number)), key=len)
            if short and (short == long or (len(short) >= 8 and long.endswith(short))):
                return number, profile
    return candidates[settings.registers] or candidates[1], settings.inbound_profile


class Admission:
    def __init__(self, trunks: Collection[Trunk], secret: str, algorithms: Sequence[str]) -> None:
        self._trunks = trunks
        self._digest = digest.Server(secret, algorithms)

    def is_trunk(self, host: str) -> bool:
        return any(trunk.owns(host) for trunk in self._trunks)

    def identify(self, request: Request, source: Peer, now: float) -> Trunk | Response:
        """The trunk that sent the request, or the response that turns it away."""
        guarded = [trunk for trunk in self._trunks if trunk.settings.inbound_password]
        if guarded and (fields := self._digest.credentials(request)):
            for trunk in guarded:
                password = trunk.settings.inbound_password
                named = fields.get("username") == trunk.settings.inbound_username
                if named and password and self._digest.proves(fields, password.get_secret_value(), request):
                    fresh = self._digest.is_fresh(fields, request, source.host, now)
                    return trunk if fresh else self._challenge(request, source, now, stale=True)
            return request.response(403, "0")

        def fit(trunk: Trunk) -> tuple[bool, ...]:
            called, profile = route(trunk.settings, request)
            same_port = any(peer[:3] == source[:3] for peer in trunk.peers)
            return called in trunk.settings.inbound_numbers, same_port, profile is not None

        best = max((trunk for trunk in self._trunks if trunk.owns(source.host)), key=fit, default=None)
        if best and (best not in guarded or request.method == "OPTIONS"):
            return best
        return self._challenge(request, source, now) if guarded else request.response(403, "0")

    def _challenge(self, request: Request, source: Peer, now: float, stale: bool = False) -> Response:
        challenges = self._digest.challenges(request, source.host, now, stale)
        return request.response(401, "0", {"www-authenticate": challenges})
