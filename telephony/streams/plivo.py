"""Plivo, and Vobiz, whose API follows it."""

import hmac
from base64 import b64encode
from collections.abc import Callable
from typing import Any, ClassVar
from urllib.parse import parse_qsl
from xml.etree.ElementTree import Element

import aiohttp
from fastapi import HTTPException, Request, Response, WebSocket

from haanji.telephony.carrier.account import Account, Handler, Site
from haanji.telephony.carrier.line import CONNECT_S, TRANSFER_RING_S, CarrierLine, Stage
from haanji.telephony.carrier.markup import reply, verb
from haanji.telephony.carrier.refusals import Refused
from haanji.telephony.carrier.settings import PlivoSettings
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.route import Dial, RouteError
from haanji.telephony.streams.attach import SocketLine, serve_socket, waiting_line
from haanji.telephony.streams.dialects import PLIVO, VOBIZ, Dialect
from haanji.telephony.streams.line import StreamLine
from haanji.telephony.streams.plivo_causes import progress_for_cause

Fields = dict[str, str]
Page = list[Element]


class PlivoAccount(Account[PlivoSettings]):
    name = "plivo"
    title = "Plivo"
    dialect: ClassVar[Dialect] = PLIVO
    always_signs: ClassVar[bool] = True

    def __init__(self, settings: PlivoSettings, site: Site) -> None:
        super().__init__(settings, site)
        self._secret = settings.auth_token.get_secret_value()
        for page in (self._voice, self._answer, self._status, self._transfer, self._dialled):
            self.serve(f"/{self.name}/{page.__name__.lstrip('_')}", self._signed(page))
        self.router.add_api_websocket_route(f"/{self.name}/stream{{rest:path}}", self._socket)

    def new_line(self, profile: str, info: LineInfo, origin: str, dial: Dial | None) -> CarrierLine:
        return StreamLine(self, info, origin, dial, self.dialect)

    async def create(self, line: CarrierLine) -> None:
        assert line.dial
        body = {
            "from": line.info.local,
            "to": line.info.remote,
            "answer_url": line.url(f"/{self.name}/answer"),
            "answer_method": "POST",
            "ring_url": line.url(f"/{self.name}/status"),
            "hangup_url": line.url(f"/{self.name}/status"),
            "ring_timeout": round(line.dial.ring_timeout_s),
        }
        if (created := await self._api("POST", "Call/", body)) is None:
            raise Refused(EndReason.FAILED, f"{self.title} has no account {self.settings.auth_id}")
        line.advance(None, line.provider_id or created["request_uuid"])

    async def reconcile(self, line: CarrierLine) -> None:
        """A call has a record only once it is over."""
        if line.provider_id and (record := await self._record_of(line)):
            cause = record.get("hangup_cause_name") or record.get("hangup_cause")
            if cause:
                line.advance(
                    progress_for_cause(line.stage, "completed", cause, record.get("hangup_cause_code"))
                )

    async def end(self, line: CarrierLine) -> None:
        if await self._api("DELETE", self._call_path(line)) is None and self.dialect is PLIVO:
            await self._api("DELETE", f"Request/{line.provider_id}/")  # It is not answered yet.

    async def redirect(self, line: CarrierLine) -> None:
        """Plivo fetches the transfer's URL only once the socket closes. Closing it first would hang up."""
        assert isinstance(line, SocketLine)
        socket = line.socket
        body = {"legs": "aleg", "aleg_url": line.url(f"/{self.name}/transfer"), "aleg_method": "POST"}
        if await self._api("POST", f"Call/{line.provider_id}/", body) is None:
            raise RouteError(f"{self.title} no longer has the call")
        if socket and line.socket is socket:
            line.close_socket()
            line.expect(CONNECT_S, Ended(EndReason.FAILED, f"{self.title} never started the transfer"))

    async def examine(self) -> str:
        if await self._api("GET", "Call/?status=queued") is None:
            raise RouteError(f"there is no account {self.settings.auth_id}")
        return "the credentials are accepted"

    async def _record_of(self, line: CarrierLine) -> dict[str, Any] | None:
        return await self._api("GET", self._call_path(line))

    def _call_path(self, line: CarrierLine) -> str:
        return f"Call/{line.provider_id}/"

    def _login(self) -> dict[str, str]:
        return {"Authorization": aiohttp.encode_basic_auth(self.settings.auth_id, self._secret)}

    def _signed_texts(self, url: str, fields: Fields) -> dict[str, str]:
        """For each version of the signature that is accepted, what it covers ahead of the nonce."""
        base, _, query = url.partition("?")
        asked = "&".join(f"{name}={value}" for name, value in sorted(parse_qsl(query, True)))
        posted = "".join(name + value for name, value in sorted(fields.items()))
        return {"V3": f"{base}?{'.'.join(filter(None, (asked, posted)))}." if asked or posted else f"{base}."}

    async def _api(self, method: str, path: str, body: dict[str, Any] | None = None) -> dict[str, Any] | None:
        url = f"{self.settings.api_url}/Account/{self.settings.auth_id}/{path}"
        return await self.request(method, url, json=body, headers=self._login())

    def _signed(self, page: Callable[[Request, Fields, CarrierLine | None], Page]) -> Handler:
        async def handler(request: Request) -> Response:
            fields = dict(parse_qsl((await request.body()).decode(errors="replace"), keep_blank_values=True))
            key = self.key_in(request)
            line = self.lines.get(key)
            if self._is_signed(request, fields):
                line = line or self.line_of(fields.get("CallUUID", ""))
            elif self.always_signs or page == self._voice or not self.issued(key):
                raise HTTPException(403, f"X-{self.title}-Signature-V3 is missing")
            return reply(*page(request, fields, line))

        return handler

    def _is_signed(self, request: Request, fields: Fields) -> bool:
        """False for a request with no signature. One with a wrong signature is refused here."""
        url = self.public_url(request)
        for version, text in self._signed_texts(url, fields).items():
            header = f"X-{self.title}-Signature-{version}"
            if (given := request.headers.get(header)) is not None:
                signed = text + request.headers.get(f"{header}-Nonce", "")
                wanted = b64encode(hmac.digest(self._secret.encode(), signed.encode(), "sha256"))
                if not any(hmac.compare_digest(wanted, one) for one in given.encode().split(b",")):
                    raise HTTPException(403, f"{header} does not match {url}")
                return True
        return False

    def _connect(self, line: CarrierLine | None) -> Page:
        if not (isinstance(line, SocketLine) and line.token) or line.ended.done():
            return [verb("Hangup")]
        url = line.socket_url(f"/{self.name}/stream/{line.token}")
        return [
            verb(
                "Stream", url, bidirectional=True, keepCallAlive=True, contentType="audio/x-mulaw;rate=8000"
            ),
            verb("Hangup"),
        ]

    def _voice(self, request: Request, fields: Fields, known: CarrierLine | None) -> Page:
        if fields.get("Event") == "Hangup":  # With no hang-up URL of its own, a number reports here.
            return self._status(request, fields, known)
        caller, called = (_plus(fields.get(name, "")) for name in ("From", "To"))
        info, profile = LineInfo(self.name, "inbound", caller, called), self.settings.profile_for(called)
        line = self.take(profile, info, self.origin(request), fields.get("CallUUID", ""))
        return self._connect(line) if line else [verb("Hangup", reason="busy" if profile else "rejected")]

    def _answer(self, request: Request, fields: Fields, line: CarrierLine | None) -> Page:
        if line:
            line.advance(Stage.ANSWERED, fields.get("CallUUID", ""))
        return self._connect(line)

    def _status(self, request: Request, fields: Fields, line: CarrierLine | None) -> Page:
        if line:
            cause = fields.get("HangupCauseName") or fields.get("HangupCause", "")
            status, code = fields.get("CallStatus", ""), fields.get("HangupCauseCode")
            line.advance(progress_for_cause(line.stage, status, cause, code), fields.get("CallUUID", ""))
        return []

    def _transfer(self, request: Request, fields: Fields, line: CarrierLine | None) -> Page:
        if not (isinstance(line, SocketLine) and line.transfer_target) or line.ended.done():
            return [verb("Hangup")]
        line.close_socket()
        line.expect_nothing()
        target = verb("User" if line.transfer_target.startswith("sip") else "Number", line.transfer_target)
        url = line.url(f"/{self.name}/dialled")
        return [
            verb(
                "Dial",
                target,
                action=url,
                callbackUrl=url,
                timeout=TRANSFER_RING_S,
                callerId=line.info.local,
                dialMusic="real",
            )
        ]

    def _dialled(self, request: Request, fields: Fields, line: CarrierLine | None) -> Page:
        if line and line.transfer_target:
            if fields.get("DialAction") in ("answer", "connected") or fields.get("DialStatus") == "completed":
                line.transferred()
            elif "DialStatus" in fields and isinstance(line, SocketLine):
                line.resume_after_transfer()
        return self._connect(line) if "DialStatus" in fields else []

    async def _socket(self, websocket: WebSocket) -> None:
        """The token was only ever given in reply to a request that was vouched for."""
        token = self.key_in(websocket)
        if waiting_line(self, token):
            await serve_socket(websocket, lambda first: waiting_line(self, token))
        else:
            await websocket.close(1008)


class VobizAccount(PlivoAccount):
    name = "vobiz"
    title = "Vobiz"
    dialect = VOBIZ
    always_signs = False
    """Some accounts sign nothing. The secret in a call's own URL then vouches for the request."""

    async def _record_of(self, line: CarrierLine) -> dict[str, Any] | None:
        return (await self._api("GET", f"cdr/{line.provider_id}") or {}).get("data")

    def _call_path(self, line: CarrierLine) -> str:
        return f"Call/{line.provider_id}"

    def _login(self) -> dict[str, str]:
        return {"X-Auth-ID": self.settings.auth_id, "X-Auth-Token": self._secret}

    def _signed_texts(self, url: str, fields: Fields) -> dict[str, str]:
        base = url.partition("?")[0]
        return {"V3": f"{base}.", "V2": base}


def _plus(number: str) -> str:
    return f"+{number}" if number.isdecimal() and not number.startswith("0") else number
