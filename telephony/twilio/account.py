"""The Twilio route, and all that it asks of the Calls API."""

import asyncio
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import aiohttp

from haanji.telephony.carrier.account import Account, Site
from haanji.telephony.carrier.line import CarrierLine, Stage
from haanji.telephony.carrier.markup import document
from haanji.telephony.carrier.refusals import BUSY_WAIT_S, Refused, error_for_status
from haanji.telephony.carrier.settings import TwilioSettings
from haanji.telephony.carrier.statuses import progress_of
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.line import LineInfo
from haanji.telephony.route import Dial, RouteError
from haanji.telephony.streams.attach import SocketLine
from haanji.telephony.streams.dialects import TWILIO
from haanji.telephony.streams.line import StreamLine
from haanji.telephony.twilio import twiml
from haanji.telephony.twilio.gather import GatherLine
from haanji.telephony.twilio.relay import RelayLine
from haanji.telephony.twilio.webhooks import Webhooks, connect

BAD_NUMBER = (21211, 21217)
BLOCKED = 21216
FULL = (10004, 20429, 22005)
NOT_FOR_THIS_NUMBER = (21214, 21215)
ALREADY_OVER = (20404, 21220)
CLOCK_SKEW = timedelta(seconds=2)
TRIAL = (
    "this is a trial account. A new trial runs only Twilio's own templates and strips <Stream>, "
    "and an older one rings only verified numbers. Upgrade the account in Twilio's console"
)


class TwilioAccount(Account[TwilioSettings]):
    name = "twilio"
    title = "Twilio"
    transfers_warmly = True

    def __init__(self, settings: TwilioSettings, site: Site) -> None:
        super().__init__(settings, site)
        self._queue_clears_at = 0.0
        Webhooks(self)

    async def start(self) -> None:
        await super().start()
        self._client = await asyncio.to_thread(self._open_client)

    def _open_client(self) -> Any:
        from twilio.http.async_http_client import AsyncTwilioHttpClient
        from twilio.rest import Client

        transport = AsyncTwilioHttpClient(pool_connections=False)
        transport.session = self.http
        token = self.settings.auth_token.get_secret_value()
        client = Client(self.settings.account_sid, token, http_client=transport)
        client.api.base_url = self.settings.api_url
        _ = client.calls, client.recordings  # The SDK imports these on first use, which would stall calls.
        return client

    def new_line(self, profile: str, info: LineInfo, origin: str, dial: Dial | None) -> CarrierLine:
        mode = self.settings.mode_for(profile)
        if mode == "stream":
            return StreamLine(self, info, origin, dial, TWILIO)
        line = (RelayLine if mode == "relay" else GatherLine)(self, info, origin, dial)
        line.recorded = self.site.record and self.settings.record
        return line

    def carries_audio(self, profile: str) -> bool:
        return self.settings.mode_for(profile) == "stream"

    async def create(self, line: CarrierLine) -> None:
        assert line.dial
        if (wait_s := self._queue_clears_at - time.monotonic()) > 0:
            raise Refused(EndReason.CONGESTION, "Twilio's queue is still long", wait_s)
        options: dict[str, Any] = {}
        if isinstance(line, SocketLine):  # Inline, the answer needs no request to us before the stream opens.
            options["twiml"] = document(*connect(line, self.settings))
        else:
            options["url"] = f"{line.url('/twilio/turn')}?n=0{twiml.RETRIES}"
        if self.settings.detect_machines:  # Unless it is asynchronous, the caller hears dead air meanwhile.
            options |= {
                "machine_detection": "Enable",
                "async_amd": "true",
                "async_amd_status_callback": line.url("/twilio/status"),
            }
        try:
            call = await self._client.calls.create_async(
                to=line.info.remote,
                from_=line.info.local,
                timeout=round(line.dial.ring_timeout_s),
                status_callback=line.url("/twilio/status") + twiml.RETRIES,
                status_callback_event=["initiated", "ringing", "answered", "completed"],
                **options,
            )
        except Exception as error:
            raise _explained(error) from None
        line.advance(None, call.sid)
        self._leave_queue(line, int(call.queue_time or 0) / 1000)

    async def reconcile(self, line: CarrierLine) -> None:
        if line.provider_id:
            call = await self._client.calls(line.provider_id).fetch_async()
        else:
            recent = await self._client.calls.list_async(to=line.info.remote, from_=line.info.local, limit=5)
            ours = [
                call
                for call in recent
                if call.date_created >= line.began_at - CLOCK_SKEW and not self.line_of(call.sid)
            ]
            if line.provider_id or not ours:
                return
            call = ours[0]
        line.advance(progress_of(call.status), call.sid)
        self._leave_queue(line, (datetime.now(UTC) - line.began_at).total_seconds())
        if line.transfer_target and not line.transfer_summary:
            legs = await self._client.calls.list_async(parent_call_sid=line.provider_id, limit=5)
            if line.transfer_target and any(leg.status == "in-progress" for leg in legs):
                line.transferred()

    def _leave_queue(self, line: CarrierLine, wait_s: float) -> None:
        """Twilio queues a call for up to a day, so it could ring in quiet hours."""
        if line.stage is Stage.QUEUED and wait_s > self.settings.max_queue_s and not line.ended.done():
            self._queue_clears_at = time.monotonic() + min(wait_s, 600)
            line.emit(Ended(EndReason.CONGESTION, f"cancelled, as Twilio's queue is {wait_s:.0f} s long"))

    async def end(self, line: CarrierLine) -> None:
        # `canceled` leaves an answered call up, and the call may be answered at any moment.
        for status in ("canceled", "completed") if line.stage < Stage.ANSWERED else ("completed",):
            try:
                await self._client.calls(line.provider_id).update_async(status=status)
            except Exception as error:
                if getattr(error, "code", None) not in ALREADY_OVER:
                    raise _explained(error) from None

    async def redirect(self, line: CarrierLine) -> None:
        try:
            await self._client.calls(line.provider_id).update_async(twiml=document(twiml.transfer(line)))
        except Exception as error:
            raise _explained(error) from None

    async def examine(self) -> str:
        try:
            account = await self._client.api.v2010.account.fetch_async()
        except Exception as error:
            raise _explained(error) from None
        if account.status != "active":
            raise RouteError(f"the account is {account.status}")
        if account.type == "Trial":
            raise RouteError(TRIAL)
        return "the account is active"

    async def stop_recording(self, line: CarrierLine) -> None:
        await self._client.calls(line.provider_id).recordings("Twilio.CURRENT").update_async(status="stopped")

    async def fetch_recording(self, provider_id: str, target: Path) -> Path | None:
        settings = self.settings
        for recording in await self._finished_recordings(provider_id):
            account = f"{settings.api_url}/2010-04-01/Accounts/{settings.account_sid}"
            url = f"{account}/Recordings/{recording.sid}.wav"
            login = aiohttp.encode_basic_auth(settings.account_sid, settings.auth_token.get_secret_value())
            return await self.download(
                f"{url}?RequestedChannels={recording.channels}", target, {"Authorization": login}
            )
        return None

    async def erase_recording(self, provider_id: str) -> bool:
        recordings = await self._finished_recordings(provider_id)
        for recording in recordings:
            await recording.delete_async()
        return bool(recordings)

    async def _finished_recordings(self, provider_id: str) -> list[Any]:
        recordings = await self._client.recordings.list_async(call_sid=provider_id, limit=5)
        return [recording for recording in recordings if recording.status == "completed"]


def _explained(error: Exception) -> Exception:
    from twilio.base.exceptions import TwilioRestException

    if not isinstance(error, TwilioRestException):
        return error
    detail = f"Twilio answered {error.status}, error {error.code}: {error.msg}"
    if not isinstance(plain := error_for_status(error.status, detail), Refused):
        return plain
    if "trial account" in error.msg.lower():
        return Refused(EndReason.FAILED, f"{TRIAL} ({detail})", permanent=True)
    if error.code in FULL:
        return Refused(EndReason.CONGESTION, detail, BUSY_WAIT_S)
    if error.code in NOT_FOR_THIS_NUMBER:  # Another route may serve it, and this one is not down.
        return Refused(EndReason.UNREACHABLE, detail, permanent=True)
    if error.code in BAD_NUMBER or error.code == BLOCKED:
        return Refused(EndReason.BLOCKED if error.code == BLOCKED else EndReason.BAD_NUMBER, detail)
    return plain
