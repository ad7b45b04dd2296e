import asyncio

import numpy as np
import pytest

from haanji.pipeline.speech import services
from haanji.pipeline.speech.contract import SttFailedFrame
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import SpeechChoice
from tests.pipeline.speech.rig import calling, sound, waited
from tests.support import until

STREAMING = ["sarvam", "openai", "deepgram", "elevenlabs"]
ALL = [*STREAMING, "compatible"]


def other_than(vendor):
    return "openai" if vendor == "sarvam" else "sarvam"


def sessions(double, vendor):
    return [settings for *key, settings in double.sessions if key == [vendor, "recognition"]]


@pytest.mark.parametrize("vendor", STREAMING)
async def test_each_flush_gets_all_the_words_of_its_utterance(double, start, vendor):
    double.transcripts.extend(["Yes please", "but not today", "No"])
    async with calling(await start(recognition=vendor)) as call:
        await until(lambda: sessions(double, vendor))  # Connected before anyone speaks.
        assert (await call.hear(sound())).text == "Yes please"
        assert (await call.flush()).text == "Yes please"
        await call.feed(sound())
        assert (await call.flush()).text == "Yes please but not today"
        assert (await call.hear(np.zeros(4000, np.int16))).text == ""
        heard = await call.hear(sound(60))  # Less than some vendors will commit.
        assert (heard.flush_id, heard.text) == (5, "No")
        assert len(sessions(double, vendor)) == 1 and not call.failovers
    await until(lambda: not double.sockets)


@pytest.mark.parametrize("vendor", STREAMING)
async def test_a_peek_gives_the_partial_and_commits_nothing(double, start, vendor):
    double.transcripts.append("Stop that now")
    async with calling(await start(recognition=vendor)) as call:
        await call.begin()
        await call.feed(sound())

        async def peeked():
            return (await call.flush(peek=True)).text

        assert await until(peeked) == "Stop"
        assert not (await call.flush(peek=True, paused=True)).final
        assert not double.heard
        assert (await call.flush()).text == "Stop that now"


@pytest.mark.parametrize("vendor", STREAMING)
async def test_partials_come_unasked_with_all_the_words_so_far(double, start, vendor):
    double.transcripts.extend(["Cancel.", "nothing at all"])
    async with calling(await start(recognition=vendor)) as call:
        await call.hear(sound())
        await call.feed(sound(240))
        await until(lambda: "Cancel nothing" in call.partials)


async def test_a_pause_has_a_whole_recording_recognised_once(double, start):
    async with calling(await start(recognition="compatible")) as call:
        await call.begin()
        await call.feed(sound())
        assert not (await call.flush(peek=True)).final and not double.heard
        for heard in (await call.flush(peek=True, paused=True), await call.flush()):
            assert (heard.text, heard.final) == ("Yes.", True)
    assert len(double.heard) == 1


@pytest.mark.parametrize("vendor", ["sarvam", "compatible"])
async def test_descriptions_of_sounds_are_not_words(double, start, vendor):
    heard = {
        "[BLANK_AUDIO]": "",
        "(background noise).": "",
        "*coughs* <unk> ♪": "",
        "(खाँसी) हाँ जी [music]": "हाँ जी",
        "(080) 4000 5*3*2": "(080) 4000 5*3*2",
    }
    double.transcripts.extend(heard)
    async with calling(await start(recognition=vendor)) as call:
        assert [(await call.hear(sound())).text for _ in heard] == list(heard.values())


async def test_deepgram_need_not_say_that_it_answers_a_finalize(double, start):
    double.fail("deepgram", "recognition", "unmarked")
    double.script = ["Yes but not now"]
    async with calling(await start(recognition=["deepgram", "sarvam"])) as call:
        assert (await call.hear(sound())).text == "Yes but not now"
        assert (await call.hear(np.zeros(4000, np.int16))).text == ""
    assert not call.failovers


async def test_an_error_that_sarvam_survives_keeps_the_connection(double, start):
    double.fail("sarvam", "recognition", "warn")
    async with calling(await start()) as call:
        assert (await call.hear(sound())).text == "Yes."
    assert len(sessions(double, "sarvam")) == 1 and not call.failovers


@pytest.mark.slow
async def test_a_final_with_no_partial_is_waited_for_past_the_deadline(double):
    double.final_s, double.partials = 1.5, False
    settings = double.settings(recognition="sarvam", voice="sarvam", deadline_s=1)
    async with SpeechEngine(settings, double.keys) as engine, calling(engine) as call:
        await until(lambda: sessions(double, "sarvam"))
        assert (await call.hear(sound())).text == "Yes."


@pytest.mark.slow
async def test_a_sentence_that_gets_no_transcript_is_a_failure_and_a_lost_tail_casts_doubt(double, start):
    async with calling(await start(deadline_s=3)) as call:
        await until(lambda: sessions(double, "sarvam"))
        await call.hear(sound())
        double.fail("sarvam", "recognition", "mute")
        await call.feed(sound())
        heard = await call.flush()
        assert (heard.text, heard.confidence) == ("Yes.", 0)
        assert isinstance(await call.hear(sound(2500)), SttFailedFrame)


@pytest.mark.slow
async def test_a_provider_that_never_transcribes_is_not_taken_for_noise_for_ever(double, start, monkeypatch):
    monkeypatch.setattr(services, "_PROBE_S", 0.3)
    double.fail("sarvam", "recognition", "mute")
    async with calling(await start(deadline_s=0.5)) as call:

        async def failed():
            return isinstance(await call.hear(sound()), SttFailedFrame)

        await until(failed)


async def test_speech_that_was_never_flushed_stays_out_of_the_next_utterance(double, start):
    double.transcripts.extend(["Yes", "No"])
    async with calling(await start()) as call:
        await call.begin()
        await call.feed(sound())
        await until(lambda: any(getattr(socket, "chunks", None) for socket in double.sockets))
        assert (await call.hear(sound())).text == "No"


@pytest.mark.parametrize("fault", ["refuse", "error", "drop", *waited("stall", "hang")])
@pytest.mark.parametrize("vendor", ALL)
async def test_the_next_vendor_hears_the_whole_utterance(double, start, vendor, fault):
    """With `drop`, the partial "Yes" has been sent, and must not be the answer."""
    spare = other_than(vendor)
    double.fail(vendor, "recognition", fault)
    double.script = ["Yes but not now"]
    silent = fault in ("stall", "hang")
    engine = await start(recognition=[vendor, spare], deadline_s=2 if silent else 30)
    async with calling(engine) as call:
        assert (await call.hear(sound(1200))).text == "Yes but not now"
        rate = 24000 if spare == "openai" else 8000
        assert (double.heard[-1][0], len(double.heard[-1][1])) == (spare, 1.2 * rate)
        assert (await call.hear(sound())).text == "Yes but not now"
        assert call.failovers == [(vendor, spare)]


async def test_words_from_before_a_failure_are_replayed_too(double, start):
    double.transcripts.extend(["five six", "five six zero"])
    async with calling(await start(recognition=["sarvam", "deepgram"])) as call:
        await call.hear(sound(500))
        double.fail("sarvam", "recognition", "drop")
        await call.feed(sound(500))
        assert (await call.flush()).text == "five six zero"
        assert len(double.heard[-1][1]) == 8000


@pytest.mark.parametrize("vendor", ALL)
async def test_a_lone_vendor_is_tried_on_a_new_connection(double, start, vendor):
    double.fail(vendor, "recognition", "drop", times=1)
    async with calling(await start(recognition=vendor)) as call:
        assert (await call.hear(sound())).text == "Yes."


@pytest.mark.parametrize("fault", ["drop", "stall", "refuse"])
async def test_when_all_fail_there_is_no_answer_and_no_other_vendor_gets_audio(double, start, fault):
    for vendor in ("sarvam", "deepgram"):
        double.fail(vendor, "recognition", fault)
    async with calling(await start(recognition=["sarvam", "deepgram"], deadline_s=0.5)) as call:
        failure = await call.hear(sound())
    assert isinstance(failure, SttFailedFrame)
    assert "sarvam: " in failure.detail and "deepgram: " in failure.detail
    assert {vendor for vendor, job, _ in double.sessions if job == "recognition"} <= {"sarvam", "deepgram"}


@pytest.mark.slow
async def test_a_noise_that_gets_no_transcript_is_not_an_outage(double, start):
    double.fail("sarvam", "recognition", "mute", times=2)
    async with calling(await start(deadline_s=3)) as call:
        await until(lambda: sessions(double, "sarvam"))
        assert (await call.hear(sound())).text == ""
        assert (await call.hear(sound())).text == "Yes."


@pytest.mark.slow
async def test_a_socket_that_closes_in_a_quiet_spell_is_reopened(double, start):
    async with calling(await start()) as call:
        await until(lambda: sessions(double, "sarvam"))
        double.drop_all()
        await until(lambda: len(sessions(double, "sarvam")) == 2)
        assert (await call.hear(sound())).text == "Yes."


@pytest.mark.slow
async def test_quiet_sockets_are_kept_alive(double, start):
    engine = await start(voice="elevenlabs")
    async with calling(engine), calling(engine, choice=SpeechChoice(recognition="deepgram")):
        expected = {("sarvam", "recognition"), ("deepgram", "recognition"), ("elevenlabs", "voice")}
        await until(lambda: set(double.keepalives) == expected)


async def test_the_recogniser_follows_the_language(double, start):
    engine = await start(recognition={"hi": "sarvam", "en": "openai"})
    double.transcripts.extend(["English please", "Yes"])
    async with calling(engine, "hi-IN") as call:
        heard = await call.hear(sound())
        assert (heard.lang, heard.confidence) == (None, None)  # The vendor gave neither.
        await call.say("Of course.", "en-IN")
        await until(lambda: sessions(double, "openai"))  # While the agent speaks.
        await call.hear(sound(), lang="en-IN")
    assert [vendor for vendor, _ in double.heard] == ["sarvam", "openai"]
    assert sessions(double, "sarvam")[0]["language_code"] == "hi-IN"
    assert sessions(double, "openai")[0]["language"] == "en"


@pytest.mark.parametrize(
    ("vendor", "lang", "expected"),
    [
        ("sarvam", "hi-IN", {"language_code": "hi-IN", "sample_rate": "8000", "endpointing": "manual"}),
        ("openai", "hi-IN", {"language": "hi", "format": "audio/pcm"}),
        ("deepgram", "hi-IN", {"language": "multi", "sample_rate": "8000", "endpointing": "false"}),
        ("deepgram", "ta-IN", {"language": "multi", "language_hint": ["ta", "en"]}),
        ("deepgram", "en-IN", {"language": "en-IN"}),
        ("elevenlabs", "hi-IN", {"language_code": "hin", "audio_format": "pcm_8000"}),
    ],
)
async def test_sessions_ask_for_the_language(double, start, vendor, lang, expected):
    async with calling(await start(recognition=vendor), lang):
        (settings,) = await until(lambda: sessions(double, vendor))
    assert settings.items() >= expected.items()


async def test_an_own_server_never_gets_the_openai_key(double, start, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-private")
    async with calling(await start(recognition="compatible", voice="compatible")) as call:
        assert (await call.hear(sound())).text == "Yes."
        await call.say("Hello")
    assert [settings["key"] for *_, settings in double.sessions] == ["Bearer none"] * 2


@pytest.mark.parametrize("fault", ["hang", "stall"])
@pytest.mark.parametrize("vendor", ["sarvam", "deepgram", "elevenlabs"])
async def test_a_hang_up_leaves_no_task(double, start, vendor, fault):
    for job in ("recognition", "voice"):
        double.fail(vendor, job, fault)
    engine = await start(recognition=vendor, voice="elevenlabs")
    async with calling(engine) as call:
        call.start_saying("Hello there")
        hearing = asyncio.create_task(call.hear(sound()))
        await until(lambda: double.heard or fault == "hang")
        hearing.cancel()
    await engine.close()

    def ours():
        files = [task.get_coro().cr_code.co_filename for task in asyncio.all_tasks()]
        return [
            file for file in files if "/pipecat/" in file or ("/speech/" in file and "/tests/" not in file)
        ]

    assert not ours()
    await until(lambda: not double.sockets)
