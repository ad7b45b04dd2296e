"""Twilio's requests and sockets. Each is checked against its signature before anything else."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

from fastapi import HTTPException, Request, Response, WebSocket
from starlette.datastructures import ImmutableMultiDict
from starlette.requests import HTTPConnection
from twilio.request_validator import RequestValidator

from haanji.telephony.carrier.account import Account, Handler
from haanji.telephony.carrier.line import CarrierLine, Stage
from haanji.telephony.carrier.markup import reply, verb
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.carrier.statuses import progress_of
from haanji.telephony.events import Ended, EndReason, MachineDetected
from haanji.telephony.line import ACCEPT_KEY, LineInfo
from haanji.telephony.streams.attach import Message, SocketLine, serve_socket, waiting_line
from haanji.telephony.twilio import twiml
from haanji.telephony.twilio.gather import GatherLine
from haanji.telephony.twilio.relay import RelayLine

Fields = ImmutableMultiDict[str, str]
Page = list[Element]
_SIP_ENDINGS = {
    "404": EndReason.BAD_NUMBER,
    "484": EndReason.BAD_NUMBER,
    "604": EndReason.BAD_NUMBER,
    "603": EndReason.DECLINED,
    "607": EndReason.BLOCKED,
    "608": EndReason.BLOCKED,
}


def connect(line: SocketLine, settings: TwilioSettings) -> Page:
    """The TwiML that has Twilio open this line's socket."""
    if not isinstance(line, RelayLine):
        return [twiml.stream(line)]
    record = [twiml.recording()] if line.recorded and line.stage is not Stage.CONNECTED else []
    return [*record, twiml.relay(line, settings, line.lang)]


class Webhooks:
    def __init__(self, account: Account[TwilioSettings]) -> None:
        self._account = account
        self._validator = RequestValidator(account.settings.auth_token.get_secret_value())
        transfer_pages = self.summary, self.accepted, self.bridged, self.dialled
        for page in (self.voice, self.status, self.turn, self.ended, *transfer_pages):
            account.serve(f"/twilio/{page.__name__}", self._signed(page))
        for path in ("/twilio/stream", "/relay/ws"):
            account.router.add_api_websocket_route(f"{path}{{rest:path}}", self.socket)

    def _is_signed(self, request: HTTPConnection, url: str, fields: Fields | None = None) -> bool:
        return bool(self._validator.validate(url, fields, request.headers.get("x-twilio-signature", "")))

    def _signed(self, page: Callable[[Request, Fields], Awaitable[Page]]) -> Handler:
        async def handler(request: Request) -> Response:
            url = self._account.public_url(request)
            fields = Fields(
                parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True)
            )
            if not self._is_signed(request, url, fields):
                raise HTTPException(403, f"X-Twilio-Signature does not match {url}")
            return reply(*await page(request, fields))

        return handler

    def _line(self, request: Request) -> CarrierLine | None:
        return self._account.lines.get(self._account.key_in(request))

    async def voice(self, request: Request, fields: Fields) -> Page:
        account = self._account
        info = LineInfo(account.name, "inbound", fields.get("From", ""), fields.get("To", ""))
        profile = account.settings.profile_for(info.local)
        line = account.take(profile, info, account.origin(request), fields.get("CallSid", ""))
        if isinstance(line, GatherLine):
            return await line.turn(0, fields)
        if isinstance(line, SocketLine):
            return connect(line, account.settings)
        return [verb("Reject", reason="busy" if profile else "rejected")]

    async def status(self, request: Request, fields: Fields) -> Page:
        """A number's own status callback has no key in its URL, and is found by the call's id."""
        call_sid = fields.get("CallSid", "")
        if line := self._line(request) or self._account.line_of(call_sid):
            if fields.get("AnsweredBy", "").startswith(("machine", "fax")):
                line.emit(MachineDetected())
            status, code = fields.get("CallStatus", ""), fields.get("SipResponseCode", "")
            reason = _SIP_ENDINGS.get(code) if status in ("failed", "busy") else None
            line.advance(Ended(reason, f"SIP {code}") if reason else progress_of(status), call_sid)
        return []

    async def turn(self, request: Request, fields: Fields) -> Page:
        line, number = self._line(request), request.query_params.get("n", "")
        if not (isinstance(line, GatherLine) and number.isdecimal()):
            return [verb("Hangup")]
        line.advance(None, fields.get("CallSid", ""))
        return await line.turn(int(number), fields)

    async def summary(self, request: Request, fields: Fields) -> Page:
        """The person offered a warm transfer has picked up."""
        line = self._line(request)
        if line and line.transfer_target and line.transfer_summary:
            return twiml.summary(line, line.transfer_summary, self._account.settings)
        return [verb("Hangup")]

    async def accepted(self, request: Request, fields: Fields) -> Page:
        """An empty page joins the calls. A repeated request may find the line gone, and still has to."""
        if fields.get("Digits") != ACCEPT_KEY:
            return [verb("Hangup")]
        if (line := self._line(request)) and line.transfer_target:
            line.transferred()
        return []

    async def bridged(self, request: Request, fields: Fields) -> Page:
        if (
            (line := self._line(request))
            and line.transfer_target
            and fields.get("CallStatus") == "in-progress"
        ):
            line.transferred()
        return []

    async def dialled(self, request: Request, fields: Fields) -> Page:
        line = self._line(request)
        # A person who picks up and then declines a warm transfer also counts as `completed`.
        if line and not line.transfer_summary and fields.get("DialCallStatus") in ("completed", "answered"):
            line.transferred()
        elif line and fields.get("CallStatus") == "completed":
            line.advance(Ended(EndReason.CALLER_HANGUP))
        elif isinstance(line, GatherLine):
            return await line.resume(fields)
        elif isinstance(line, SocketLine) and line.transfer_target:
            line.resume_after_transfer()
            return connect(line, self._account.settings)
        return [verb("Hangup")]

    async def ended(self, request: Request, fields: Fields) -> Page:
        """The end of a relay session is not yet a hang-up."""
        return [verb("Hangup")]

    async def socket(self, websocket: WebSocket) -> None:
        url = self._account.public_url(websocket).replace("http", "ws", 1)
        is_relay = websocket.scope["path"].startswith("/relay")

        def find(first: Message) -> SocketLine | None:
            opening = first if is_relay else first["start"]
            line = waiting_line(self._account, opening["customParameters"]["token"])
            return line if isinstance(line, RelayLine) == is_relay else None

        if self._is_signed(websocket, url) or self._is_signed(websocket, f"{url}/"):
            await serve_socket(websocket, find)
        else:
            await websocket.close(1008)
