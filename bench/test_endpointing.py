"""Endpointing on real sentences, in virtual time: cut-offs against waits, and what commits cost."""

import csv
import json
from functools import cache, partial

import numpy as np
import pytest

from bench.calls.recordings import turns_of
from bench.turn_trials import clips, each, measure, p50, sound_ms, trial
from haanji.media.clock import MediaClock
from haanji.media.events import SpeechPaused, SpeechResumed, SpeechStarted
from haanji.media.g711 import PCMU
from haanji.media.memory import MemoryWire
from haanji.media.samples import FRAME_S, RATE, SAMPLES_PER_MS
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.words import words
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.turns.endpointing import USUAL_MS, wait_by_words
from haanji.pipeline.turns.settings import TurnSettings
from tests.doubles.speech import SpeechDouble
from tests.support import public_data

pytestmark = pytest.mark.timeout(900)

USUAL_WAITS_MS = (400, USUAL_MS, 700, 850)


@cache
def english():
    """Turns of two words or more from role-played bank calls, with their transcribers' text."""
    return [
        (audio[max(start_ms - 100, 0) * SAMPLES_PER_MS : (end_ms + 200) * SAMPLES_PER_MS], text)
        for path in sorted(public_data("harper-valley").glob("*.json"))
        for role, start_ms, end_ms, text in turns_of(json.loads(path.read_bytes()))
        if " " in text
        for audio in clips("harper-valley", f"{path.stem}.{role}.flac")
    ]


def hindi():
    with (public_data("common-voice-hi") / "transcripts.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["locale"] == "hi"]
    return [(clips("common-voice-hi", row["file"])[0], row["sentence"]) for row in rows]


def runs_ms(audio):
    """The start and end of each run of speech, as the VAD finds them."""
    clock, wire, events, now = MediaClock(), MemoryWire(), [], 0
    clock.open(wire, events.append)
    wire.feed(np.pad(audio, (0, RATE)))
    while wire.pending_ms:
        clock.tick(now := now + FRAME_S)
    edges = [
        event.at_ms for event in events if isinstance(event, SpeechStarted | SpeechResumed | SpeechPaused)
    ]
    return list(zip(edges[::2], edges[1::2], strict=False))


async def pauses(engine, turn):
    """Each pause that could end the turn, with the wait that its words ask for. The last has no length.

    There is no local Hindi recogniser, so those words are spread evenly over the speech, without punctuation.
    """
    audio, text = turn
    runs, found = runs_ms(audio), []
    voiced_ms = np.cumsum([end_ms - start_ms for start_ms, end_ms in runs])
    for index, (_, end_ms) in enumerate(runs):
        length_ms = runs[index + 1][0] - end_ms if runs[index + 1 :] else None
        if length_ms is not None and length_ms < min(USUAL_WAITS_MS):
            continue
        if text.isascii():
            heard = await engine.transcribe(audio[: (end_ms + 80) * SAMPLES_PER_MS])
        else:
            heard = " ".join(words(text)[: round(len(words(text)) * voiced_ms[index] / voiced_ms[-1])])
        found.append((length_ms, wait_by_words(heard, Expectation(), False, TurnSettings(), None)))
    return found


def point(turns, wait_ms):
    """The mean wait after a turn's end, and how many turns are cut off."""
    cut = sum(any(length_ms > wait_ms(asked) for length_ms, asked in turn[:-1]) for turn in turns)
    return round(np.mean([wait_ms(turn[-1][1]) for turn in turns])), cut


@pytest.mark.parametrize("speech", [english, hindi])
def test_words_cut_off_no_more_than_a_fixed_wait_of_the_same_mean(benchmark, speech):
    async def trials(engine):
        turns = [turn for turn in await each(partial(pauses, engine), speech()) if turn]
        by_words = [point(turns, lambda asked, usual=usual: asked or usual) for usual in USUAL_WAITS_MS]
        fixed = [point(turns, lambda _, mean_ms=mean_ms: mean_ms) for mean_ms, _ in by_words]
        return {"turns": len(turns), "by_words": by_words, "fixed": fixed}

    figures = measure(benchmark, trials)
    assert sum(cut for _, cut in figures["by_words"]) < sum(cut for _, cut in figures["fixed"])


def word_errors(heard, said):
    row = list(range(len(words(said)) + 1))
    for word in words(heard):
        above, row = row, [row[0] + 1]
        for at, wanted in enumerate(words(said)):
            row.append(min(row[-1] + 1, above[at + 1] + 1, above[at] + (word != wanted)))
    return row[-1]


async def through_a_call(engine, audio):
    """What the dialogue was told that the caller said, and the wait from their last sound to the reply."""
    async with trial(engine, expectation=Expectation()) as call:
        last_sound_ms = call.now_ms + sound_ms(audio)[1]
        call.wire.feed(audio)
        await call.wait(call.wire.pending_ms + 200)
        await call.until(lambda: not call.turns.speech_pending and call.turns.agent.started_ms, 6000)
        gap_ms = call.now_ms - last_sound_ms
    return " ".join(turn.text for turn in call.log.turns if turn.role == "caller"), gap_ms


def test_word_errors_through_a_streaming_vendor(benchmark):
    """The local recogniser stands behind Deepgram's protocol, and hears each commit's audio alone."""

    async def trials(local):
        whole = [await local.transcribe(PCMU.decode(PCMU.encode(audio))) for audio, _ in english()]
        async with SpeechDouble() as double:
            double.recognise, double.partials = local.transcribe, False
            settings = double.settings(recognition="deepgram", voice="elevenlabs")
            settings = settings.model_copy(update={"deadline_s": 60})  # A busy machine must not lose words.
            async with SpeechEngine(settings, double.keys, real_time=False) as engine:
                results = [await through_a_call(engine, audio) for audio, _ in english()]
        heard, gaps_ms = zip(*results, strict=True)
        said = [text for _, text in english()]
        count = len(words(" ".join(said)))
        return {
            "turns": len(said),
            "commits": len(double.heard),
            "whole_wer_pct": round(100 * sum(map(word_errors, whole, said)) / count, 1),
            "streamed_wer_pct": round(100 * sum(map(word_errors, heard, said)) / count, 1),
            "gap_p50_ms": p50(gaps_ms),
        }

    figures = measure(benchmark, trials)
    assert figures["streamed_wer_pct"] <= figures["whole_wer_pct"] + 2
