"""Twilio's Calls API, its reading of TwiML, Media Streams and ConversationRelay.

A trial account follows twilio.com/docs/usage/trials/try-out-voice. Its 400 is worded as users report it.
"""

import asyncio
import hmac
import secrets
from base64 import b64encode
from datetime import UTC, datetime
from email.utils import format_datetime
from xml.etree import ElementTree

from aiohttp import encode_basic_auth, web

from tests.doubles.carrier import CALLER, CALLER_ID, PUBLIC_URL, Call, Carrier, wav_bytes

ACCOUNT = "AC" + "1" * 32
TOKEN = "test-token"
TRIAL_REFUSAL = (
    "Invalid or disallowed parameters provided - trial accounts have limited parameter access, "
    "upgrade your account to unlock full functionality"
)
EVENTS = {"initiated": "initiated", "ringing": "ringing", "in-progress": "answered"}


def error(status, code, message="Scripted failure"):
    return web.json_response(
        {"code": code, "message": message, "more_info": "", "status": status}, status=status
    )


class TwilioDouble(Carrier):
    """With `queue_ms`, calls stay queued. Recordings are `processing` while `recordings_ready` is false."""

    queue_ms = None
    trial = False
    recordings_ready = True
    characters_per_second = 1500

    def settings(self, **more):
        return {
            "account_sid": ACCOUNT,
            "auth_token": TOKEN,
            "api_url": self.url,
            "caller_id": CALLER_ID,
        } | more

    def admits(self, request):
        return request.headers.get("Authorization") == encode_basic_auth(ACCOUNT, TOKEN)

    def sign(self, url, fields=None):
        text = url + "".join(name + value for name, value in sorted((fields or {}).items()))
        return {"X-Twilio-Signature": b64encode(hmac.digest(TOKEN.encode(), text.encode(), "sha1")).decode()}

    def routes(self):
        base = f"/2010-04-01/Accounts/{ACCOUNT}"
        return [
            web.get(f"{base}.json", self._account),
            web.post(f"{base}/Calls.json", self._create),
            web.get(f"{base}/Calls.json", self._list),
            web.route("*", base + "/Calls/{sid}.json", self._call),
            web.post(base + "/Calls/{sid}/Recordings/Twilio.CURRENT.json", self._change_recording),
            web.get(f"{base}/Recordings.json", self._recordings),
            web.route("*", base + "/Recordings/RE{sid}.{format}", self._recording),
        ]

    async def call_in(self, caller=CALLER, called=CALLER_ID):
        """Ring the engine's number. The call goes on in the background."""
        call = TwilioCall(self, caller, called)
        call.status = "in-progress"
        call.follow(call.obey(await call.fetch(f"{PUBLIC_URL}/twilio/voice")))
        return call

    async def _account(self, request):
        return web.json_response(
            {"sid": ACCOUNT, "status": "active", "type": "Trial" if self.trial else "Full"}
        )

    async def _create(self, request):
        form = await request.post()
        if self.trial:
            self.creates += 1
            return error(400, 0, TRIAL_REFUSAL)
        if len(form.get("Twiml", "")) > 4000:
            return error(400, 32018, "Twiml is too long")
        return await self.create(
            lambda: TwilioCall(self, form["To"], form["From"], form),
            lambda call: web.json_response(call.resource() | {"status": "queued"}, status=201),
        )

    async def _list(self, request):
        if parent := self.calls.get(request.query.get("ParentCallSid")):
            seen = parent.transferred_to and parent.lists_transfer
            return _page("calls", [{"sid": "CAchild", "status": "in-progress"}] if seen else [])
        wanted = (request.query["To"], request.query["From"])
        calls = [
            call for call in reversed(self.calls.values()) if (call.info.remote, call.info.local) == wanted
        ]
        return _page("calls", [call.resource() for call in calls])

    async def _call(self, request):
        if (call := self.calls.get(request.match_info["sid"])) is None:
            return error(404, 20404)
        form = await request.post()
        if form and call.ended.done():
            return error(400, 21220, "Call is not in-progress")
        if "Twiml" in form:
            await call.stop_script()
            call.follow(call.obey(form["Twiml"]))
        elif form.get("Status") == "completed" or (form and call.status != "in-progress"):
            await call.finish("completed" if call.status == "in-progress" else "canceled", "engine")
        return web.json_response(call.resource())

    async def _change_recording(self, request):
        call = self.calls[request.match_info["sid"]]
        call.recording["status"] = (await request.post())["Status"]
        return web.json_response({"sid": f"RE{call.sid}", "status": call.recording["status"]})

    async def _recordings(self, request):
        call = self.calls[request.query["CallSid"]]
        status = "completed" if self.recordings_ready and call.ended.done() else "processing"
        return _page(
            "recordings", [{"sid": f"RE{call.sid}", "status": status, "channels": 2}] * bool(call.recording)
        )

    async def _recording(self, request):
        if request.method == "DELETE":
            self.calls[request.match_info["sid"]].recording = None
            return web.Response(status=204)
        assert request.query["RequestedChannels"] == "2"
        return web.Response(body=wav_bytes())


def _page(name, items):
    return web.json_response({name: items, "page": 0, "page_size": 50, "next_page_uri": None, "uri": ""})


class TwilioCall(Call):
    """On relay and gather, `hear` gives each of the agent's turns once it has been spoken."""

    def __init__(self, carrier, remote, local, request=None):
        super().__init__(carrier, f"CA{secrets.token_hex(16)}", remote, local, request)
        self.created_at = datetime.now(UTC)
        self.recording = None
        self.repeats_requests = self.lists_transfer = False
        self.person_keys, self.whispered = "", []
        self.spoken = []
        self.unspoken = ""
        """What Twilio has been sent to say, and has not finished."""
        self._stream_sid = f"MZ{secrets.token_hex(16)}"
        self._sequence = self._chunks = 0
        self._turns = asyncio.Queue()
        self._input = asyncio.Queue()
        self._speaking = None
        self.ended.add_done_callback(lambda _: self._turns.put_nowait(None))

    def resource(self):
        queue_time = str(self.carrier.queue_ms or 0)
        return {
            "sid": self.sid,
            "status": self.status,
            "queue_time": queue_time,
            "date_created": format_datetime(self.created_at),
        }

    def fields(self):
        ends = (self.info.local, self.info.remote) if self.request else (self.info.remote, self.info.local)
        return {
            "AccountSid": ACCOUNT,
            "CallSid": self.sid,
            "From": ends[0],
            "To": ends[1],
            "CallStatus": self.status,
            "CallerName": "",
        }

    async def ring(self):
        if self.carrier.queue_ms is None:
            await self.report("initiated")
            await super().ring()

    async def call_back(self, status, **more):
        if self.request and EVENTS.get(status, "completed") in self.request.getall(
            "StatusCallbackEvent", ["completed"]
        ):
            await self.fetch(self.request["StatusCallback"], CallStatus=status, **more)

    async def answered(self):
        url = self.request.get("Url")
        await self.obey(await self.fetch(url) if url else self.request["Twiml"])

    async def hear(self):
        """None once the call is over."""
        return await self._turns.get()

    async def say(self, text):
        if self.socket:
            self.post(
                {"type": "prompt", "voicePrompt": text[: len(text) // 2], "lang": "en-US", "last": False}
            )
            self.post({"type": "prompt", "voicePrompt": text, "lang": "en-US", "last": True})
        else:
            self._input.put_nowait({"SpeechResult": text, "Confidence": "0.91"} if text else {})

    async def press(self, keys):
        if not self.socket:
            self._input.put_nowait({"Digits": keys})
        for key in keys if self.socket else "":
            if self.streaming:
                self._event("dtmf", dtmf={"track": "inbound_track", "digit": key})
            else:
                self.post({"type": "dtmf", "digit": key})

    def interrupt(self, words):
        """Cut the relay's voice off after so many words."""
        self._speaking.cancel()
        heard, self.unspoken = " ".join(self.unspoken.split()[:words]), ""
        self.post({"type": "interrupt", "utteranceUntilInterrupt": heard, "durationUntilInterruptMs": 400})

    async def do_start(self, verb):
        assert self.recording is None
        self.recording = verb.find("Recording").attrib

    async def do_redirect(self, verb):
        return await self.fetch(verb.text)

    async def do_say(self, verb):
        assert len(verb.text) <= 4096
        assert not len(verb)
        self.spoken.append(verb.text)
        self.unspoken += f"{verb.text} "

    async def do_gather(self, verb):
        self._turns.put_nowait(self.unspoken.strip())
        self.unspoken = ""
        given = await self._input.get()
        if not given and verb.get("actionOnEmptyResult") != "true":
            return None
        if self.repeats_requests:
            await self.fetch(verb.get("action"), **given)
        return await self.fetch(verb.get("action"), **given)

    async def do_dial(self, verb):
        if not self.transfer_answers:
            return await self.fetch(verb.get("action"), DialCallStatus="busy")
        if verb[0].get("url"):
            if not await self._screen(verb[0].get("url")):
                return await self.fetch(verb.get("action"), DialCallStatus="completed", DialBridged="false")
            self.transferred_to = verb[0].text
            return await asyncio.Future()
        self.transferred_to = verb[0].text
        if self.reports_transfer:
            await self.fetch(verb[0].get("statusCallback"), CallSid="CAchild", ParentCallSid=self.sid)
        return await asyncio.Future()

    async def _screen(self, url):
        """Run a page for the person alone, and say whether it ran out, which joins the calls.

        As in twilio.com/docs/glossary/call-whisper. The person hangs up if `person_keys` is None.
        """
        page = ElementTree.fromstring(await self.fetch(url, CallSid="CAchild", ParentCallSid=self.sid))
        for verb in page:
            assert verb.tag in ("Gather", "Hangup")
            self.whispered += [say.text for say in verb.iter("Say")]
            if verb.tag == "Hangup" or self.person_keys is None:
                return False
            if self.person_keys:
                assert verb.get("numDigits") == "1" and self.person_keys[0] not in verb.get(
                    "finishOnKey", "#"
                )
                for _ in range(1 + self.repeats_requests):
                    onward = await self.fetch(
                        verb.get("action"), CallSid="CAchild", Digits=self.person_keys[0]
                    )
                return not len(ElementTree.fromstring(onward))
        return True

    async def do_connect(self, verb):
        url = verb[0].get("url")
        assert "?" not in url
        given = {one.get("name"): one.get("value") for one in verb[0].iter("Parameter")}
        ids = {"accountSid": ACCOUNT, "callSid": self.sid}
        if verb[0].tag == "Stream":
            audio = {"encoding": "audio/x-mulaw", "sampleRate": 8000, "channels": 1}
            start = ids | {
                "streamSid": self._stream_sid,
                "tracks": ["inbound"],
                "customParameters": given,
                "mediaFormat": audio,
            }
            opening = [
                {"event": "connected", "protocol": "Call", "version": "1.0.0"},
                self._message("start", start=start),
            ]
            await self.stream(url, self.carrier.sign(url), opening, self._message("stop", stop=ids))
        else:
            setup = {"type": "setup", "sessionId": "VX1", "customParameters": given} | ids
            try:
                await self.converse(url, self.carrier.sign(url), [setup], self._on_relay_message)
            finally:
                if self._speaking:
                    self._speaking.cancel()
        return await self.fetch(verb.get("action"), SessionStatus="ended") if verb.get("action") else None

    def _on_relay_message(self, message):
        if message["type"] == "text":
            self.unspoken += message["token"]
            if message["last"]:
                self._speaking = self.carrier.spawn(self._speak())
        return message["type"] == "end"

    async def _speak(self):
        await asyncio.sleep(len(self.unspoken) / self.carrier.characters_per_second)
        turn, self.unspoken = self.unspoken.strip(), ""
        self.spoken.append(turn)
        self._turns.put_nowait(turn)

    def on_stream_message(self, message):
        assert message["streamSid"] == self._stream_sid
        if message["event"] == "media":
            self.wire.add_audio(self.decode(message["media"]["payload"]))
        elif message["event"] == "mark":
            self.wire.add(message["mark"]["name"])
        else:
            assert message["event"] == "clear"
            for name in self.wire.drop():
                self.send_mark(name)

    def send_audio(self, samples):
        self._chunks += 1
        media = {"track": "inbound", "chunk": str(self._chunks), "timestamp": str(self._chunks * 20)}
        self._event("media", media=media | {"payload": self.encode(samples)})

    def send_mark(self, name):
        self._event("mark", mark={"name": name})

    def _event(self, event, **fields):
        self.post(self._message(event, **fields))

    def _message(self, event, **fields):
        self._sequence += 1
        return {
            "event": event,
            "sequenceNumber": str(self._sequence),
            **fields,
            "streamSid": self._stream_sid,
        }
