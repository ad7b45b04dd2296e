"""Pipecat services that have no preset, and users' own, run from settings alone."""

import asyncio
import inspect
import io
import tomllib

import numpy as np
import pytest
import soundfile
from pipecat.frames.frames import TranscriptionFrame, TTSAudioRawFrame
from pipecat.services.stt_service import SegmentedSTTService, STTService
from pipecat.services.tts_service import TTSService
from pipecat.services.websocket_service import WebsocketService

from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.service_loader import load_service
from haanji.pipeline.speech.doctor import check_keys
from haanji.pipeline.speech.settings import SpeechSettings
from haanji.pipeline.speech.vendors import cartesia, elevenlabs, openai, sarvam
from haanji.settings import make_settings, secrets_in
from tests.doubles.speech_wire import KEY
from tests.pipeline.speech.rig import calling, pitch_hz, sound, waited
from tests.pipeline.speech.test_vendor_voices import WORD, speaker
from tests.support import until

STOCK_STT = {
    "soniox": ("pipecat.services.soniox.stt:SonioxSTTService", "url", "/transcribe-websocket"),
    "deepgram": ("pipecat.services.deepgram.stt:DeepgramSTTService", "base_url", ""),
    "openai": ("pipecat.services.openai.stt:OpenAIRealtimeSTTService", "base_url", "/v1/realtime"),
}


def stock_stt(double, vendor):
    path, argument, route = STOCK_STT[vendor]
    return {"stt": path, "stt_args": {"api_key": KEY, argument: double.url.replace("http", "ws") + route}}


def aura(double, http=False):
    url = double.url if http else double.url.replace("http", "ws")
    path = f"pipecat.services.deepgram.tts:Deepgram{'Http' if http else ''}TTSService"
    return {"tts": path, "tts_args": {"api_key": KEY, "base_url": url}}


def own(**services):
    return {kind: f"{__name__}:{service.__name__}" for kind, service in services.items()}


class EndpointingSTT(STTService):
    """It ignores the VAD, finds the end of speech by itself, and never marks a transcript as finalized."""

    def __init__(self, region, **options):
        super().__init__(**options)
        self.region, self.loud_s, self.quiet_s = region, 0, 0

    async def run_stt(self, audio):
        seconds = len(audio) / 2 / self.sample_rate
        if np.frombuffer(audio, np.int16).max() > 1000:
            self.loud_s, self.quiet_s = self.loud_s + seconds, 0
        else:
            self.quiet_s += seconds
        if self.loud_s and self.quiet_s > 0.4:
            self.loud_s = 0
            yield TranscriptionFrame(f"{self.region} {self.settings.language}", "", "")


class PitchSTT(SegmentedSTTService):
    made = 0

    def __init__(self):
        super().__init__()
        PitchSTT.made += 1

    async def run_stt(self, audio):
        samples, rate = soundfile.read(io.BytesIO(audio), dtype="int16")
        if samples.any():
            yield TranscriptionFrame(f"{pitch_hz(samples[:: rate // 8000]):.0f} at {rate}", "", "")


class ToneTTS(TTSService):
    """It has a sample rate of its own, and pushes no start or stop frames."""

    async def run_tts(self, text, context_id):
        if "fail" in text:
            raise ConnectionError("no route with token s3cret-value")
        for _ in text.split():
            tone = 8000 * np.sin(2 * np.pi * 700 * np.arange(6615) / 22050)
            yield TTSAudioRawFrame(tone.astype(np.int16).tobytes(), 22050, 1)


@pytest.mark.parametrize("vendor", STOCK_STT)
async def test_a_stock_recogniser_hears_whole_turns(double, start, vendor):
    speech = np.pad(sound(), (0, 2400))  # A commit comes after a pause.
    double.transcripts.extend(["Yes please", "but not today", "No"])
    async with calling(await start(recognition=["mine", "sarvam"], mine=stock_stt(double, vendor))) as call:
        assert (await call.hear(speech)).text == "Yes please"
        await call.feed(speech)
        assert (await call.flush()).text == "Yes please but not today"
        assert (await call.hear(speech)).text == "No"
    assert not call.failovers
    await until(lambda: not double.sockets)


@pytest.mark.parametrize("fault", ["refuse", "error", "drop", *waited("stall", "mute")])
async def test_a_stock_recogniser_fails_over_to_a_preset(double, start, fault):
    double.fail("soniox", "recognition", fault)
    double.script = ["Yes but not now"]
    deadline_s = 4 if fault in ("stall", "mute") else 30
    engine = await start(
        recognition=["mine", "sarvam"], mine=stock_stt(double, "soniox"), deadline_s=deadline_s
    )
    async with calling(engine) as call:
        assert (await call.hear(sound())).text == "Yes but not now"
    assert call.failovers == [("mine", "sarvam")]


@pytest.mark.slow
@pytest.mark.parametrize("chain", [["mine"], ["mine", "sarvam"]])
async def test_a_noise_that_a_stock_recogniser_says_nothing_of_is_no_failure(double, start, chain):
    async with calling(
        await start(recognition=chain, mine=stock_stt(double, "soniox"), deadline_s=3)
    ) as call:
        await until(lambda: any(vendor == "soniox" for vendor, *_ in double.sessions))
        assert (await call.hear(np.zeros(4000, np.int16))).text == ""
        assert not call.failovers
        assert (await call.hear(sound())).text == "Yes."


@pytest.mark.parametrize("http", [False, True])
async def test_a_stock_voice_speaks_is_cached_and_fails_over_to_a_preset(double, start, http):
    engine = await start(voice=["mine", "sarvam"], mine=aura(double, http), speakers={"mine": "aura-2-x"})
    async with calling(engine) as call:
        for text in ("one two", "three four"):
            samples = (await call.say(text)).samples
            assert speaker(samples) == "deepgram" and len(samples) == pytest.approx(2 * WORD, abs=16)
        assert call.start_saying("one two").finished.is_set()
        double.fail("deepgram", "voice", "refuse" if http else "drop")
        assert speaker((await call.say("five six seven")).samples[-3 * WORD :]) == "sarvam"
    assert call.failovers == [("mine", "sarvam")]
    assert http or any(settings.get("model") == "aura-2-x" for *_, settings in double.sessions)


async def test_a_stock_voices_word_times_count_from_each_phrase(double, start):
    arguments = {"api_key": KEY, "url": double.url.replace("http", "ws") + "/tts/websocket"}
    mine = {"tts": "pipecat.services.cartesia.tts:CartesiaTTSService", "tts_args": arguments}
    async with calling(await start(voice="mine", mine=mine, speakers={"mine": "abc"})) as call:
        for text in ("one two three", "four five six"):
            assert (await call.say(text)).marks == [0, 300, 600]


async def test_a_service_that_endpoints_by_itself_gets_the_silence_that_it_needs(start):
    mine = own(stt=EndpointingSTT) | {"stt_args": {"region": "in"}, "languages": ["hi"]}
    async with calling(await start(recognition="mine", mine=mine), "hi-IN") as call:
        assert [(await call.hear(sound())).text for _ in range(2)] == ["in hi"] * 2


async def test_a_local_segmented_service_is_loaded_once_at_start_and_shared(start, monkeypatch):
    monkeypatch.setattr(PitchSTT, "made", 0)
    engine = await start(recognition="mine", mine=own(stt=PitchSTT) | {"local": True})
    assert PitchSTT.made == 1
    async with calling(engine) as one, calling(engine) as two:
        heard = await asyncio.gather(one.hear(sound()), two.hear(np.zeros(4000, np.int16)))
    assert [each.text for each in heard] == ["424 at 16000", ""] and PitchSTT.made == 1


async def test_a_local_service_is_not_run_on_a_pause_that_the_caller_talks_through(start):
    async with calling(await start(recognition="mine", mine=own(stt=PitchSTT) | {"local": True})) as call:
        await call.hear(np.zeros(800, np.int16))
        await call.feed(sound())
        peek = asyncio.create_task(call.flush(peek=True, paused=True))
        await asyncio.sleep(0)
        await call.feed(sound())
        assert ((await peek).text, peek.result().final) == ("", False)
        assert (await call.flush(peek=True, paused=True)).final


@pytest.mark.parametrize("local", [False, True])
async def test_a_users_voice_speaks_at_any_rate_and_its_secrets_stay_out_of_the_record(start, local):
    mine = own(tts=ToneTTS) | {"tts_args": {"token": "s3cret-value"}, "local": local}
    async with calling(await start(voice=["mine", "sarvam"], mine=mine)) as call:
        samples = (await call.say("one two three")).samples
        assert speaker(samples) == "compatible" and len(samples) == pytest.approx(3 * WORD, abs=16)
        assert speaker((await call.say("fail")).samples) == "sarvam"
    assert [event["reason"] for event in call.log.events] == ["no route with token ***"]


async def test_a_voice_can_be_given_english_words_apart(start, monkeypatch):
    async def run_tts(self, text, context_id):
        asked.append((self.settings.language, text))
        yield TTSAudioRawFrame(sound().tobytes(), 8000, 1)

    asked = []
    monkeypatch.setattr(ToneTTS, "run_tts", run_tts)
    mine = own(tts=ToneTTS) | {"languages": ["hi"], "english_apart": True}
    async with calling(await start(voice="mine", mine=mine), "hi-IN") as call:
        await call.say("आपने Men's T-shirt मँगाई है।")
    assert asked == [("hi", "आपने"), ("en", "Men's T-shirt"), ("hi", "मँगाई है।")]


async def test_the_doctor_tries_a_users_services(double):
    mine = stock_stt(double, "soniox") | own(tts=ToneTTS) | {"tts_args": {"settings": {"pitch": 2}}}
    heard, spoken = await check_keys(SpeechSettings(recognition="mine", voice="mine", mine=mine), {})
    assert heard.ok and 'heard "Yes."' in heard.detail
    assert not spoken.ok and "ToneTTS has no setting 'pitch'" in spoken.detail


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("pipecat.services.azure.stt:AzureSTTService", r'pip install "pipecat-ai\[azure\]"'),
        ("no_such_package.stt:Mine", "put its folder on PYTHONPATH"),
        ("pipecat.services.soniox.stt:Soniox", "has no Soniox"),
        (f"{__name__}:ToneTTS", "not a Pipecat STTService"),
    ],
)
def test_a_bad_import_path_is_explained(path, message):
    with pytest.raises(HaanjiError, match=rf"speech\.mine\.stt: .*{message}"):
        load_service(path, STTService, "speech.mine.stt")


@pytest.mark.parametrize(
    ("mine", "message"),
    [
        ({"stt": "nowhere:X"}, "cannot import nowhere"),
        (own(stt=EndpointingSTT), "mine cannot start.*'region'"),
    ],
)
async def test_a_bad_import_path_or_argument_stops_the_start(start, mine, message):
    with pytest.raises(HaanjiError, match=message):
        await start(recognition="mine", mine=mine)


def test_a_settings_file_names_its_own_tables_and_still_catches_typos(tmp_path):
    def read(text):
        return make_settings(tomllib.loads(text), tmp_path)

    settings = read('[speech.mine]\nstt = "a.b:C"\nstt_args = {api_key = "very-secret"}')
    assert settings.speech.custom["mine"].stt == "a.b:C" and "very-secret" in secrets_in(settings)
    for text, hint in [
        ('[speech.sarvm]\nurl = "http://a"', "speech.sarvam"),
        ('[speech.mine]\nstt = "a:B"\nstt_arg = {}', "speech.mine.stt_args"),
        ('[speech]\nvoice = ["sarvm"]', "sarvam"),
    ]:
        with pytest.raises(HaanjiError, match=f"did you mean {hint}"):
            read(text)


@pytest.mark.parametrize(
    "preset",
    [
        sarvam.SarvamSTT,
        sarvam.SarvamTTS,
        openai.OpenAISTT,
        elevenlabs.ElevenLabsSTT,
        elevenlabs.ElevenLabsTTS,
        cartesia.CartesiaTTS,
    ],
)
def test_pipecat_still_opens_its_sockets_through_the_one_method_that_presets_override(preset):
    assert list(inspect.signature(WebsocketService._websocket_connect).parameters) == [
        "self",
        "uri",
        "kwargs",
    ]
    assert "self._websocket_connect(" in inspect.getsource(preset._connect_websocket)
    ours = [vars(each) for each in preset.__mro__ if each.__module__.startswith("haanji")]
    private = {name for names in ours for name in names if name[0] == "_" and name[-1] != "_"}
    assert {name for name in private if hasattr(preset.__bases__[-1], name)} == {
        "_websocket_connect",
        "_abc_impl",
    }
