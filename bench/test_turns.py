"""Turn-taking on real recordings, beside the stock rules. Times are virtual: a recognition costs 60 ms."""

import itertools
from functools import partial

import numpy as np
import pytest
from pipecat.audio.vad.silero import SileroVADAnalyzer
from pipecat.audio.vad.vad_analyzer import VADState

from bench.turn_trials import PhoneWire, clips, each, measure, p50, share, sound_ms, speech_rms, trial
from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_MS, FRAME_SAMPLES, RATE, SAMPLES_PER_MS
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.language.numbers import parse_digits
from haanji.pipeline.language.understand import understand
from haanji.pipeline.language.words import words
from haanji.pipeline.voice.rehearsal import RECOGNITION_MS
from haanji.telephony.events import Words
from tests.pipeline.voice.stage import GREETING, READ_BACK

pytestmark = pytest.mark.timeout(900)

MURMURS = [
    "Okay.",
    "Right.",
    "Yeah.",
    "Uh huh.",
    "Sure.",
    "All right.",
    "I see.",
    "Okay, okay.",
    "Yeah, yeah, yeah.",
]
VOICES = ["en_US-john-medium", "en_US-kristin-medium"]


def commands(word):
    return clips("speech-commands", f"{word}/*.flac")


async def answer(engine, line, case):
    """What a one-word answer was taken for, whether the VAD saw it, and the wait until the turn ended."""
    seed, clip = case
    wire = PhoneWire(speech_rms(clip) / 10 ** (15 / 20), loss=0.03, seed=seed) if line != "clean" else None
    async with trial(engine, wire=wire, denoise=line == "denoised") as call:
        call.log.events.clear()
        last_sound_ms = call.now_ms + sound_ms(clip)[1]
        call.wire.feed(clip)
        if not await call.until(lambda: call.dialogue.heard, 3000):
            return None, bool(call.log.events), None
        waited_ms = call.now_ms - last_sound_ms
        await call.until(lambda: not (call.wire.pending_ms or call.turns.speech_pending), 3000)
        heard = call.dialogue.heard[-1]  # A doubtful answer is asked for again, so it counts as none.
        return None if heard.doubtful else understand(heard.text).answer, True, waited_ms


@pytest.mark.parametrize("line", ["clean", "noisy", "denoised"])
def test_one_word_answers(benchmark, line):
    """A noisy line has white noise 15 dB under the word, and loses 3% of its packets."""

    async def trials(engine):
        run = partial(answer, engine, line)
        yes, no, noise, other = [
            await each(run, enumerate(commands(w))) for w in ("yes", "no", "noise", "unknown")
        ]
        waits = [waited_ms for *_, waited_ms in yes + no if waited_ms is not None]
        return {
            "answers": len(yes + no),
            "yes_understood_pct": share([taken == "yes" for taken, *_ in yes]),
            "no_understood_pct": share([taken == "no" for taken, *_ in no]),
            "no_or_noise_taken_as_yes": sum(taken == "yes" for taken, *_ in no + noise),
            "other_words_taken_as_yes": sum(taken == "yes" for taken, *_ in other),
            "vad_missed_pct": share([not seen for _, seen, _ in yes + no]),
            "wait_p50_ms": p50(waits),
            "waits_over_600_ms": sum(waited_ms > 600 for waited_ms in waits),
        }

    figures = measure(benchmark, trials)
    assert figures["no_or_noise_taken_as_yes"] == 0
    if line == "clean":
        assert figures["yes_understood_pct"] >= 97
        assert figures["vad_missed_pct"] < 0.5


async def speak_over(call, clip):
    """How long after the clip's first sound the agent was silent, or None if it talked on."""
    first_sound_ms = call.now_ms + sound_ms(clip)[0]
    call.wire.feed(clip)
    if await call.until(lambda: call.events("interruption"), call.wire.pending_ms + 700):
        return call.now_ms + FRAME_MS - first_sound_ms  # The fade takes a frame.
    return None


async def over_the_read_back(engine, clip):
    """When the agent was silent, when it was 10 dB quieter, and how often its voice dipped."""
    async with trial(engine) as call:
        call.dialogue.replies = [READ_BACK]
        call.line.emit(Words("yes"))
        await call.wait(400)
        since_ms = call.now_ms
        stop_ms = await speak_over(call, clip)
    peaks = np.abs(call.wire.heard()).reshape(-1, FRAME_SAMPLES).max(axis=1)
    low = (peaks[since_ms // FRAME_MS :] < peaks.max() / 10 ** (10 / 20)).astype(int)
    quieter_ms = int(low.argmax()) * FRAME_MS - sound_ms(clip)[0] if low.any() else None
    return stop_ms, quieter_ms, int((np.diff(low, prepend=0) == 1).sum())


async def ours(engine, clip):
    return (await over_the_read_back(engine, clip))[0]


async def stock_vad(clip):
    """Pipecat's default: any voice that its VAD confirms stops the agent."""
    vad = SileroVADAnalyzer(sample_rate=RATE)
    vad.set_sample_rate(RATE)
    audio = PCMU.decode(PCMU.encode(np.pad(clip, RATE // 2)))
    try:
        for end in range(FRAME_SAMPLES, len(audio), FRAME_SAMPLES):
            if await vad.analyze_audio(audio[end - FRAME_SAMPLES : end].tobytes()) is VADState.SPEAKING:
                return end // SAMPLES_PER_MS - 500 - sound_ms(clip)[0]
        return None
    finally:
        await vad.cleanup()


async def three_words(engine, clip):
    """The rule with partial results every 200 ms from the same recogniser."""
    audio, first_sound_ms = PCMU.decode(PCMU.encode(clip)), sound_ms(clip)[0]
    if len(words(await engine.transcribe(audio))) < 3:
        return None
    for at_ms in itertools.count(first_sound_ms + 200, 200):
        if len(words(await engine.transcribe(audio[: at_ms * SAMPLES_PER_MS]))) >= 3:
            return at_ms + RECOGNITION_MS - first_sound_ms
    return None


async def three_rules(engine, sounds):
    figures = {"clips": len(sounds)}
    rules = {
        "haanji": partial(ours, engine),
        "stock_vad": stock_vad,
        "three_words": partial(three_words, engine),
    }
    for name, rule in rules.items():
        stops = await each(rule, sounds)
        figures |= {
            f"{name}_stopped_pct": share([ms is not None for ms in stops]),
            f"{name}_p50_ms": p50(stops),
        }
    return figures


@pytest.mark.parametrize("speech", ["real", "synthetic"])
def test_backchannels(benchmark, speech):
    async def trials(engine):
        if speech == "real":
            return await three_rules(engine, commands("yes"))
        return await three_rules(
            engine, [await engine.synthesize(t, voice=v) for t in MURMURS for v in VOICES]
        )

    assert measure(benchmark, trials)["haanji_stopped_pct"] <= 3


def test_noise_over_the_agent(benchmark):
    async def trials(engine):
        stops, _, dips = zip(*await each(partial(over_the_read_back, engine), commands("noise")), strict=True)
        stopped = share([ms is not None for ms in stops])
        return {
            "clips": len(stops),
            "stopped_pct": stopped,
            "dipped_pct": share(dips),
            "most_dips": max(dips),
        }

    figures = measure(benchmark, trials)
    assert figures["stopped_pct"] <= 3 and figures["most_dips"] <= 1


def test_giving_way_to_a_no(benchmark):
    async def trials(engine):
        stops, quieter, _ = zip(*await each(partial(over_the_read_back, engine), commands("no")), strict=True)
        stopped = share([ms is not None for ms in stops])
        return {"stopped_pct": stopped, "quieter_p50_ms": p50(quieter), "silent_p50_ms": p50(stops)}

    figures = measure(benchmark, trials)
    assert figures["quieter_p50_ms"] <= 150 and figures["silent_p50_ms"] <= 350


def test_objections(benchmark):
    figures = measure(benchmark, lambda engine: three_rules(engine, commands("no") + commands("stop")))
    assert figures["haanji_stopped_pct"] >= 97
    assert figures["haanji_p50_ms"] <= 550


def test_sustained_speech_that_the_recogniser_cannot_read(benchmark):
    async def trials(engine):
        stops = await each(partial(ours, engine), clips("common-voice-hi", "*_hi_*.flac"))
        return {
            "clips": len(stops),
            "stopped_pct": share([ms is not None for ms in stops]),
            "p50_ms": p50(stops),
        }

    assert measure(benchmark, trials)["stopped_pct"] >= 97


async def dictate(engine, case):
    code, audio = case
    async with trial(engine, expectation=Expectation("digits", 6)) as call:
        call.wire.feed(audio)
        await call.wait(call.wire.pending_ms)
        await call.until(lambda: not call.turns.speech_pending, 3000)
        heard = [parse_digits(heard.text) for heard in call.dialogue.heard]
        return len(heard) == 1, heard == [code]


def test_six_digits_with_pauses(benchmark):
    random = np.random.default_rng(1)
    cases = []
    for speaker in ("george", "jackson", "lucas"):
        digits = [clips("fsdd", f"{digit}_{speaker}_*.flac") for digit in range(10)]
        for code in random.integers(10, size=(20, 6)):
            pauses_ms = random.permutation([900, *random.integers(100, 900, size=5)])
            parts = [
                np.pad(digits[digit][random.integers(len(digits[digit]))], (pause_ms * SAMPLES_PER_MS, 0))
                for digit, pause_ms in zip(code, pauses_ms, strict=True)
            ]
            cases.append(("".join(map(str, code)), np.concatenate(parts)))

    async def trials(engine):
        one_turn, right = zip(*await each(partial(dictate, engine), cases), strict=True)
        return {"codes": len(cases), "one_turn_pct": share(one_turn), "all_six_right_pct": share(right)}

    assert measure(benchmark, trials)["one_turn_pct"] >= 95


async def with_echo(engine, audio, case):
    """A greeting and a read-back heard out in silence, then one under a "yes" and one under a "no"."""
    (echo_db, echo_ms), no, yes = case
    async with trial(
        engine, GREETING, wire=PhoneWire(3, echo_db=echo_db, echo_ms=echo_ms), audio=audio
    ) as call:
        await call.wait(1500)
        call.dialogue.replies = [READ_BACK, READ_BACK]
        call.line.emit(Words("yes"))
        await call.hear_out()
        await call.wait(1500)
        # Any speech that is found over the agent dips its voice, and is logged as one of these.
        self_stops = len(call.events("interruption", "noise", "echo", "aside", "backchannel"))
        phantoms = len(call.dialogue.heard) - 1 + call.over
        call.log.events.clear()
        call.line.emit(Words("yes"))
        await call.wait(1000 + echo_ms)
        false_stop = await speak_over(call, yes)
        await call.hear_out()
        call.log.events.clear()
        call.dialogue.replies = [READ_BACK]
        call.line.emit(Words("yes"))
        await call.wait(1000 + echo_ms)
        return self_stops, phantoms, false_stop, await speak_over(call, no)


def test_echo(benchmark):
    paths = list(itertools.product((-10, -15, -20, -25), (60, 140, 240, 360, 500)))
    noes, yeses = commands("no"), commands("yes")

    async def trials(engine):
        audio = {text: await engine.synthesize(text) for text in (GREETING, *READ_BACK)}
        results = await each(
            partial(with_echo, engine, audio), zip(itertools.cycle(paths), noes, yeses, strict=False)
        )
        self_stops, phantoms, false_stops, stops = zip(*results, strict=True)
        return {
            "calls": len(results),
            "self_stops_or_dips": sum(self_stops),
            "phantom_turns": sum(phantoms),
            "backchannel_stopped_pct": share([ms is not None for ms in false_stops]),
            "no_stopped_pct": share([ms is not None for ms in stops]),
            "no_p50_ms": p50(stops),
        }

    figures = measure(benchmark, trials)
    assert figures["self_stops_or_dips"] == figures["phantom_turns"] == 0
    assert figures["no_stopped_pct"] >= 95
    assert figures["backchannel_stopped_pct"] <= 3
