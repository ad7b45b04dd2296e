import numpy as np
import pytest
import soundfile

from haanji.media.memory import MemoryWire
from haanji.media.recorder import Recorder
from tests.media.rig import LossyWire, Stepper, rms, silence, sine, utterance

CLICK = sine(1000, 60, 20000)


def onsets_ms(track):
    loud = np.flatnonzero(np.abs(track.astype(int)) > 8000)
    return (loud[np.diff(loud, prepend=-9999) > 2000] // 8).tolist()


async def tracks(recorder, path):
    assert await recorder.finish(path) == path
    samples, rate = soundfile.read(path, dtype="int16")
    assert rate == 8000
    return samples.T


async def test_both_sides_stay_in_step_for_five_minutes_with_loss(tmp_path):
    stepper, recorder = Stepper(), Recorder(tmp_path)
    call = stepper.call(LossyWire(0.03, seed=1), recorder=recorder, listen=False)
    for _ in range(30):
        call.wire.feed(np.concatenate([silence(2000), CLICK, silence(7940)]))
        stepper.run(5000)
        call.playout.add(utterance(np.concatenate([CLICK, silence(1000), CLICK])))
        stepper.run(500)
        call.playout.stop()
        stepper.run(4500)
        await until_spooled(tmp_path)
    caller, agent = await tracks(recorder, tmp_path / "call.flac")
    assert len(caller) == 300 * 8000
    assert onsets_ms(caller) == pytest.approx(list(range(2000, 300_000, 10_000)), abs=20)
    assert onsets_ms(agent) == list(range(5000, 300_000, 10_000))


async def until_spooled(folder):
    """A stepped clock outruns any disk. Finishing an empty recorder waits for the shared spooler."""
    await Recorder(folder).finish(folder / "empty.flac")


async def test_audio_cleared_from_a_carriers_buffer_is_absent(tmp_path):
    stepper, recorder = Stepper(), Recorder(tmp_path)
    call = stepper.call(MemoryWire(buffer_ms=1000), recorder=recorder, listen=False)
    call.playout.add(utterance(sine(440, 9000)))
    stepper.run(4100)
    call.playout.stop()
    stepper.run(1000)
    _, agent = await tracks(recorder, tmp_path / "call.flac")
    assert np.count_nonzero(agent) == pytest.approx(np.count_nonzero(call.wire.heard()), abs=80)


@pytest.mark.parametrize("name", ["call.flac", "call.opus"])
async def test_a_muted_stretch_is_silent_and_keeps_its_length(tmp_path, name):
    recorder = Recorder(tmp_path / "spool")
    for muted in (False, True, False):
        recorder.mute(muted)
        for _ in range(50):
            recorder.write(sine(400, 20), sine(800, 20))
    both = await tracks(recorder, tmp_path / name)
    assert both.shape == (2, 24000)
    assert rms(both[:, 8800:15200]) < 20 and rms(both[:, 16800:]) > 4000
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == [name]
    assert (tmp_path / name).stat().st_mode & 0o077 == 0


async def test_an_erased_stretch_is_gone_from_the_callers_side_even_across_blocks(tmp_path):
    recorder = Recorder(tmp_path)
    for _ in range(1100):
        recorder.write(sine(400, 20), sine(800, 20))
    recorder.erase(9000, 11000)
    caller, agent = (await tracks(recorder, tmp_path / "call.flac")).reshape(2, 22, -1).any(axis=2)
    assert [second for second, heard in enumerate(caller) if not heard] == [9, 10] and agent.all()


async def test_a_discarded_recording_leaves_nothing(tmp_path):
    recorder = Recorder(tmp_path)
    for count in range(600):
        recorder.write(sine(400, 20), None)
        if count == 300:
            recorder.discard()
    assert await recorder.finish(tmp_path / "call.flac") is None
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("broken", ["spool", "output"])
async def test_a_disk_failure_does_not_reach_the_call(tmp_path, broken):
    (tmp_path / broken).write_text("a file where a folder should be")
    stepper, recorder = Stepper(), Recorder(tmp_path / "spool")
    call = stepper.call(recorder=recorder, listen=False)
    stepper.run(10_000)
    assert await recorder.finish(tmp_path / "output" / "call.flac") is None
    assert not call.channel.closed
