"""What one pass-through processor at each place, or one observer, costs a call."""

import uvloop
from pipecat.observers.base_observer import BaseObserver

from bench import test_voice_session
from bench.turn_trials import clips
from haanji import processors
from haanji.logs import configure_logging
from haanji.pipeline.processors import PLACES, make_processors
from tests.pipeline.speech.test_processors import Edit
from tests.pipeline.voice.stage import Ears, Script

MOST_MS = {"audio_in": 8, "transcripts": 1.5, "replies": 1.5, "audio_out": 12, "observer": 15}


def test_cost_of_a_pass_through_processor(benchmark, monkeypatch):
    """Each call has one turn in nine seconds. The figures are CPU milliseconds over a call with none."""
    configure_logging()
    monkeypatch.setattr(Ears, "_words", lambda ears: "Yes.")
    monkeypatch.setattr(test_voice_session, "CALLS", 12)
    clip = clips("speech-commands", "yes/*.flac")[0]

    def cost(*factories):
        monkeypatch.setattr(Script, "processors", lambda script: make_processors(factories, None))
        return uvloop.run(test_voice_session.load(clip, True))[:2]

    def measure():
        cost()
        set_up_ms, plain_ms = cost()
        costs = {place: cost(processors(place)(lambda call: [Edit(kind=())])) for place in PLACES}
        costs["observer"] = cost(processors("replies")(lambda call: [BaseObserver()]))
        return {
            name: {"set_up": round(one[0] - set_up_ms, 1), "a_call_second": round(one[1] - plain_ms, 2)}
            for name, one in costs.items()
        }

    figures = benchmark.pedantic(measure, rounds=1)
    benchmark.extra_info.update(figures)
    assert all(figures[name]["a_call_second"] <= most_ms for name, most_ms in MOST_MS.items()), figures
