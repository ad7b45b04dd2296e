"""Exotel AgentStream. It signs nothing, so URLs that cannot be guessed and a password stand in."""

import hmac
import time
from collections.abc import Mapping
from typing import Any

import aiohttp
import orjson
import phonenumbers
from fastapi import HTTPException, Request, Response, WebSocket

from haanji.telephony.carrier.account import Account, Site
from haanji.telephony.carrier.line import CarrierLine, Stage
from haanji.telephony.carrier.refusals import Refused
from haanji.telephony.carrier.settings import ExotelSettings
from haanji.telephony.carrier.statuses import progress_of
from haanji.telephony.events import EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.route import Dial, RouteError
from haanji.telephony.streams.attach import Message, SocketLine, serve_socket, waiting_line
from haanji.telephony.streams.dialects import EXOTEL
from haanji.telephony.streams.line import StreamLine

STREAM_USER = "haanji"


class ExotelAccount(Account[ExotelSettings]):
    name = "exotel"
    title = "Exotel"

    def __init__(self, settings: ExotelSettings, site: Site) -> None:
        super().__init__(settings, site)
        self._login = {
            "Authorization": aiohttp.encode_basic_auth(
                settings.api_key, settings.api_token.get_secret_value()
            )
        }
        self._polls_resume_at = 0.0
        self.serve("/exotel/status", self._status)
        self.router.add_api_websocket_route("/exotel/stream{rest:path}", self._socket)

    def new_line(self, profile: str, info: LineInfo, origin: str, dial: Dial | None) -> CarrierLine:
        return StreamLine(self, info, origin, dial, EXOTEL, self.settings.chunk_ms)

    def may_poll(self, since_last_s: float) -> bool:
        """Polls count against the same limit as new calls, so the more phones ring, the rarer they are."""
        ringing = sum(line.stage < Stage.CONNECTED for line in self.lines.values())
        due = since_last_s >= 60 * ringing / self.settings.polls_per_minute
        return due and time.monotonic() >= self._polls_resume_at

    async def create(self, line: CarrierLine) -> None:
        assert isinstance(line, SocketLine)
        fields = {
            "From": line.info.remote,
            "CallerId": line.info.local,
            "StreamUrl": line.socket_url(f"/exotel/stream/{line.token}"),
            "StreamType": "bidirectional",
            "StatusCallback": line.url("/exotel/status"),
            "StatusCallbackEvents[]": "terminal",
        }
        if (created := await self._api("POST", "Calls/connect.json", fields)) is None:
            raise Refused(EndReason.FAILED, f"Exotel has no account {self.settings.account_sid}")
        _advance(line, _lower(created)["call"])

    async def reconcile(self, line: CarrierLine) -> None:
        if line.provider_id and (found := await self._api("GET", f"Calls/{line.provider_id}.json")):
            _advance(line, _lower(found)["call"])

    async def end(self, line: CarrierLine) -> None:
        """There is no request for it. A call that is answered later finds its stream refused."""

    async def examine(self) -> str:
        if await self._api("GET", "Calls.json?PageSize=1") is None:
            raise RouteError(f"there is no account {self.settings.account_sid}")
        return "the credentials are accepted"

    async def _api(self, method: str, path: str, form: dict[str, str] | None = None) -> dict[str, Any] | None:
        """Without `.json` in the path, the reply is XML."""
        url = f"{self.settings.api_url}/v1/Accounts/{self.settings.account_sid}/{path}"
        try:
            return await self.request(method, url, data=form, headers=self._login)
        except Refused as refused:
            if wait_s := refused.ended.retry_after_s:
                self._polls_resume_at = time.monotonic() + wait_s
            raise

    async def _status(self, request: Request) -> Response:
        if line := self.lines.get(self.key_in(request)):
            try:
                is_json = "json" in request.headers.get("content-type", "")
                _advance(line, orjson.loads(await request.body()) if is_json else await request.form())
            except (ValueError, AttributeError):
                raise HTTPException(400, "the body is not a call's status") from None
        return Response()

    async def _socket(self, websocket: WebSocket) -> None:
        token = self.key_in(websocket)

        def incoming(first: Message) -> SocketLine | None:
            start = first["start"]
            info = LineInfo(self.name, "inbound", _e164(start.get("from", "")), _e164(start.get("to", "")))
            line = self.take(
                self.settings.profile_for(info.local), info, self.origin(websocket), start["call_sid"]
            )
            return line if isinstance(line, SocketLine) and line.token else None

        if waiting_line(self, token):
            await serve_socket(websocket, lambda first: waiting_line(self, token))
        elif self._knows_password(websocket):
            await serve_socket(websocket, incoming)
        else:
            await websocket.close(1008)

    def _knows_password(self, websocket: WebSocket) -> bool:
        if (password := self.settings.stream_password) is None:
            return False
        wanted = aiohttp.encode_basic_auth(STREAM_USER, password.get_secret_value())
        return hmac.compare_digest(wanted.encode(), websocket.headers.get("authorization", "").encode())


def _lower(fields: Mapping[str, Any]) -> dict[str, Any]:
    """Exotel's pages spell the same fields in both cases."""
    return {name.lower(): value for name, value in fields.items()}


def _advance(line: CarrierLine, call: Mapping[str, Any]) -> None:
    fields = _lower(call)
    progress = progress_of(str(fields.get("status")))
    # A call is `in-progress` from the moment that it is dialled.
    progress = Stage.RINGING if progress is Stage.ANSWERED else progress
    line.advance(progress, str(fields.get("sid") or fields.get("callsid") or ""))


def _e164(number: str) -> str:
    """Exotel gives Indian numbers as they are dialled there."""
    try:
        return phonenumbers.format_number(
            phonenumbers.parse(number, "IN"), phonenumbers.PhoneNumberFormat.E164
        )
    except phonenumbers.NumberParseException:
        return number
