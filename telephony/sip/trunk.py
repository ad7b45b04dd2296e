"""One trunk as the user agent sees it: its addresses, our name on it, and whether it responds."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from ipaddress import ip_address

from haanji.telephony.route import phone_number
from haanji.telephony.sip.address import ParseError, Peer, Uri
from haanji.telephony.sip.exchange import Exchange
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.settings import TrunkSettings
from haanji.telephony.sip.timers import Timers
from haanji.telephony.sip.transaction import Layer, NoResponse, Owner, Result

log = logging.getLogger(__name__)

PROBE_PATIENCE_S = 5
DOWN_PROBE_S = 5
ROUTING_PARAMS = ("transport", "maddr", "ttl", "lr")


class Trunk:
    def __init__(self, layer: Layer, name: str, settings: TrunkSettings) -> None:
        self.layer = layer
        self.name = name
        self.settings = settings
        uri = Uri.parse(settings.uri).plain
        self.uri = replace(uri, params={name: value for name, value in uri.params.items() if name != "user"})
        """The trunk's own address, which names no telephone number."""
        self._call_params = uri.params | settings.uri_params
        self.peers: list[Peer] = []  # The best first.
        self.timers = Timers(layer.schedule)
        self.stopped = False
        self._problems: dict[str, str] = {}
        self._answers_probes: bool | None = None

    @property
    def problem(self) -> str | None:
        """Why the trunk is known to be down."""
        return next(iter(self._problems.values()), None)

    def report(self, check: str, problem: str | None) -> None:
        if problem and self._problems.get(check) != problem:
            log.warning("Trunk %s: %s", self.name, problem)
            self._problems[check] = problem
        elif not problem and check in self._problems:
            del self._problems[check]
            log.info("Trunk %s: the %s check passes again", self.name, check)

    def locate(self, peers: Sequence[Peer]) -> None:
        """Take addresses from DNS. The order that probes have found stands until the set changes."""
        if set(peers) != set(self.peers):
            self.peers = list(peers)
        self.report("dns", None)
        if "probe" not in self.timers:
            self._probe_later()

    def stop(self) -> None:
        self.stopped = True
        self.timers.stop_all()

    def demote(self, peer: Peer) -> None:
        self.peers.sort(key=lambda other: other == peer)

    def owns(self, host: str) -> bool:
        networks = self.settings.inbound_sources
        return any(peer.host == host for peer in self.peers) or any(ip_address(host) in n for n in networks)

    def uri_for(self, phone: str) -> Uri:
        user = self.settings.dial_prefix + phone.removeprefix(self.settings.dial_strip)
        return replace(self.uri, user=user, params=self._call_params)

    def uri_of(self, target: str) -> Uri | None:
        """The URI for a phone number or SIP address as people type it, or None if it is neither."""
        if phone := phone_number(target):
            return self.uri_for(phone)
        try:
            return Uri.parse(target.strip()).plain
        except ParseError:
            return None

    def contact(self, peer: Peer, *, secure: bool = False) -> Uri:
        host, port = self.layer.local(peer)
        params = {"transport": peer.transport} if peer.reliable and not secure else {}
        return Uri(host, port, self.settings.username or self.settings.caller_id or "haanji", secure, params)

    def own_uri(self, user: str | None, method: str) -> Uri:
        """Our address in From. On a call it has the dialled URI's parameters, but not those for routing."""
        unwanted = ROUTING_PARAMS if phone_number(user or "") else (*ROUTING_PARAMS, "user")
        params = {name: value for name, value in self._call_params.items() if name not in unwanted}
        host = self.settings.from_domain or self.uri.host
        return Uri(host, None, user or "haanji", params=params if method == "INVITE" else {})

    def request(
        self, method: str, uri: str, call_id: str, tag: str, cseq: int, caller_id: str | None = None
    ) -> Request:
        """A request outside any dialog."""
        settings = self.settings
        caller_id = caller_id or settings.caller_id
        # A registrar knows us by account, and a carrier that takes no registration by number.
        name = settings.username if settings.registers else caller_id or settings.username
        me = f"<{self.own_uri(name, method)}>"
        request = Request(
            method,
            uri,
            {
                "from": f"{me};tag={tag}",
                "to": me if method == "REGISTER" else f"<{uri}>",
                "call-id": call_id,
                "cseq": f"{cseq} {method}",
                "user-agent": "Haanji",
            },
        )
        if settings.proxy:
            proxy = settings.next_hop.plain
            request.update({"route": f"<{replace(proxy, params={**proxy.params, 'lr': ''})}>"})
        if method == "INVITE" and settings.registers and caller_id:
            request.update({"p-asserted-identity": f"<{self.own_uri(caller_id, method)}>"})
        if method == "INVITE":
            request.update({name: value.get_secret_value() for name, value in settings.headers.items()})
        return request

    def serves(self, phone: str) -> int:
        """How well the trunk's prefixes fit a number: the longest match, 0 for no prefixes, -1 for none."""
        fits = [len(prefix) for prefix in self.settings.prefixes or ("",) if phone.startswith(prefix)]
        return max(fits, default=-1)

    def options(self, peer: Peer, deliver: Callable[[Result], None]) -> Exchange:
        call_id, tag, sent = self.layer.token(), self.layer.token(), iter(range(1, 100))

        def build() -> Request:
            return self.request("OPTIONS", str(self.uri), call_id, tag, next(sent))

        return Exchange(self.layer, self.settings, peer, build, deliver, Owner(), PROBE_PATIENCE_S)

    def heard(self) -> None:
        """Calls prove life as well as probes do, and show up a trunk that merely ignores probes."""
        if self._answers_probes is None:
            self._answers_probes = False
        self.report("probe", None)
        if self._answers_probes:
            self._probe_later()

    def suspect(self) -> None:
        """A call got no response, so look now."""
        if self.settings.options_interval_s and not self.stopped:
            self.timers.start("probe", 0, lambda: self._probe(suspected=True))

    def _probe_later(self) -> None:
        if (interval_s := self.settings.options_interval_s) and not self.stopped:
            down = "probe" in self._problems
            self.timers.start("probe", min(interval_s, DOWN_PROBE_S) if down else interval_s, self._probe)

    def _probe(self, suspected: bool = False, failures: int = 0) -> None:
        peer = self.peers[0]

        def on_result(result: Result) -> None:
            if isinstance(result, Response):
                self._answers_probes = True
            if not isinstance(result, NoResponse) and result.status != 503:  # Even a refusal is life.
                self.report("probe", None)
            else:
                self.demote(peer)
                if failures + 1 < len(self.peers):
                    self._probe(suspected, failures + 1)
                    return
                if self._answers_probes is not False or suspected:
                    self.report("probe", f"OPTIONS failed: {result}")
            self._probe_later()

        self.options(peer, on_result)
