"""How well the turn model tells a turn's end from a pause inside it, with its window halved and whole."""

import json
import time

import numpy as np
import pytest

from bench.calls.recordings import turns_of
from bench.turn_trials import clips
from haanji.media.clock import MediaClock
from haanji.media.events import SpeechAudio, SpeechPaused
from haanji.media.memory import MemoryWire
from haanji.media.samples import FRAME_S, RATE, SAMPLES_PER_MS
from haanji.media.segmenter import PAUSE_MS
from haanji.pipeline.turns.endpointing import JUDGE_MS, UNFINISHED_BELOW
from haanji.pipeline.voice.turn_model import WINDOW_S, probability_finished
from tests.support import public_data


def english():
    for path in sorted(public_data("harper-valley").glob("*.json")):
        for role, start_ms, end_ms, text in turns_of(json.loads(path.read_bytes())):
            for audio in clips("harper-valley", f"{path.stem}.{role}.flac") if " " in text else ():
                yield audio[max(start_ms - 100, 0) * SAMPLES_PER_MS : (end_ms + 200) * SAMPLES_PER_MS]


def hindi():
    return clips("common-voice-hi", "*_hi_*.flac")


def up_to_each_pause(turn):
    clock, wire, events, speech = MediaClock(), MemoryWire(), [], []
    clock.open(wire, events.append)
    wire.feed(np.pad(turn, (RATE // 2, RATE)))
    now = 0
    while wire.pending_ms:
        clock.tick(now := now + FRAME_S)
    for event in events:
        if isinstance(event, SpeechAudio):
            speech.append(event.samples)
        elif isinstance(event, SpeechPaused):
            yield np.pad(np.concatenate(speech), (0, (JUDGE_MS - PAUSE_MS) * SAMPLES_PER_MS))


def score(turns, window_s):
    probability_finished(turns[0][0], window_s)
    began = time.thread_time()
    scores = [[probability_finished(audio, window_s) for audio in turn] for turn in turns]
    ends, pauses = np.array([turn[-1] for turn in scores]), np.concatenate([turn[:-1] for turn in scores])
    return {
        "ends": len(ends),
        "pauses": len(pauses),
        "auc": round(float((ends[:, None] > pauses).mean()), 2),
        "ends_held_pct": round(100 * (ends < UNFINISHED_BELOW).mean()),
        "pauses_held_pct": round(100 * (pauses < UNFINISHED_BELOW).mean()),
        "ms": round(1000 * (time.thread_time() - began) / (len(ends) + len(pauses))),
    }


@pytest.mark.parametrize("speech", [english, hindi])
def test_half_the_window_does_as_well(benchmark, speech):
    turns = [parts for turn in speech() if (parts := list(up_to_each_pause(turn)))]
    half, whole = benchmark.pedantic(lambda: (score(turns, WINDOW_S), score(turns, 8)), rounds=1)
    benchmark.extra_info.update(half=half, whole=whole)
    assert half["auc"] >= whole["auc"] - 0.03
    assert half["ms"] <= 0.55 * whole["ms"]
