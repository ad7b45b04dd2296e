"""Trial calls from a browser. They run like any other call, but their tools change nothing real."""

import asyncio
import ipaddress
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from typing import TYPE_CHECKING, Any

from starlette.websockets import WebSocket

from haanji.control.access.rules import check_profile
from haanji.control.calls.outcome import commit_outcome
from haanji.control.console.protocol import Hangup, Keys, Start, Text
from haanji.control.console.settings import ConsoleSettings
from haanji.control.console.socket import Socket
from haanji.control.control_plane import ControlPlane
from haanji.control.dialer.claim import Claim, Finished
from haanji.control.dialer.scheduler import Scheduler
from haanji.control.ids import new_id
from haanji.control.phones import parse_phone
from haanji.control.store import background
from haanji.pipeline.actions.context import in_language
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallLog, Turn
from haanji.telephony.events import Digit, Ended, EndReason
from haanji.telephony.route import RouteError
from haanji.telephony.webrtc.lines import ROUTE, BrowserLine, TypedLine
from haanji.telephony.webrtc.pcm import PcmLine

if TYPE_CHECKING:
    from haanji.control.runner import Runner

SAMPLE_PHONE = "+919800000001"
_START_S = 10
_MOST_TYPED = 1000


@dataclass(frozen=True, slots=True)
class Visitor:
    """Someone on the public page, who gets one profile's examples and never sees its tools."""

    profile: str
    limit_s: float


class _SharedLog:
    """Stores a call's log, and shows it to the browser as it is written."""

    def __init__(self, log: CallLog, line: BrowserLine, socket: Socket, *, owner: bool) -> None:
        self._log, self._line, self._socket, self._owner = log, line, socket, owner
        self.outcome: str | None = None

    def turn(self, turn: Turn) -> None:
        self._log.turn(turn)
        if turn.role == "agent":
            self._line.reply_logged()
        if self._owner or turn.role != "tool":
            self._socket.send({"type": "turn", **asdict(turn)})

    def event(self, kind: str, at_ms: int | None = None, **data: Any) -> None:
        self._log.event(kind, at_ms, **data)
        if kind == "trial":
            self.outcome = data["outcome"]
        elif self._owner or kind == "choices":
            self._socket.send({**data, "type": "event", "kind": kind, "at_ms": at_ms})

    def redact(self, hide: Callable[[Any], Any]) -> None:
        self._log.redact(hide)


@dataclass(frozen=True, slots=True)
class Trials:
    plane: ControlPlane
    scheduler: Scheduler
    runner: "Runner"
    has_room: Callable[[], bool]
    settings: ConsoleSettings

    def describe(self, profile: Profile) -> dict[str, Any]:
        """What a front end needs in order to offer a profile."""
        lacks_model = profile.spec.needs_model and self.runner.model is None
        return {
            "name": profile.name,
            "description": profile.spec.description,
            "problem": "It needs a language model, and none is configured." if lacks_model else None,
            "languages": [
                {
                    "code": lang,
                    "persona": in_language(profile.spec.persona, lang),
                    "voice_problem": self._voice_problem(profile, lang),
                }
                for lang in profile.languages
            ],
        }

    async def serve(
        self, websocket: WebSocket, visitor: Visitor | None = None, *, tenant: str | None = None
    ) -> None:
        """`tenant` is that of the key that opened the socket."""
        socket = Socket(websocket)
        async with socket.open():
            try:
                start = await _first_message(socket)
                if start is not None:
                    check_profile(self.plane, tenant, start.profile or "")
                    await self._call(
                        socket, start, visitor, tenant, _is_loopback(websocket.url.hostname or "")
                    )
            except (HaanjiError, RouteError) as error:
                socket.send({"type": "error", "detail": str(error)})

    def _voice_problem(self, profile: Profile, lang: str) -> str | None:
        try:
            if not profile.bot:  # A bot brings its own speech.
                self.runner.speech.check(lang, profile.spec.speech)
        except HaanjiError as error:
            return str(error)
        return None

    def _checked(self, start: Start, visitor: Visitor | None) -> tuple[Profile, str, dict[str, Any], str]:
        if visitor and (start.payload or start.phone or start.profile not in (None, visitor.profile)):
            raise HaanjiError("the public page takes no other profile, and no payload or phone")
        if not (name := visitor.profile if visitor else start.profile):
            raise HaanjiError("start.profile: name the profile to talk to")
        profile = self.plane.catalog.get(name)
        if start.lang or start.mode == "text":
            lang = profile.language(start.lang)
        else:
            lang = min(profile.languages, key=lambda code: bool(self._voice_problem(profile, code)))
        if start.mode != "text" and (problem := self._voice_problem(profile, lang)):
            raise HaanjiError("voice is not available in that language" if visitor else problem)
        payload = self.plane.dispatcher.payload(profile, profile.example_payload() | start.payload, lang)
        phone = parse_phone(start.phone or SAMPLE_PHONE, self.plane.dialer.default_country)[0]
        return profile, lang, payload, phone

    async def _call(
        self, socket: Socket, start: Start, visitor: Visitor | None, tenant: str | None, loopback: bool
    ) -> None:
        profile, lang, payload, phone = self._checked(start, visitor)
        line, answer = await self._open_line(socket, start, phone, loopback)
        over = asyncio.Event()

        async def converse(claim: Claim) -> Finished:
            log = _SharedLog(claim.log, line, socket, owner=visitor is None)
            try:
                finished = await self.runner.converse(line, replace(claim, log=log))
                await self.plane.store.journal.commit(
                    commit_outcome, attempt_id=claim.call.attempt_id, outcome=log.outcome, sequence=0
                )
                ending = finished.ending
                if claim.hangup.is_set():
                    ending = replace(ending, reason=EndReason.OPERATOR_HANGUP)
                detail = "" if visitor else ending.detail
                socket.send(
                    {"type": "ended", "reason": ending.reason, "detail": detail, "outcome": log.outcome}
                )
                return replace(finished, ending=ending)
            finally:
                over.set()

        try:
            self._check_room()
            call_id, persona = new_id(), in_language(profile.spec.persona, lang)
            socket.send(
                {"type": "started", "call_id": call_id, "lang": lang, "persona": persona, "sdp": answer}
            )
            async with background(_listen(socket, line)):
                if start.mode == "webrtc":
                    if not await _connected(line):  # Nothing is stored: the page starts again without WebRTC.
                        ended = line.ended.result()
                        socket.send(
                            {"type": "ended", "reason": ended.reason, "detail": ended.detail, "outcome": None}
                        )
                        return
                    self._check_room()
                self.scheduler.adopt(
                    converse,
                    profile=profile.name,
                    phone=phone,
                    lang=lang,
                    route=ROUTE,
                    payload=payload,
                    trial=True,
                    tenant=tenant,
                    call_id=call_id,
                )
                with suppress(TimeoutError):
                    await asyncio.wait_for(over.wait(), visitor.limit_s if visitor else None)
                line.emit(Ended(EndReason.TIME_LIMIT))
                await over.wait()
        finally:
            await line.close()

    def _check_room(self) -> None:
        if not self.has_room():
            raise HaanjiError("the server is too busy for another call: try again shortly")

    async def _open_line(
        self, socket: Socket, start: Start, phone: str, loopback: bool
    ) -> tuple[BrowserLine, str | None]:
        if start.mode != "webrtc":
            return (TypedLine if start.mode == "text" else PcmLine)(phone, socket.send), None
        from haanji.telephony.webrtc.peer import RtcLine

        line = RtcLine(phone, socket.send, self.settings.stun_servers, loopback=loopback)
        try:
            return line, await line.negotiate(start.sdp)
        except BaseException:
            await line.close()
            raise


async def _connected(line: BrowserLine) -> bool:
    connecting = asyncio.ensure_future(line.connect())
    try:
        either: list[asyncio.Future[Any]] = [connecting, line.ended]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
    finally:
        connecting.cancel()
    return not line.ended.done()


async def _first_message(socket: Socket) -> Start | None:
    with suppress(TimeoutError):
        message = await asyncio.wait_for(socket.receive(), _START_S)
        if message is None or isinstance(message, Start):
            return message
    raise HaanjiError(f"the first message must be `start`, within {_START_S} seconds")


async def _listen(socket: Socket, line: BrowserLine) -> None:
    """However this ends, the call ends with it."""
    typed = 0
    try:
        while (message := await socket.receive()) is not None and not isinstance(message, Hangup):
            if (typed := typed + isinstance(message, Text | Keys)) > _MOST_TYPED:
                raise HaanjiError(f"a call takes at most {_MOST_TYPED:,} typed messages")
            match message:
                case Text():
                    line.typed(message.text)
                case Keys():
                    for key in message.keys:
                        line.emit(Digit(key))
                case bytes() if isinstance(line, PcmLine):
                    line.hear(message)
                case bytes():
                    raise HaanjiError('audio messages need "mode": "pcm"')
                case Start():
                    raise HaanjiError("a socket carries one call: open another for the next")
            await asyncio.sleep(0)  # A burst of messages must not hold up the tick.
    except (HaanjiError, RouteError) as error:
        socket.send({"type": "error", "detail": str(error)})
        line.emit(Ended(EndReason.FAILED, str(error)))
    finally:
        line.emit(Ended(EndReason.CALLER_HANGUP))


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost" or host.endswith(".localhost")
