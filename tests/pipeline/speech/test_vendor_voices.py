import asyncio
from dataclasses import replace

import numpy as np
import pytest
from pydantic import SecretStr

from haanji.media.g711 import PCMA, PCMU
from haanji.pipeline.speech import sentence
from haanji.pipeline.speech.doctor import check_keys
from haanji.pipeline.speech.settings import SpeechChoice
from tests.doubles.speech_voices import PITCH_HZ
from tests.pipeline.speech.rig import calling, pitch_hz, say, sound, waited
from tests.support import until

ALL = ["elevenlabs", "sarvam", "cartesia", "compatible"]
WORD = 2400  # samples


def speaker(samples):
    return next(vendor for vendor, hz in PITCH_HZ.items() if abs(pitch_hz(samples) - hz) < hz / 100)


@pytest.mark.parametrize("vendor", ALL)
async def test_phrases_arrive_whole_and_trimmed(double, start, vendor):
    double.silence_ms, double.odd_chunks = 400, True
    async with calling(await start(voice=vendor)) as call:
        for count in range(1, 8):  # More than ElevenLabs' five contexts.
            sink = await call.say("word " * count, recurs=False)
            loud = np.flatnonzero(np.abs(sink.samples) > 1000)
            assert loud[0] < 80 and len(sink.samples) - loud[-1] <= 1200
            assert loud[-1] - loud[0] == pytest.approx(count * WORD, abs=16)
            assert speaker(sink.samples) == vendor
    timed = vendor in ("elevenlabs", "cartesia")
    assert sink.marks == (pytest.approx(list(range(0, 2100, 300)), abs=10) if timed else [])
    assert not call.failovers


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("rate", [8000, 16000, 22050, 24000])
async def test_any_sample_rate_keeps_pitch_and_length(double, start, rate, header):
    double.compatible_rate, double.wav_header, double.odd_chunks = rate, header, True
    server = double.compatible() if header else double.compatible(voice_rate=rate)
    async with calling(await start(voice="compatible", compatible=server)) as call:
        samples = (await call.say("one two three four")).samples
    assert np.abs(np.diff(samples.astype(int))).max() < 5000  # No click between chunks.
    for codec in (PCMA, PCMU):
        heard = codec.decode(codec.encode(samples))
        assert len(heard) == pytest.approx(4 * WORD, rel=0.01)
        assert speaker(heard) == "compatible"


@pytest.mark.parametrize("fault", ["refuse", "error", "drop", *waited("stall", "freeze")])
@pytest.mark.parametrize("vendor", ALL)
async def test_the_next_voice_says_the_whole_phrase(double, start, vendor, fault):
    spare = "cartesia" if vendor == "sarvam" else "sarvam"
    double.fail(vendor, "voice", fault)
    engine = await start(voice=[vendor, spare], deadline_s=2 if fault in ("stall", "freeze") else 30)
    async with calling(engine) as call:
        sink = await call.say("one two three four")
        assert not sink.failures
        assert speaker(sink.samples[-4 * WORD :]) == speaker(sink.samples[-4 * WORD :][:800]) == spare
        assert speaker((await call.say("five")).samples) == spare
        assert call.failovers == [(vendor, spare)]
    double.fail(vendor, "voice", fault, times=0)
    double.drop_all()
    async with calling(engine) as call:  # Half a phrase is never cached, nor another voice's in its place.
        samples = (await call.say("one two three four")).samples
        assert len(samples) == pytest.approx(4 * WORD, abs=16)


@pytest.mark.parametrize("fault", ["error", *waited("stall")])
async def test_the_apology_survives_every_voice(double, start, fault):
    async with calling(await start(voice=["elevenlabs", "sarvam"], deadline_s=2)) as call:
        await call.say("Sorry")
        double.fail("elevenlabs", "voice", "error")
        assert speaker((await call.say("Hello")).samples) == "sarvam"
        double.fail("sarvam", "voice", fault)
        sink = await call.say("Your order")
        assert len(sink.failures) == 1 and not sink.chunks
        apology = call.start_saying("Sorry")
        assert apology.finished.is_set() and speaker(apology.samples) == "elevenlabs"


async def test_the_apology_alone_survives_a_restart(double, start, tmp_path):
    phrases = [say("Hello Asha"), replace(say("Sorry"), vital=True)]
    async with calling(await start(tmp_path)) as call:
        call.speech.prepare(phrases)
        await until(lambda: list(tmp_path.glob("*.pcm")))
    double.fail("sarvam", "voice", "refuse")
    async with calling(await start(tmp_path)) as call:
        call.speech.prepare(phrases)
        assert (await call.say("Hello Asha")).failures
        assert speaker((await call.say("Sorry")).samples) == "sarvam"


async def test_a_dead_voice_is_replaced_while_the_phone_rings(double, start):
    double.fail("elevenlabs", "voice", "refuse")
    async with calling(await start(voice=["elevenlabs", "cartesia"])) as call:
        call.speech.prepare([say("Hello")])
        await until(lambda: call.failovers)
        assert call.start_saying("Hello").finished.is_set()


async def test_calls_share_one_render(double, start):
    double.first_audio_s = 0.1
    engine = await start(voice="elevenlabs")
    async with calling(engine) as one, calling(engine) as two, calling(engine) as three:
        one.speech.prepare([say("Good day")])
        first, second = await asyncio.gather(two.say("Good day"), three.say("Good day"))
        cached = one.start_saying("Good day")
    assert cached.finished.is_set() and cached.marks == first.marks == [0, 300]
    assert np.array_equal(first.samples, second.samples) and np.array_equal(first.samples, cached.samples)
    assert double.spoken == [("elevenlabs", "Good day")]


async def test_the_cache_is_bounded_and_keeps_only_scripted_phrases(double, start):
    double.word_ms = 25_000  # 0.4 MB
    async with calling(await start(cache_mb=1)) as call:
        for text in ("a", "b", "a", "c", "a", "b"):
            await call.say(text)
        for _ in range(2):
            await call.say("model", recurs=False)
    assert [text for _, text in double.spoken] == ["a", "b", "c", "b", "model", "model"]


async def test_hushed_phrases_never_reach_a_sink(double, start):
    double.first_audio_s = 0.2
    async with calling(await start()) as call:
        hushed = [call.start_saying(text, recurs=False) for text in ("one two three", "four")]
        await until(lambda: double.spoken)
        call.speech.hush()
        before = len(hushed[0].chunks)
        assert len((await call.say("five")).samples) == WORD
    assert [len(sink.chunks) for sink in hushed] == [before, 0]
    assert [text for _, text in double.spoken] == ["one two three", "five"]


async def test_punctuation_alone_is_not_sent(double, start):
    async with calling(await start()) as call:
        sink = await call.say("…")
    assert not (sink.failures or sink.chunks or double.spoken)


async def test_a_profile_chooses_its_voice_for_each_language(double, start):
    choice = SpeechChoice(
        voice={"en": "elevenlabs"}, speakers={"elevenlabs": "abc", "sarvam": {"hi": "neha"}}
    )
    async with calling(await start(), "hi-IN", choice) as call:
        assert speaker((await call.say("नमस्ते")).samples) == "sarvam"
        assert speaker((await call.say("Hello", "en-IN")).samples) == "elevenlabs"
    asked = {vendor: settings for vendor, job, settings in double.sessions if job == "voice"}
    assert asked["sarvam"].items() >= {"speaker": "neha", "target_language_code": "hi-IN"}.items()
    assert asked["sarvam"]["speech_sample_rate"] == "8000"
    assert asked["elevenlabs"].items() >= {"voice": "abc", "output_format": "pcm_8000"}.items()


async def test_the_doctor_tries_each_key(double):
    keys = double.keys | {"OPENAI_API_KEY": SecretStr("wrong")}
    double.fail("cartesia", "voice", "error")
    checks = await check_keys(double.settings(), keys)
    failed = {check.provider: check.detail for check in checks if not check.ok}
    assert len(checks) == 7
    assert failed.keys() == {"openai recognition", "cartesia voice"}
    assert "401" in failed["openai recognition"]


async def test_the_doctor_fails_a_recogniser_that_hears_no_word(double):
    double.script = [""]
    heard, spoken = await check_keys(double.settings(recognition="sarvam", voice="sarvam"), double.keys)
    assert spoken.ok and not heard.ok and "recognised no word" in heard.detail


@pytest.fixture
def patient_with_the_model(monkeypatch):
    monkeypatch.setattr(sentence, "_STALLED_S", 60)


@pytest.mark.usefixtures("patient_with_the_model")
@pytest.mark.parametrize("vendor", ["elevenlabs", "cartesia"])
async def test_a_voice_that_takes_continued_text_speaks_before_the_sentence_is_written(double, start, vendor):
    async with calling(await start(voice=vendor)) as call:
        first = call.start_saying("It will come", recurs=False, continues=True)
        await until(lambda: first.chunks)
        rest = [call.start_saying("on Monday,", continues=True), call.start_saying("by noon.")]
        await first.finished.wait()
    assert first.text == "It will come on Monday, by noon." and len(first.samples) == 7 * WORD
    assert first.marks == pytest.approx(list(range(0, 2100, 300)), abs=10)
    assert all(sink.finished.is_set() and not (sink.text or sink.chunks) for sink in rest)
    assert len(double.contexts) == 1


async def test_other_voices_get_continued_text_by_the_clause(double, start):
    async with calling(await start(voice="sarvam")) as call:
        for piece in ("It will come", "on Monday,", "by"):
            last = call.start_saying(piece, recurs=False, continues=True)
        await last.finished.wait()  # The model never ends its sentence.
    assert [text for _, text in double.spoken] == ["It will come on Monday,", "by"]


@pytest.mark.usefixtures("patient_with_the_model")
async def test_the_next_voice_says_all_of_a_continued_sentence(double, start):
    double.fail("cartesia", "voice", "drop")
    async with calling(await start(voice=["cartesia", "sarvam"])) as call:
        first = call.start_saying("It will come", recurs=False, continues=True)
        await until(lambda: double.spoken)
        call.start_saying("on Monday.")
        await first.finished.wait()
    assert double.spoken[-1] == ("sarvam", "It will come on Monday.") and not first.failures


async def test_a_read_back_is_not_rendered_until_the_call_is_answered(double, start):
    greeting, read_back = say("Good day. " * 13), say("You ordered sunglasses.")
    async with calling(await start()) as call:
        call.speech.prepare([greeting, read_back, replace(say("Sorry"), vital=True)])
        await until(lambda: ("sarvam", "Sorry") in double.spoken)
        assert len(double.spoken) == 2
        await call.say(greeting.text)
        await until(lambda: ("sarvam", read_back.text) in double.spoken)


@pytest.mark.parametrize("job", ["recognition", "voice"])
async def test_a_fault_is_known_once_every_provider_has_failed_and_clears_by_itself(double, start, job):
    engine = await start(**{job: ["sarvam", "elevenlabs"]})

    async def try_a_call():
        async with calling(engine) as call:
            await (call.say("Hello", recurs=False) if job == "voice" else call.hear(sound()))

    double.fail("sarvam", job, "refuse")
    await try_a_call()
    assert engine.fault("en-IN") is None
    double.fail("elevenlabs", job, "refuse")
    double.drop_all()
    await try_a_call()
    assert f"no {job} works (sarvam: " in engine.fault("en-IN")
    double.fail("elevenlabs", job, "refuse", times=0)
    await until(lambda: engine.fault("en-IN") is None)


async def test_the_doctor_names_a_missing_key(double):
    (check,) = await check_keys(double.settings(voice="cartesia"), {})
    assert not check.ok and "CARTESIA_API_KEY" in check.detail
