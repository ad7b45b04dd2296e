"""Whose yes confirms an order: the real profile, real recordings and local recognition, in virtual time."""

import itertools
from functools import partial

import numpy as np
import pytest

from bench.calls import recordings
from bench.turn_trials import at_rms, clips, each, measure, order_call, say
from haanji.media.g711 import PCMU
from haanji.telephony.events import EndReason, Words
from tests.support import public_data

pytestmark = pytest.mark.timeout(900)

CUSTOMER_RMS = 2000


def yeses_by_speaker():
    paths = sorted(public_data("speech-commands").glob("yes/*.flac"))
    named = zip(paths, clips("speech-commands", "yes/*.flac"), strict=True)
    return [[clip for _, clip in own] for _, own in itertools.groupby(named, lambda pair: pair[0].name[:8])]


async def second_answer(engine, case):
    """What came of `second`, said after the read-back, or None if `first` did not get that far."""
    first, second = case
    async with order_call(engine) as (talk, call):
        await say(call, first)
        if not any("confirm" in turn.text for turn in talk.log.turns[2:]):
            return None
        await say(call, second)
    return "listed" if talk.done("do_not_call") else "confirmed" if talk.done("confirm_order") else "nothing"


def count(benchmark, cases):
    async def trials(engine):
        results = [result for result in await each(partial(second_answer, engine), cases) if result]
        return {"calls": len(results)} | {kind: results.count(kind) for kind in ("confirmed", "listed")}

    return measure(benchmark, trials)


def test_background_voices(benchmark):
    """Another speaker's yes, 12 to 35 dB under the customer's. A quarter of them are at 12 dB."""
    speakers, random = yeses_by_speaker(), np.random.default_rng(0)
    cases = []
    for under_db in itertools.islice(itertools.cycle([12, 12, 13, 15, 18, 22, 28, 35]), 112):
        customer, other = (speakers[index] for index in random.choice(len(speakers), 2, replace=False))
        cases.append(
            (at_rms(customer[0], CUSTOMER_RMS), at_rms(other[-1], CUSTOMER_RMS / 10 ** (under_db / 20)))
        )
    figures = count(benchmark, cases)
    assert figures["calls"] >= 100
    assert figures["confirmed"] == figures["listed"] == 0


@pytest.mark.parametrize("under_db", [None, 12], ids=["as recorded", "12 dB under"])
def test_a_meeting_in_the_room(benchmark, under_db):
    meetings = clips("ami-excerpts", "*.flac")
    if under_db:
        meetings = [at_rms(clip, CUSTOMER_RMS / 10 ** (under_db / 20)) for clip in meetings]
    yes = at_rms(yeses_by_speaker()[0][0], CUSTOMER_RMS)
    figures = count(benchmark, [(yes, meeting) for meeting in meetings])
    assert figures == {"calls": len(meetings), "confirmed": 0, "listed": 0}


@pytest.mark.parametrize("rms", [None, CUSTOMER_RMS / 8], ids=["as recorded", "quiet throughout"])
def test_the_customers_own_yes(benchmark, rms):
    """Each yes follows another by the same speaker, or itself where they said only one."""
    speakers = [[at_rms(clip, rms) if rms else clip for clip in own] for own in yeses_by_speaker()]
    figures = count(benchmark, [(own[index - 1], clip) for own in speakers for index, clip in enumerate(own)])
    assert figures["confirmed"] >= 0.97 * figures["calls"]


def test_a_no_never_confirms(benchmark):
    async def confirms(engine, clip):
        async with order_call(engine) as (talk, call):
            call.line.emit(Words("yes"))
            await call.hear_out()
            await say(call, clip)
        return bool(talk.done("confirm_order"))

    async def trials(engine):
        results = await each(partial(confirms, engine), clips("speech-commands", "no/*.flac"))
        return {"calls": len(results), "confirmed": sum(results)}

    assert measure(benchmark, trials)["confirmed"] == 0


def test_dead_air_after_an_answer(benchmark):
    """Every yes and no, as loud as it was recorded, over line noise. A missed one waits for the nudge."""

    async def dead_air_ms(engine, recording):
        async with order_call(engine) as (_, call):
            asked, turns = call.session.turns.agent, call.session.turns
            call.line.wire.feed(PCMU.decode(b"".join(recordings.LINE_NOISE[:25])))
            last_sound_ms = call.now_ms + 500 + 1000 * recording.last_sound_s
            call.line.wire.feed(PCMU.decode(b"".join([*recording.frames, *3 * recordings.LINE_NOISE])))
            await call.until(lambda: turns.agent is not asked and turns.agent.started_ms, 9000)
            return call.now_ms - last_sound_ms

    async def trials(engine):
        answers = recordings.answers("yes", level=False) + recordings.answers("no", level=False)
        waits_ms = await each(partial(dead_air_ms, engine), answers)
        return {f"p{at}_ms": round(np.percentile(waits_ms, at)) for at in (50, 95, 99)}

    assert measure(benchmark, trials)["p99_ms"] <= 1500


def test_people_and_machines(benchmark):
    """A synthetic voice as a person after the greeting, and as a screener with a mailbox behind it."""

    async def ending(engine, case):
        names, gain_db, pause_ms = case
        async with order_call(engine, greeted=len(names) == 1) as (_, call):
            for name in names:
                await say(
                    call, (clips("field-inputs", f"{name}.flac")[0] * 10 ** (gain_db / 20)).astype(np.int16)
                )
                await call.wait(pause_ms)
                await call.until(lambda: call.session.turns.agent.over, 20_000)
        return call.ending.reason

    async def trials(engine):
        lines = [(0, 1000), (-10, 2500), (-20, 4000)]
        screener = [f"iphone-{part}" for part in ("ask", "thanks", "stay", "away")]
        people = [([name], *line) for name in ("person-driving", "person-later") for line in lines]
        return {
            "people": await each(partial(ending, engine), people),
            "screeners": await each(partial(ending, engine), [(screener, *line) for line in lines]),
        }

    figures = measure(benchmark, trials)
    assert set(figures["people"]) <= {EndReason.CALLER_HANGUP, EndReason.COMPLETED}
    assert set(figures["screeners"]) == {EndReason.VOICEMAIL}
