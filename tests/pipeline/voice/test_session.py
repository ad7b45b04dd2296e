import asyncio
import weakref

import numpy as np
import pytest
import soundfile

from haanji.media import cycles
from haanji.media.memory import MemoryWire
from haanji.media.recorder import Recorder
from haanji.media.samples import SAMPLES_PER_MS
from haanji.media.tones import key_tone
from haanji.pipeline.dialogue.contract import Hangup, Heard, PressKeys, StopRecording, Transfer
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.record import MemoryLog
from haanji.pipeline.secrets import Secrets
from haanji.pipeline.transcript import Transcript
from haanji.pipeline.turns.decisions import CallerTurn
from haanji.telephony.events import Answered, Digit, EndReason, Hold, Words
from tests.pipeline.voice.stage import (
    GREETING,
    READ_BACK,
    WHOLE_READ_BACK,
    Call,
    Script,
    greeted,
    reading_back,
    say,
)
from tests.support import no_collector, until

SECRET = ["Your PIN?", Expectation("digits", 4, secret=True)]


async def test_silence_gets_a_nudge_timed_from_the_end_of_playout_and_then_a_goodbye():
    async with greeted(wire=MemoryWire(buffer_ms=1000)) as call:
        assert 200 + await call.gap_ms(8000) == pytest.approx(6000 + 1000, abs=60)
        assert await call.until(lambda: call.over, 15_000)
    assert call.ending.reason is EndReason.SILENCE
    assert call.said("agent")[-1] == "Goodbye."


@pytest.mark.parametrize(("sound_ms", "nudge_ms"), [(300, 2300), (40, 6000)])
async def test_a_word_that_the_vad_misses_brings_the_nudge_forward_and_a_click_does_not(sound_ms, nudge_ms):
    async with greeted() as call:
        await call.wait(800)
        call.wire.feed(np.random.default_rng(1).normal(0, 150, sound_ms * SAMPLES_PER_MS).astype(np.int16))
        assert 1000 + await call.gap_ms(8000) == pytest.approx(nudge_ms, abs=60)
    assert call.ears.utterances == 0


async def test_music_that_never_pauses_does_not_put_off_the_nudge():
    async with greeted() as call:
        call.begin_saying("_", word_ms=30_000)
        assert await call.gap_ms(30_000) <= 6400


async def test_a_key_cannot_answer_a_question_that_was_stopped_before_it_was_asked():
    async with reading_back() as call:
        await call.say("wait " + "and " * 20)
        call.line.emit(Digit("1"))
        await call.wait(2000)
    assert [(heard.keypad, heard.early) for heard in call.dialogue.heard] == [(False, True)]


async def test_a_late_answer_that_runs_into_the_nudge_counts():
    async with greeted() as call:
        await call.gap_ms(7000)
        await call.answer("yes")
    assert call.dialogue.heard == [Heard("yes")]


@pytest.mark.parametrize("buffer_ms", [0, 1000])
async def test_the_whole_farewell_is_heard_before_the_hang_up(buffer_ms):
    async with greeted(["word " * 14, Hangup()], wire=MemoryWire(buffer_ms=buffer_ms)) as call:
        await call.say("yes")
        since = len(call.wire.heard())
        assert await call.until(lambda: call.over, 10_000)
    sound = np.flatnonzero(call.wire.heard()[since:])
    assert (sound[-1] - sound[0]) / SAMPLES_PER_MS == pytest.approx(14 * 300, abs=1)
    assert 360 <= (len(call.wire.heard()) - since - sound[-1]) / SAMPLES_PER_MS <= 500
    assert call.ending.reason is EndReason.COMPLETED


async def test_the_longest_call_ends_with_a_word_that_cannot_be_interrupted():
    async with greeted(["word " * 100], max_call_s=10) as call:
        await call.answer("yes")
        await call.wait(10_100 - call.now_ms)
        await call.say("no wait")
        assert await call.until(lambda: call.over, 3000)
    assert (call.ending.reason, call.said("agent")[-1]) == (EndReason.TIME_LIMIT, "We are out of time.")


@pytest.mark.parametrize("broken", ["ears", "voice", "dialogue"])
async def test_a_failure_is_met_with_the_stored_apology(broken):
    async with greeted([ValueError("bug")] if broken == "dialogue" else READ_BACK) as call:
        call.ears.state = "failed" if broken == "ears" else "working"
        call.speech.state = "failed"
        await call.say("yes")
        assert await call.gap_ms() <= 300
        assert await call.until(lambda: call.over, 3000)
    assert call.said("agent") == [GREETING, "Sorry, goodbye."]
    assert call.ending.reason is (EndReason.FAILED if broken == "dialogue" else EndReason.PROVIDER_FAILED)


async def test_a_reply_that_never_gives_audio_leaves_no_words_and_ends_the_call():
    async with greeted(READ_BACK) as call:
        call.speech.state = "stuck"
        await call.say("yes")
        assert await call.until(lambda: call.over, 25_000)
    assert call.said("agent") == [GREETING, "Sorry, goodbye."]
    assert call.dialogue.history[1] == ("", True)


async def test_audio_that_arrives_after_an_interruption_never_plays():
    async with greeted(READ_BACK, []) as call:
        call.speech.state = "stuck"
        await call.say("yes")
        await call.wait(500)
        await call.say("no stop")
        await call.wait(500)
        call.speech.stuck[0].append(np.full(8000, 5000, np.int16))
        assert await call.gap_ms(1000) == 1000


@pytest.mark.parametrize("how", ["caller", "operator", "cancel"])
@pytest.mark.parametrize("state", ["starting", "ringing", "speaking", "writing", "voice stuck", "ears stuck"])
async def test_a_call_ended_in_any_state_leaves_nothing_behind(how, state, monkeypatch):
    monkeypatch.setattr("haanji.pipeline.voice.session.LAST_WORDS_TIMEOUT_S", 0.01)
    call = Call(Script([[asyncio.Event()] if state == "writing" else ["Goodbye then.", Hangup()]]))
    running = asyncio.create_task(call.session.run())
    call._running, call.waits_for_work = running, False
    await asyncio.sleep(0)
    if state != "starting":
        await call.wait(400)
    if state not in ("starting", "ringing"):
        call.line.emit(Answered())
        await call.hear_out()
        call.speech.state = "stuck" if state == "voice stuck" else "working"
        call.ears.state = "stalled" if state == "ears stuck" else "working"
        await call.say("yes")
        await call.wait(400)
    if how == "caller":
        await call.line.hangup()
    elif how == "operator":
        call.session.stop(EndReason.OPERATOR_HANGUP)
    else:
        running.cancel()
    await asyncio.wait([running])
    assert running.cancelled() == (how == "cancel")
    assert call.line.ended.done() and call.speech.closed and call.dialogue.unresolved is not None
    assert call._clock.calls == 0


async def test_a_finished_call_is_freed_without_the_cycle_collector(monkeypatch):
    monkeypatch.setattr(cycles, "_GRACE_S", 0)
    with no_collector():
        async with greeted(READ_BACK) as call:
            await call.answer("yes")
        parts = [weakref.ref(part) for part in (call.session, call.ears, call.session._pipeline._runner)]
        del call
        await until(lambda: not any(part() for part in parts))


@pytest.mark.parametrize("forms", [["event"], ["tone"], ["event", "tone"]])
async def test_a_key_is_one_answer_whether_it_comes_as_an_event_a_tone_or_both(forms):
    async with greeted([]) as call:
        if "event" in forms:
            call.line.emit(Digit("2"))
        if "tone" in forms:
            call.wire.feed(key_tone("2", 200))
        await call.wait(1500)
    assert call.dialogue.heard == [Heard("2", keypad=True)]


@pytest.mark.parametrize(
    ("keys", "entry", "wait_ms"), [("1123", "1123", 0), ("11#", "11", 0), ("11", "11", 2500)]
)
async def test_keyed_digits_end_at_their_length_a_hash_or_a_pause(keys, entry, wait_ms):
    async with greeted(["Your code?", Expectation("digits", 4)]) as call:
        await call.answer("yes")
        for key in keys:
            await call.wait(400)
            call.line.emit(Digit(key))
        assert await call.gap_ms() == pytest.approx(wait_ms, abs=60)
    assert call.dialogue.heard[1:] == [Heard(entry, keypad=True)]


async def test_a_secret_is_in_neither_the_transcript_nor_the_events_nor_the_recording(tmp_path):
    recorder = Recorder(tmp_path)
    thanks = [Expectation(), "Thank you very much, that was the right one for this account."]
    async with greeted(SECRET, thanks, recorder=recorder) as call:
        await call.answer("yes")
        await call.hear_out()
        start_ms = call.now_ms
        await call.answer("four seven one nine")
        end_ms = call.now_ms
        await call.hear_out()
        await call.answer("my balance please")
    assert call.dialogue.heard[1].text == "four seven one nine"
    assert call.said("caller") == ["yes", "[secret]", "my balance please"]
    assert "seven" not in repr(call.log)
    caller = soundfile.read(await recorder.finish(tmp_path / "call.flac"))[0][:, 0]
    assert not caller[start_ms * SAMPLES_PER_MS : end_ms * SAMPLES_PER_MS].any()
    assert caller[end_ms * SAMPLES_PER_MS :].any()


async def test_a_pin_given_unasked_is_cut_from_the_recording(tmp_path):
    recorder = Recorder(tmp_path)
    thanks = "Thank you very much, and what else can I do for you today?"
    async with greeted(thanks, thanks, recorder=recorder) as call:
        await call.answer("hello there")
        await call.hear_out()
        start_ms = call.now_ms
        await call.answer("my PIN is 4719")
        end_ms = call.now_ms
        await call.hear_out()
        await call.answer("my balance please")
    assert call.said("caller") == ["hello there", "my PIN is ****", "my balance please"]
    caller = soundfile.read(await recorder.finish(tmp_path / "call.flac"))[0][:, 0]
    before, during, after = np.split(np.abs(caller), [start_ms * SAMPLES_PER_MS, end_ms * SAMPLES_PER_MS])
    assert during.max() < 0.01 < min(before.max(), after.max())


async def test_words_that_prove_to_be_a_secret_later_are_cut_from_the_recording(tmp_path):
    recorder = Recorder(tmp_path)
    async with greeted(recorder=recorder) as call:
        await call.answer("it is 4719")
        await call.hear_out()
        call.dialogue.secrets.remember("4719")
    assert np.abs(soundfile.read(await recorder.finish(tmp_path / "call.flac"))[0][:, 0]).max() < 0.01


def test_a_pin_in_the_second_part_of_a_turn_is_hidden_too():
    transcript = Transcript(log := MemoryLog(), Secrets())
    transcript.caller(CallerTurn(Heard("my PIN is 4719", continues=True), "4719", 0, 1))
    transcript.caller(CallerTurn(Heard("my PIN is 4719 my balance", continues=True), "my balance", 2, 3))
    assert [turn.text for turn in log.turns] == ["[secret]", "my balance"]


async def test_refusing_the_recording_discards_it(tmp_path):
    recorder = Recorder(tmp_path)
    async with greeted([StopRecording(), "It is off."], recorder=recorder) as call:
        await call.answer("do not record me")
    assert not call.ending.may_keep_recording
    assert await recorder.finish(tmp_path / "call.flac") is None


async def test_typed_words_stop_the_agent_but_cannot_answer_an_unheard_question():
    async with reading_back() as call:
        call.line.emit(Words("yes"))
        await call.hear_out()
        call.line.emit(Words("yes"))
        await call.wait(100)
    assert call.dialogue.heard == [Heard("yes", early=True), Heard("yes")]
    assert call.log.turns[2].interrupted


async def test_on_hold_nothing_is_said_or_heard_and_the_reply_goes_on_afterwards():
    async with reading_back() as call:
        call.line.emit(Hold(True))
        await call.wait(100)
        await call.say("no stop the music")
        assert await call.gap_ms(25_000) == 25_000
        call.line.emit(Hold(False))
        await call.hear_out()
    assert (call.said("agent")[1:], call.dialogue.heard) == ([WHOLE_READ_BACK], [])


@pytest.mark.parametrize("works", [True, False])
async def test_a_transfer_follows_its_announcement_and_a_failed_one_keeps_the_caller(works):
    async def transfer(target, summary):
        transfers.append((target, call.said("agent")[-1]))
        return works

    transfers = []
    async with greeted(["One moment.", Transfer("+918040000001")]) as call:
        call.line.transfer = transfer
        await call.answer("a human please")
        await call.wait(4000)
    assert transfers == [("+918040000001", "One moment.")]
    assert call.ending.reason is (EndReason.TRANSFERRED if works else EndReason.CALLER_HANGUP)
    assert call.dialogue.cues["transfer_failed"] == (not works)


async def test_a_warm_transfers_summary_is_voiced_for_the_person_and_not_for_the_caller():
    async def transfer(target, summary):
        summaries.append(summary)
        return True

    summaries = []
    async with greeted(["One moment.", Transfer("+918040000001", say("Asha wants a refund."))]) as call:
        call.line.transfer = transfer
        await call.answer("a human please")
        await call.wait(4000)
    assert (summaries[0].text, summaries[0].audio.duration_ms) == ("Asha wants a refund.", 1200)
    assert call.said("agent")[1:] == ["One moment."]


async def test_keys_are_pressed_once_the_words_before_them_have_been_heard():
    async with greeted(["One moment.", PressKeys("12"), "Done."]) as call:
        pressed = []
        call.line.send_digits = lambda keys: not pressed.append((keys, call.now_ms - call.agent.started_ms))
        await call.answer("yes")
        await call.hear_out()
    assert (pressed, call.said("agent")[1]) == ([("12", 600)], "One moment. Done.")


async def test_noise_brings_one_nudge_forward_and_does_not_run_through_the_rest():
    async with greeted() as call:
        await call.say("_")
        assert await call.gap_ms() <= 1100
        await call.hear_out()
        await call.say("_")
        assert await call.gap_ms() >= 2600
