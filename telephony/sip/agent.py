"""The user agent. It takes bytes and the time, and gives back bytes, events and its next deadline."""

import logging
import random
from collections import Counter
from collections.abc import Callable, Mapping

from haanji.telephony.events import Ended, EndReason
from haanji.telephony.sip import admission, message
from haanji.telephony.sip.address import ParseError, Peer, number, user_of
from haanji.telephony.sip.answering import Answering
from haanji.telephony.sip.call import Call
from haanji.telephony.sip.leg import ALLOW, SUPPORTED, CallState, CallTable, Offered
from haanji.telephony.sip.message import Request, Response
from haanji.telephony.sip.negotiation import NotAcceptable
from haanji.telephony.sip.registration import Registration
from haanji.telephony.sip.settings import SipSettings, TrunkSettings
from haanji.telephony.sip.states import State
from haanji.telephony.sip.transaction import Layer, ServerTransaction, server_key
from haanji.telephony.sip.trunk import Trunk

log = logging.getLogger(__name__)

MAX_HALF_OPEN = 1000
MAX_SERVER_TRANSACTIONS = 20_000


class UserAgent(CallTable[Call]):
    """Matches each message to its transaction or call, and decides which new requests get in.

    Call `advance` before anything else, then drain `layer.outbox` and `events`.
    """

    def __init__(
        self,
        settings: SipSettings,
        trunks: Mapping[str, TrunkSettings],
        local: Callable[[Peer], tuple[str, int]],
        rng: random.Random,
    ) -> None:
        super().__init__(settings, Layer(local, rng))
        self.trunks = {name: Trunk(self.layer, name, trunk) for name, trunk in trunks.items()}
        self.registrations = [Registration(t) for t in self.trunks.values() if t.settings.registers]
        self.counters: Counter[str] = Counter()
        self.draining = False
        self._admission = admission.Admission(
            self.trunks.values(), self.layer.token(), settings.digest_algorithms
        )
        self._rate = admission.RateLimit()

    @property
    def deadline(self) -> float | None:
        return self.layer.schedule.deadline

    @property
    def busy(self) -> bool:
        """Whether a call is going on, or a request that matters awaits its result."""
        clients = self.layer.clients.values()
        return bool(self.calls) or any(t.pending and t.request.method != "OPTIONS" for t in clients)

    def advance(self, now: float) -> None:
        self.layer.schedule.run(now)

    def new_call(self, trunk: Trunk) -> Call:
        return Call(self, trunk, self.layer.token(), self.layer.token(), outbound=True)

    def needs(self, peer: Peer) -> bool:
        """Whether a connection that someone opened to us is worth keeping."""
        in_use = (dialog.flow for call in self.calls.values() for dialog in call.dialogs.values())
        return self._admission.is_trunk(peer.host) or peer in in_use

    def connection_lost(self, peer: Peer) -> None:
        self.layer.connections.discard(peer)
        for registration in self.registrations:
            if registration.bound_through == peer:  # The registrar reaches us through that connection.
                registration.start(1)

    def transport_failed(self, peer: Peer, unsent: list[bytes], detail: str) -> None:
        """Only the requests in `unsent` fail. Earlier ones may have arrived, and may be ringing a phone."""
        for trunk in self.trunks.values():
            trunk.demote(peer)
        for transaction in [
            t for t in self.layer.clients.values() if t.peer == peer and bytes(t.request) in unsent
        ]:
            transaction.transport_failed(detail)

    def receive(self, data: bytes, source: Peer) -> None:
        if not data.strip(b"\r\n\0 "):  # A keep-alive.
            return
        try:
            parsed = message.parse(data)
        except ParseError as error:
            self.counters["malformed"] += 1
            log.debug("Dropped a message from %s: %s", source, error)
            return
        if isinstance(parsed, Response):
            self._on_response(parsed, data, source)
            return
        call = self.calls.get((parsed.call_id, parsed.recipient.tag))
        try:
            self._on_request(parsed, data, source, call)
        except Exception:
            log.exception("Handling a SIP request from %s failed", source)
            self.counters["faults"] += 1
            transaction = self.layer.servers.get(server_key(parsed, parsed.method))
            if transaction and (call := call or self.calls.get((parsed.call_id, transaction.tag))):
                call.fault()
            if transaction and transaction.pending:
                transaction.reply(500)

    def _on_response(self, response: Response, data: bytes, source: Peer) -> None:
        transaction = self.layer.clients.get((response.via.branch, response.cseq[1]))
        if transaction is None:
            self.counters["stray"] += 1
            return
        if transaction.owner.trace:
            transaction.owner.trace.add(self.layer.schedule.now, "in", source, data)
        transaction.receive(response)

    def _on_request(self, request: Request, data: bytes, source: Peer, call: Call | None) -> None:
        now, ack = self.layer.schedule.now, request.method == "ACK"
        known = self.layer.servers.get(server_key(request, "INVITE" if ack else request.method))
        cancelled = (
            self.layer.servers.get(server_key(request, "INVITE")) if request.method == "CANCEL" else None
        )
        traced = call or known or cancelled
        if trace := traced.trace if traced else None:
            trace.add(now, "in", source, data)
        if ack and (not known or known.state is State.ACCEPTED):
            # Some softphones make up a new tag for the ACK, but keep the INVITE's branch.
            tag = known.tag if known else request.recipient.tag
            if retransmitter := self.awaiting_ack.get((request.call_id, tag, request.cseq[0])):
                retransmitter.finish(request)
        elif known:
            known.receive(request)
        elif cancelled:
            self._on_cancel(
                ServerTransaction(self.layer, _stamped(request, source), source, trace), cancelled
            )
        elif not self._within_limits(request, source, call):
            self.counters["rate_limited"] += 1
        elif call and request.sender.tag in call.dialogs:
            transaction = ServerTransaction(self.layer, _stamped(request, source), source, trace)
            if _understood(transaction):
                call.receive(transaction)
        elif request.recipient.tag or request.method == "CANCEL":
            self._turn_away(request, _stamped(request, source).response(481, "0"), source)
        else:
            self._on_new_request(_stamped(request, source), data, source)

    def _within_limits(self, request: Request, source: Peer, call: Call | None) -> bool:
        trusted = not call and self._admission.is_trunk(source.host)
        per_s = admission.TRUNK_REQUESTS_PER_S if trusted else admission.OTHER_REQUESTS_PER_S
        room = len(self.layer.servers) < MAX_SERVER_TRANSACTIONS or (call and request.method == "BYE")
        if room and self._rate.allows(call.tag if call else source.host, per_s, self.layer.schedule.now):
            return True
        if trusted:
            self._turn_away(
                request, _stamped(request, source).response(503, "0", {"retry-after": "1"}), source
            )
        return False

    def _turn_away(self, request: Request, response: Response, source: Peer) -> None:
        """With no transaction, so a stranger costs no memory and gets one packet for each of theirs."""
        self.layer.send(response, self.layer.reply_address(request, source))

    def _on_cancel(self, transaction: ServerTransaction, invite: ServerTransaction) -> None:
        transaction.tag = invite.tag
        transaction.reply(200)
        call = self.calls.get((invite.request.call_id, invite.tag))
        if call and invite.pending and call.state is CallState.EARLY:
            call.hangup(Ended(EndReason.CALLER_HANGUP, "the caller gave up before an answer"))

    def _on_new_request(self, request: Request, data: bytes, source: Peer) -> None:
        trunk = self._admission.identify(request, source, self.layer.schedule.now)
        if isinstance(trunk, Response):
            self.counters["challenged" if trunk.status == 401 else "stranger"] += 1
            self._turn_away(request, trunk, source)
            return
        transaction = ServerTransaction(self.layer, request, source)
        if not _understood(transaction):
            return
        if self.draining and request.method in ("INVITE", "OPTIONS"):
            transaction.reply(503)
        elif request.method == "INVITE":
            self._on_invite(transaction, trunk, data)
        elif request.method == "OPTIONS":
            transaction.reply(200, {"allow": ALLOW, "accept": "application/sdp"})
        elif request.method == "REGISTER":  # Softphones will not dial until this succeeds. We keep nothing.
            expires = number(request.get("expires"))
            transaction.reply(
                200, request.copy_of("contact") | {"expires": str(300 if expires is None else expires)}
            )
        else:
            transaction.reply(481 if request.method in ALLOW.split(", ") else 405, {"allow": ALLOW})

    def _on_invite(self, transaction: ServerTransaction, trunk: Trunk, data: bytes) -> None:
        invite = transaction.request
        called, profile = admission.route(trunk.settings, invite)
        key = invite.call_id, invite.sender.tag
        if profile is None:
            self.counters["no_profile"] += 1
            return transaction.reply(404 if trunk.settings.inbound_numbers else 403)
        if key in self.half_open:  # The same call by a second path (§8.2.2.2).
            return transaction.reply(482)
        if len(self.half_open) >= MAX_HALF_OPEN:
            self.counters["at_capacity"] += 1
            return transaction.reply(503)
        if invite.body and not invite.sdp:
            return transaction.reply(415, {"accept": "application/sdp"})

        call = Call(self, trunk, invite.call_id, transaction.tag, outbound=False)
        call.trace.add(self.layer.schedule.now, "in", transaction.peer, data)
        transaction.trace = call.trace
        answering = Answering(call, transaction)
        self.half_open[key] = call
        if headers := call.session_timer.too_short(invite):
            return answering.reject(422, Ended(EndReason.FAILED), headers)
        try:
            if invite.sdp:
                call.negotiation.check(invite.sdp)
        except NotAcceptable as error:
            log.warning("Refused a call from trunk %s: %s", trunk.name, error)
            return answering.reject(488, Ended(EndReason.FAILED), {"warning": f'399 haanji "{error}"'})
        transaction.reply(100)
        return call.emit(Offered(user_of(invite.sender.uri), called, profile))


def _understood(transaction: ServerTransaction) -> bool:
    """Refuse a request that requires an extension which we lack (§8.2.2.3)."""
    unknown = [tag for tag in transaction.request.values("require") if tag.lower() not in SUPPORTED]
    if unknown:
        transaction.reply(420, {"unsupported": ", ".join(unknown)})
    return not unknown


def _stamped(request: Request, source: Peer) -> Request:
    """Note on the top Via where the request really came from (§18.2.1, RFC 3581)."""
    top, *rest = request.values("via")
    rport = request.via.params.get("rport") == ""
    if rport:
        top = ";".join(f"rport={source.port}" if p.strip().lower() == "rport" else p for p in top.split(";"))
    if rport or request.via.host != source.host:
        request.headers["via"] = [f"{top};received={source.host}", *rest]
    return request
