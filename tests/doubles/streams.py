"""Plivo, Vobiz and Exotel: their call APIs, their XML and their streams.

Sources for the awkward parts:
- github.com/plivo/plivo-cli, audio-streaming-skill/SKILL.md: a transfer's URL is fetched only once the socket
  closes (also dograh-hq/dograh PR 564), and the hang-up causes of calls that never ring.
- github.com/vobiz-ai/Agent-Skills, vobiz-plivo-migration: the V2 and V3 signatures.
- developer.exotel.com/docs/agentstream/stream-voicebot-applet: at least 3,200 bytes of audio in a message.
- developer.exotel.com/docs/advanced-config/rate-limiting: 200 requests a minute, then 429 with Retry-After.
- Exotel's 403 for a number on TRAI's do-not-disturb list is worded as its users' public code shows it.
"""

import asyncio
import hmac
import secrets
import time
from base64 import b64decode, b64encode

import numpy as np
from aiohttp import encode_basic_auth, web

from tests.doubles.carrier import CALLER, CALLER_ID, PUBLIC_URL, Call, Carrier

ACCOUNT, TOKEN = "MATEST", "test-token"
CAUSES = {
    "completed": "NORMAL_CLEARING",
    "no-answer": "NO_ANSWER",
    "busy": "USER_BUSY",
    "cancel": "ORIGINATOR_CANCEL",
    "failed": "NORMAL_TEMPORARY_FAILURE",
}


class PlivoDouble(Carrier):
    name = "plivo"
    fetches_transfers = True

    def settings(self, **more):
        return {"auth_id": ACCOUNT, "auth_token": TOKEN, "api_url": self.url, "caller_id": CALLER_ID} | more

    def admits(self, request):
        return request.headers.get("Authorization") == encode_basic_auth(ACCOUNT, TOKEN)

    def signed_text(self, url, fields):
        return f"{url}?" + "".join(name + value for name, value in sorted(fields.items()))

    def sign(self, url, fields):
        nonce, header = secrets.token_hex(8), f"X-{self.name}-Signature-V3"
        digest = hmac.digest(TOKEN.encode(), f"{self.signed_text(url, fields)}.{nonce}".encode(), "sha256")
        return {header: b64encode(digest).decode(), f"{header}-Nonce": nonce}

    def routes(self):
        base = f"/Account/{ACCOUNT}"
        return [
            web.route("*", f"{base}/Call/", self._create),
            web.route("*", base + "/{kind}/{sid}{slash:/?}", self._call),
        ]

    async def call_in(self):
        call = PlivoCall(self, secrets.token_hex(8), CALLER, CALLER_ID)
        call.status = "in-progress"
        call.follow(call.obey(await call.fetch(f"{PUBLIC_URL}/{self.name}/voice")))
        return call

    async def transfer(self, call, url):
        call.transfer_url = url if self.fetches_transfers else None

    async def _create(self, request):
        if request.method == "GET":
            return web.json_response({"calls": []})
        body = await request.json()
        return await self.create(
            lambda: PlivoCall(self, secrets.token_hex(8), body["to"], body["from"], body),
            lambda call: web.json_response({"message": "call fired", "request_uuid": call.sid}, status=201),
        )

    async def _call(self, request):
        call = self.calls[request.match_info["sid"]]
        live = call.status == "in-progress"
        if request.method == "GET" and call.ended.done():
            record = {"hangup_cause": CAUSES[call.status], "hangup_cause_name": call.cause_name}
            record["hangup_cause_code"] = call.cause_code
            if (self.name, request.match_info["kind"]) == ("vobiz", "cdr"):
                return web.json_response({"success": True, "data": {"uuid": call.sid, **record}})
            if (self.name, request.match_info["kind"]) == ("plivo", "Call"):
                return web.json_response({"call_uuid": call.sid, **record})
        if request.method == "POST" and live:
            await self.transfer(call, (await request.json())["aleg_url"])
            return web.json_response({"message": "call transferred"}, status=202)
        if request.method == "DELETE" and (
            self.name == "vobiz" or live == (request.match_info["kind"] == "Call")
        ):
            await call.finish("completed" if live else "cancel", "engine")
            return web.Response(status=204)
        return web.json_response({"error": "not found"}, status=404)


class VobizDouble(PlivoDouble):
    """`signature` is `V3`, `V2`, or None for an account that signs nothing."""

    name = "vobiz"
    signature = "V3"

    def sign(self, url, fields):
        if self.signature == "V2":
            digest = hmac.digest(TOKEN.encode(), f"{url}123".encode(), "sha256")
            return {"X-Vobiz-Signature-V2": b64encode(digest).decode(), "X-Vobiz-Signature-V2-Nonce": "123"}
        return super().sign(url, fields) if self.signature else {}

    async def transfer(self, call, url):
        """No source says that Vobiz waits for the socket to close, so this one does not."""
        document = await call.fetch(url)
        await call.stop_script()
        call.follow(call.obey(document))

    def admits(self, request):
        return (request.headers.get("X-Auth-ID"), request.headers.get("X-Auth-Token")) == (ACCOUNT, TOKEN)

    def signed_text(self, url, fields):
        return url


class PlivoCall(Call):
    cause_name = cause_code = transfer_url = None

    async def refuse(self, refusal):
        self.cause_name, self.cause_code = refusal.cause, refusal.code
        await self.finish(refusal.status)

    def fields(self):
        ends = (self.info.local, self.info.remote) if self.request else (self.info.remote, self.info.local)
        return {
            "CallUUID": self.sid,
            "From": ends[0].lstrip("+"),
            "To": ends[1].lstrip("+"),
            "CallStatus": self.status,
        }

    async def call_back(self, status):
        if self.request and status == "ringing":
            await self.fetch(self.request["ring_url"], CallStatus=status, Event="Ring")
        elif self.request and status in CAUSES:
            shown = "completed" if self.carrier.name == "vobiz" else status
            cause = {"HangupCauseName": self.cause_name, "HangupCauseCode": self.cause_code}
            cause = {name: str(value) for name, value in cause.items() if value}
            await self.fetch(
                self.request["hangup_url"],
                CallStatus=shown,
                HangupCause=CAUSES[status],
                Event="Hangup",
                **cause,
            )

    async def answered(self):
        await self.obey(await self.fetch(self.request["answer_url"], Event="StartApp"))

    async def press(self, keys):
        for key in keys:
            self.post({"event": "dtmf", "streamId": "s1", "dtmf": {"track": "inbound", "digit": key}})

    async def do_stream(self, verb):
        assert verb.attrib == {
            "bidirectional": "true",
            "keepCallAlive": "true",
            "contentType": "audio/x-mulaw;rate=8000",
        }
        await self.stream(
            verb.text, {}, [{"event": "start", "start": {"streamId": "s1", "callId": self.sid}}]
        )
        url, self.transfer_url = self.transfer_url, None
        return url and await self.fetch(url)

    async def do_dial(self, verb):
        if not self.transfer_answers:
            return await self.fetch(verb.get("action"), DialStatus="busy")
        self.transferred_to = verb[0].text
        if self.reports_transfer:
            await self.fetch(verb.get("callbackUrl"), DialAction="answer")
        return await asyncio.Future()

    def on_stream_message(self, message):
        assert message["streamId"] == "s1"
        if message["event"] == "playAudio":
            assert (message["media"]["contentType"], message["media"]["sampleRate"]) == (
                "audio/x-mulaw",
                8000,
            )
            self.wire.add_audio(self.decode(message["media"]["payload"]))
        elif message["event"] == "checkpoint":
            self.wire.add(message["name"])
        elif message["event"] == "clearAudio":
            self.wire.drop()
        else:
            assert (self.carrier.name, message["event"]) == ("vobiz", "stop")

    def send_audio(self, samples):
        self.post(
            {
                "event": "media",
                "streamId": "s1",
                "media": {"track": "inbound", "payload": self.encode(samples)},
            }
        )

    def send_mark(self, name):
        self.post({"event": "playedStream", "name": name})


def exotel_error(status, message, **headers):
    body = {"RestException": {"Status": status, "Message": message}}
    return web.json_response(body, status=status, headers=headers)


class ExotelDouble(Carrier):
    def __init__(self, **options):
        super().__init__(**options)
        self.requests = []
        """When each request came."""

    def over_limit(self):
        self.requests.append(time.monotonic())
        if sum(at > time.monotonic() - 60 for at in self.requests) > 200:
            return exotel_error(429, "Rate limit exceeded. Try again in 30 seconds.", **{"Retry-After": "30"})
        return None

    def settings(self, **more):
        login = {
            "account_sid": ACCOUNT,
            "api_key": "key",
            "api_token": TOKEN,
            "stream_password": "open-sesame",
        }
        return login | {"api_url": self.url, "caller_id": CALLER_ID} | more

    def admits(self, request):
        return request.headers.get("Authorization") == encode_basic_auth("key", TOKEN)

    def sign(self, url, fields):
        return {}

    def routes(self):
        return [
            web.post(f"/v1/Accounts/{ACCOUNT}/Calls/connect.json", self._create),
            web.get(f"/v1/Accounts/{ACCOUNT}/Calls{{sid:.*}}.json", self._call),
        ]

    async def call_in(self, password="open-sesame"):
        call = ExotelCall(self, secrets.token_hex(8), "09800000002", "08040000000")
        call.status = "in-progress"
        call.follow(
            call.open(f"{PUBLIC_URL}/exotel/stream", {"Authorization": encode_basic_auth("haanji", password)})
        )
        return call

    async def _create(self, request):
        if (refusal := self.over_limit()) is not None:
            return refusal
        form = await request.post()
        assert len(form["StreamUrl"]) <= 600
        return await self.create(
            lambda: ExotelCall(self, secrets.token_hex(8), form["From"], form["CallerId"], form),
            lambda call: web.json_response({"Call": {"Sid": call.sid, "Status": "in-progress"}}),
        )

    async def _call(self, request):
        if (refusal := self.over_limit()) is not None:
            return refusal
        if call := self.calls.get(request.match_info["sid"].lstrip("/")):
            return web.json_response({"Call": {"Sid": call.sid, "Status": call.status}})
        return web.json_response({"Calls": []})


class ExotelCall(Call):
    """Its audio is PCM16, and the caller's comes 100 ms at a time."""

    _spoken = b""

    def fields(self):
        return {"CallSid": self.sid}

    async def call_back(self, status):
        if self.request and status in CAUSES:
            await self.fetch(self.request["StatusCallback"], Status=status)

    async def answered(self):
        await self.open(self.request["StreamUrl"], {})

    async def open(self, url, headers):
        start = {"stream_sid": "s1", "call_sid": self.sid, "from": self.info.remote, "to": self.info.local}
        await self.stream(
            url, headers, [{"event": "connected"}, {"event": "start", "start": start}], {"event": "stop"}
        )

    async def press(self, keys):
        for key in keys:
            self.post({"event": "dtmf", "stream_sid": "s1", "dtmf": {"digit": key, "duration": "120"}})

    def on_stream_message(self, message):
        assert message["stream_sid"] == "s1"
        if message["event"] == "media":
            audio = b64decode(message["media"]["payload"])
            assert len(audio) % 320 == 0 and len(audio) >= 3200
            self.wire.add_audio(np.frombuffer(audio, "<i2"))
        elif message["event"] == "mark":
            self.wire.add(message["mark"]["name"])
        else:
            assert message["event"] == "clear"
            self.wire.drop()

    def send_audio(self, samples):
        self._spoken += samples.tobytes()
        if len(self._spoken) >= 1600:
            self.post(
                {"event": "media", "stream_sid": "s1", "media": {"payload": b64encode(self._spoken).decode()}}
            )
            self._spoken = b""

    def send_mark(self, name):
        self.post({"event": "mark", "stream_sid": "s1", "mark": {"name": name}})
