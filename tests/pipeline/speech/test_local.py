import asyncio
import math
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import pytest_asyncio
import soundfile

from haanji.media.g711 import PCMU
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.expectation import Expectation
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.limits import PATIENCE_S
from haanji.pipeline.speech.local import processes
from haanji.pipeline.speech.local.processes import ModelProcesses
from haanji.pipeline.speech.models import fetch_voice
from haanji.pipeline.speech.settings import AGENT_VOICE, CUSTOMER_VOICE, SpeechSettings
from haanji.pipeline.turns.pending_speech import WORDS_TIMEOUT_MS
from tests.doubles.speech import SpeechDouble
from tests.pipeline.speech.rig import calling, say
from tests.support import public_data, until

pytestmark = [pytest.mark.slow, pytest.mark.asyncio(loop_scope="module")]

YES_NO = Expectation("yes_no")


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def engine():
    async with SpeechEngine(SpeechSettings(), real_time=False) as engine:
        yield engine


async def spoken(engine, text):
    return PCMU.decode(PCMU.encode(await engine.synthesize(text, voice=CUSTOMER_VOICE)))


def running(pid):
    status = Path(f"/proc/{pid}/stat")
    return status.exists() and status.read_text().rpartition(") ")[2][0] != "Z"


@contextmanager
def stalled(pids):
    """Stops these model processes for the block, and keeps the watchdog from replacing them meanwhile."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(processes, "_STILL_CHECKS", math.inf)
        for pid in pids:
            os.kill(pid, signal.SIGSTOP)
        try:
            yield
        finally:
            for pid in pids:
                os.kill(pid, signal.SIGCONT)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Yes.", "yes"),
        ("No.", "no"),
        ("Not now.", "not"),
        ("Yes, but I want to change the address.", "change"),
    ],
)
async def test_a_call_hears_the_local_voice(engine, text, expected):
    async with calling(engine) as call:
        heard = await call.hear(await spoken(engine, text), YES_NO)
    assert expected in heard.text.lower() and 0 < heard.confidence <= 1


@pytest.mark.parametrize("word", ["yes", "no", "stop"])
async def test_real_words_are_mostly_heard_and_never_as_their_opposite(engine, word):
    paths = sorted((public_data("speech-commands") / word).glob("*.flac"))[::4][:12]
    clips = [PCMU.decode(PCMU.encode(soundfile.read(path, dtype="int16")[0])) for path in paths]
    texts = [(await engine.transcribe(clip, YES_NO)).lower().strip(".") for clip in clips]
    assert texts.count(word) >= 9
    assert ("no" if word == "yes" else "yes") not in texts


async def test_noise_is_no_words(engine):
    random = np.random.default_rng(1)
    hiss, tone = random.normal(0, 2000, 8000), 8000 * np.sin(np.arange(6000) * 0.7)
    click = np.pad([20000.0, -20000.0], 2000)
    for noise in (np.zeros(0), np.zeros(8000), np.full(8000, 900), hiss, np.tile(hiss, 4), tone, click):
        assert await engine.transcribe(noise.astype(np.int16), YES_NO) == ""


async def test_digits_with_pauses_and_peeks_make_one_text(engine):
    folder = public_data("fsdd")
    async with calling(engine) as call:
        await call.begin(Expectation("digits", 4))
        for digit in "5207":
            clip = np.pad(soundfile.read(folder / f"{digit}_lucas_0.flac", dtype="int16")[0], 1200)
            await call.feed(clip[:2400])
            await call.flush(peek=True)
            await call.feed(clip[2400:])
            heard = await call.flush()
    assert heard.text == "five two zero seven"


async def test_long_speech_is_heard_to_its_end(engine):
    filler = await spoken(engine, "I have been waiting for this parcel for a very long time.")
    text = await engine.transcribe(
        np.concatenate([*[filler] * 7, await spoken(engine, "Thank you very much.")])
    )
    assert "very much" in text.lower()


async def test_a_waiting_caller_never_depends_on_background_rendering(engine):
    background = engine._models.voices[1]
    await background.ready()
    (pid,) = background.pids
    assert os.getpriority(os.PRIO_PROCESS, pid) == 19
    with stalled([pid]):
        async with calling(engine) as call:
            call.speech.prepare([say("Your order is on its way.")])
            await asyncio.sleep(0.05)
            sink = await call.say("Your order is on its way.")
            assert len(sink.samples) > 6000 and np.abs(sink.samples[:240]).max() > 100
            assert call.start_saying("Your order is on its way.").finished.is_set()


async def test_a_stalled_model_fails_the_call_instead_of_leaving_dead_air(engine, monkeypatch):
    assert 1000 * PATIENCE_S < WORDS_TIMEOUT_MS
    yes = await spoken(engine, "Yes.")
    await engine.synthesize("This clause is known,")
    monkeypatch.setattr(engine, "_patience_s", 0.3)
    pids = engine._models.recogniser.pids | engine._models.voices[0].pids | engine._models.voices[1].pids
    with stalled(pids):
        async with calling(engine) as call:
            await call.begin(YES_NO)
            await call.feed(yes)
            assert (await call.flush(peek=True)).text == ""
            assert (await call.flush()).detail == "recognition: no answer in time"
            assert (await call.say("None of this is known.")).failures == ["voice: no answer in time"]
            broken = await call.say("This clause is known, but this one is not.")
            assert broken.chunks and broken.failures == ["voice: no answer in time"]


async def test_a_backlog_of_lines_gets_a_second_background_process():
    files = [str(path) for path in fetch_voice(AGENT_VOICE, None)]
    background = ModelProcesses("haanji.pipeline.speech.local.piper", files, 1, background=True)
    try:
        assert await background.ask(*files, "Hello.") and len(background.pids) == 1
        assert all(await asyncio.gather(*(background.ask(*files, word) for word in ("One.", "Two.", "Six."))))
        assert len(background.pids) == 2
    finally:
        await background.close()


async def test_a_crashed_model_is_restarted_without_losing_the_request(engine):
    yes = await spoken(engine, "Yes.")
    for group in (engine._models.recogniser, engine._models.voices[0]):
        os.kill(*group.pids, signal.SIGKILL)
    assert await engine.transcribe(yes, YES_NO) == "Yes."
    assert len(await engine.synthesize("Still here."))


async def test_hung_models_are_a_fault_until_they_have_been_restarted(engine):
    groups = [engine._models.recogniser, *engine._models.voices]
    await until(lambda: not engine.fault("en-IN"), 120)
    stopped = {pid for group in groups for pid in group.pids}
    for pid in stopped:
        os.kill(pid, signal.SIGSTOP)
    assert "is being restarted" in await until(lambda: engine.fault("en-IN"))
    await until(lambda: not engine.fault("en-IN"), 120)
    await until(lambda: not any(map(running, stopped)) and all(group.pids for group in groups))


async def test_local_speech_takes_over_from_vendors_in_english_only(engine):
    yes = await spoken(engine, "Yes.")
    async with SpeechDouble() as double:
        for job in ("recognition", "voice"):
            double.fail("sarvam", job, "refuse")
        keys = {"SARVAM_API_KEY": double.keys["SARVAM_API_KEY"]}
        async with SpeechEngine(double.settings(), keys, real_time=False) as mixed:
            async with calling(mixed) as call:
                assert (await call.hear(yes, YES_NO)).text == "Yes."
                assert (await call.say("Thank you.")).chunks
            async with calling(mixed, "hi-IN") as call:
                assert "429" in (await call.hear(yes, YES_NO)).detail
                assert (await call.say("धन्यवाद।")).failures


async def test_a_damaged_voice_file_is_named(tmp_path):
    voice = tmp_path / "en_US-broken-low.onnx"
    voice.write_text("not a model")
    Path(f"{voice}.json").write_text("{}")
    settings = SpeechSettings(recognition="sarvam", speakers={"local": str(voice)}, voice="local")
    with pytest.raises(HaanjiError, match=r"piper did not start.*broken"):
        await SpeechEngine(settings, {"SARVAM_API_KEY": SpeechDouble.keys["SARVAM_API_KEY"]}).start()


PARENT = """
import asyncio, sys
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.pipeline.speech.settings import SpeechSettings

async def main():
    async with SpeechEngine(SpeechSettings(models_dir=sys.argv[1])) as engine:
        assert "piper" not in sys.modules
        groups = engine._models.recogniser, *engine._models.voices
        print(*(pid for group in groups for pid in group.pids), flush=True)
        await asyncio.sleep(600)

asyncio.run(main())
"""


async def test_a_downloaded_folder_works_offline_and_children_die_with_the_parent(engine, tmp_path):
    download = [sys.executable, "-P", "-c", "from haanji.cli import main; main()", "models", "download"]
    subprocess.run([*download, "--to", "models"], cwd=tmp_path, check=True)
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}
    command = [sys.executable, "-P", "-c", PARENT, tmp_path / "models"]
    with subprocess.Popen(command, env=offline, stdout=subprocess.PIPE) as parent:
        children = [int(pid) for pid in parent.stdout.readline().split()]
        parent.kill()
    assert len(children) == 3
    await until(lambda: not any(map(running, children)), 120)


async def test_the_children_do_not_import_pipecat():
    modules = "haanji.pipeline.speech.local.recogniser, haanji.pipeline.speech.local.piper"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {modules}; assert 'pipecat' not in sys.modules"], check=True
    )
