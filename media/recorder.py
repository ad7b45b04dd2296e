"""A two-channel recording on the call's sample clock: the caller on the left, the agent on the right."""

import asyncio
import logging
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import IO

import numpy as np

from haanji.media.priority import give_way
from haanji.media.samples import FRAME_MS, RATE, SAMPLES_PER_MS, SILENCE, Samples

logger = logging.getLogger(__name__)

BLOCK_FRAMES = 100
MAX_BLOCKS_WAITING = 150
OPUS_BITS_PER_S = 24_000
FLAC_LEVEL = 0.4  # On calls, the files are as small as at the default level, for a quarter less CPU.

# One thread keeps each recorder's blocks in order.
_spooler = ThreadPoolExecutor(1, "recorder", give_way)
_encoder = ThreadPoolExecutor(2, "encoder", give_way)


class Recorder:
    """Holds at most four seconds in memory. The rest is in a nameless file, which no crash leaves behind."""

    def __init__(self, spool_folder: Path) -> None:
        self._folder = spool_folder
        self._spool: IO[bytes] | None = None
        self._caller: list[Samples] = []
        self._agent: list[Samples] = []
        self._erased: list[tuple[int, int]] = []
        self._muted = False
        self._stopped = False
        self._failed = False
        self._blocks_queued = 0
        self._blocks_written = 0

    def write(self, caller: Samples | None, agent: Samples | None) -> None:
        if self._stopped:
            return
        self._caller.append(SILENCE if caller is None or self._muted else caller)
        self._agent.append(SILENCE if agent is None or self._muted else agent)
        if len(self._caller) == 2 * BLOCK_FRAMES:
            self._hand_over(BLOCK_FRAMES)

    def retract(self, duration_ms: int) -> None:
        """Erase the agent's latest audio, which was sent but never played."""
        count = duration_ms // FRAME_MS
        for index in reversed(range(len(self._agent))):
            if not count:
                break
            if self._agent[index] is not SILENCE:
                self._agent[index] = SILENCE
                count -= 1

    def mute(self, on: bool) -> None:
        """Record silence on both sides, as the agent may read a secret back. The timeline is kept."""
        self._muted = on

    def erase(self, start_ms: int, end_ms: int) -> None:
        """Leave a stretch of the caller's side out of the finished file: it turned out to hold a secret."""
        self._erased.append((start_ms * SAMPLES_PER_MS, end_ms * SAMPLES_PER_MS))

    def discard(self) -> None:
        """Stop, and delete what was recorded."""
        self._stopped = True
        self._caller, self._agent = [], []
        _spooler.submit(self._take_spool).add_done_callback(lambda taken: _close(taken.result()))

    async def finish(self, path: Path) -> Path | None:
        """Write a `.flac` or `.opus` file. None if there is nothing to keep, or it could not be written."""
        if self._caller:
            self._hand_over(len(self._caller))
        self._stopped = True
        spool = await asyncio.wrap_future(_spooler.submit(self._take_spool))
        if spool is None:
            return None
        try:
            await asyncio.wrap_future(_encoder.submit(_encode, spool, path, self._erased))
        except Exception:
            logger.exception("could not write the recording %s", path.name)
            return None
        return path

    def _hand_over(self, count: int) -> None:
        if self._blocks_queued - self._blocks_written >= MAX_BLOCKS_WAITING:
            logger.error("a recording was cut short: the disk is too slow")
            self._stopped = True
        else:
            self._blocks_queued += 1
            _spooler.submit(self._append, self._caller[:count], self._agent[:count])
        del self._caller[:count], self._agent[:count]

    def _append(self, caller: list[Samples], agent: list[Samples]) -> None:
        try:
            if not self._failed:
                if self._spool is None:
                    self._folder.mkdir(0o700, parents=True, exist_ok=True)
                    self._spool = tempfile.TemporaryFile(dir=self._folder, buffering=0)  # noqa: SIM115
                self._spool.write(np.column_stack([np.concatenate(caller), np.concatenate(agent)]).data)
        except OSError as error:
            logger.error("a recording was cut short: %s", error)
            self._failed = self._stopped = True
        self._blocks_written += 1

    def _take_spool(self) -> IO[bytes] | None:
        spool, self._spool = self._spool, None
        return spool


def _close(spool: IO[bytes] | None) -> None:
    if spool is not None:
        spool.close()


def _encode(spool: IO[bytes], path: Path, erased: list[tuple[int, int]]) -> None:
    with spool:
        write = {".flac": _write_flac, ".opus": _write_opus}[path.suffix]
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        descriptor, partial = tempfile.mkstemp(".partial", dir=path.parent)
        os.close(descriptor)
        try:
            write(_blocks(spool, erased), partial)
            os.replace(partial, path)
        finally:
            Path(partial).unlink(missing_ok=True)


def _blocks(spool: IO[bytes], erased: list[tuple[int, int]]) -> Iterator[Samples]:
    at = spool.seek(0)
    while data := bytearray(spool.read(10 * RATE * 4)):
        block = np.frombuffer(data, np.int16, len(data) // 4 * 2).reshape(-1, 2)
        for start, end in erased:
            block[max(start - at, 0) : max(end - at, 0), 0] = 0
        at += len(block)
        yield block


def _write_flac(blocks: Iterator[Samples], path: str) -> None:
    import soundfile

    with soundfile.SoundFile(
        path, "w", RATE, 2, "PCM_16", format="FLAC", compression_level=FLAC_LEVEL
    ) as output:
        for block in blocks:
            output.write(block)
    # libsndfile does not report what a full disk refuses as the file is closed.
    if not len(soundfile.read(path, frames=1, start=-1)[0]):
        raise OSError("the file is incomplete")


def _write_opus(blocks: Iterator[Samples], path: str) -> None:
    """libsndfile encodes only at full complexity, which costs several times what the call did."""
    import av

    with av.open(path, "w", format="ogg") as output:
        stream = output.add_stream("libopus", RATE, {"compression_level": "0", "frame_duration": "60"})
        stream.layout, stream.bit_rate = "stereo", OPUS_BITS_PER_S
        for block in blocks:
            frame = av.AudioFrame.from_ndarray(block.reshape(1, -1), format="s16", layout="stereo")
            frame.sample_rate = RATE
            output.mux(stream.encode(frame))
        output.mux(stream.encode(None))
