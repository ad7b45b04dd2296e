import numpy as np
import pytest

from haanji.media.samples import RATE
from haanji.pipeline.voice import turn_model


def sweep(seconds):
    return (8000 * np.sin(600 * (np.arange(seconds * RATE) / RATE) ** 2)).astype(np.int16)


async def test_the_model_gives_a_probability_for_any_length(monkeypatch):
    monkeypatch.setattr(turn_model, "STALE_S", 600)
    for seconds in (0.1, 9):
        assert 0 < await turn_model.sounds_finished(sweep(seconds)) < 1


def test_with_its_whole_window_it_gives_what_pipecat_does():
    from pipecat.audio.turn.smart_turn.local_smart_turn_v3 import LocalSmartTurnAnalyzerV3

    theirs = LocalSmartTurnAnalyzerV3(sample_rate=RATE)
    theirs.set_sample_rate(RATE)
    expected = theirs._predict_endpoint(sweep(2).astype(np.float32) / 32768)["probability"]
    assert turn_model.probability_finished(sweep(2), window_s=8) == pytest.approx(expected)


async def test_a_run_that_has_queued_too_long_is_skipped(monkeypatch):
    monkeypatch.setattr(turn_model, "STALE_S", -1)
    assert await turn_model.sounds_finished(np.zeros(RATE, np.int16)) is None
