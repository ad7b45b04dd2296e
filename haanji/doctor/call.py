"""Rings a test number from this process, through the same session and speech as a real call."""

import asyncio
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

import numpy as np
import soundfile
from fastapi import FastAPI

from haanji.connections import serving
from haanji.control.phones import parse_phone
from haanji.doctor.diagnosis import CallEvidence
from haanji.doctor.script import LANG, CheckScript
from haanji.media.clock import MediaClock
from haanji.media.recorder import Recorder
from haanji.media.samples import FRAME_S, FRAME_SAMPLES
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.turns.settings import TurnSettings
from haanji.pipeline.voice.session import VoiceSession
from haanji.routes import Routes, open_accounts
from haanji.settings import Settings, load_speech
from haanji.telephony.line import AudioLine
from haanji.telephony.route import Dial, Route, RouteError
from haanji.telephony.sip.endpoint import SipEndpoint
from haanji.web import listen

_PROFILE = "doctor"
_AUDIBLE = 500
"""The smallest peak that counts as sound: 36 dB under full scale."""
TURNS = TurnSettings(max_call_s=90)


def choose_route(settings: Settings, typed_phone: str, name: str | None) -> tuple[str, str]:
    """The number in E.164 and the route's name. Raises unless a test call to it is allowed and possible."""
    phone = parse_phone(typed_phone, settings.dialer.default_country)[0]
    if phone not in settings.dialer.test_numbers:
        raise HaanjiError(f"--call rings only your own phones: add {phone} to dialer.test_numbers")
    table = Routes(settings, lambda line, profile: False).table
    if name and name not in table.entries:
        raise HaanjiError(
            f"no route named {name} can dial; those that can: {', '.join(table.entries) or 'none'}"
        )
    if not (name := name or next(iter(table.routes_for([], phone)), None)):
        raise HaanjiError(
            f"no trunk or carrier serves {phone}: add one with a caller_id, or check its prefixes"
        )
    if table.entries[name].hosted:
        raise HaanjiError(
            f"{name} hears and speaks by itself, so there is no audio to test: use `haanji call`"
        )
    return phone, name


async def place_test_call(settings: Settings, phone: str, name: str) -> CallEvidence:
    """Nothing is stored, and the recording that the audio is measured from is deleted."""
    notes: list[str] = []
    script, log, clock = CheckScript(), MemoryLog(), MediaClock()
    async with AsyncExitStack() as stack:
        opening = _trunk if name in settings.trunks else _carrier
        route = await stack.enter_async_context(opening(settings, name, notes))
        speech = load_speech(settings)
        providers = speech.check(LANG)
        await stack.enter_async_context(speech)
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        recorder, call_speech = Recorder(folder), speech.for_call(LANG, None, log)
        clock.start()
        stack.callback(clock.close)
        loop = asyncio.get_running_loop()
        began = loop.time()
        line = await route.dial(Dial(secrets.token_hex(8), phone, _PROFILE, LANG))
        assert isinstance(line, AudioLine)
        ending = await VoiceSession(line, script, call_speech, clock, log, TURNS, recorder).run()
        took_s = loop.time() - began
        heard_s, sent_s = _sound_s(await recorder.finish(folder / "call.flac"))
        return CallEvidence(
            name, ending, took_s, line.report(), script, log, providers, heard_s, sent_s, notes
        )


@asynccontextmanager
async def _trunk(settings: Settings, name: str, notes: list[str]) -> AsyncIterator[Route]:
    """Beside a running server it takes a spare port, and leaves the server's registration alone."""
    sip, trunk = settings.sip, settings.trunks[name]
    endpoint = SipEndpoint(sip, {name: trunk}, lambda line, profile: False)
    try:
        await endpoint.start()
    except RouteError:
        spare = sip.model_copy(update={"port": 0, "tls_port": 0})
        unregistered = trunk.model_copy(update={"registers": False})
        endpoint = SipEndpoint(spare, {name: unregistered}, lambda line, profile: False)
        await endpoint.start()
        notes.append(
            f"port {sip.port} is taken, probably by `haanji serve`, so this call used port {endpoint.port}. "
            "If your firewall or carrier allows only the usual port, stop the server and try again"
        )
    try:
        await endpoint.wait_ready(name)
        yield endpoint.routes[name]
    finally:
        await endpoint.close()


@asynccontextmanager
async def _carrier(settings: Settings, name: str, notes: list[str]) -> AsyncIterator[Route]:
    if name == "twilio" and (twilio := settings.twilio) and twilio.mode != "stream":
        notes.append(f"this call used Media Streams, as in {twilio.mode} mode no audio reaches Haanji")
        settings = settings.model_copy(update={name: twilio.model_copy(update={"mode": "stream"})})
    account = open_accounts(settings)[name]
    try:
        listener = listen(settings.http)
    except HaanjiError as error:
        raise HaanjiError(
            f"{account.title} sends a call's audio to http.public_url, so the test needs the server's port. "
            f"Stop `haanji serve` and try again, or ring through it with `haanji call` ({error})"
        ) from None
    app = FastAPI(openapi_url=None)
    app.include_router(account.router)
    with listener:
        await account.start()
        async with serving(app, listener, settings.http.trusted_proxies):
            try:
                yield account
            finally:
                await account.close()


def _sound_s(recording: Path | None) -> tuple[float, float]:
    """The seconds of sound that came from the phone, and that went to it."""
    if recording is None:
        return 0, 0
    samples = soundfile.read(recording, dtype="int16")[0]
    frames = samples[: len(samples) - len(samples) % FRAME_SAMPLES].reshape(-1, FRAME_SAMPLES, 2)
    heard, sent = np.count_nonzero(frames.max(axis=1) >= _AUDIBLE, axis=0) * FRAME_S
    return float(heard), float(sent)
