"""One phrase of the agent's speech, and how much of it the caller has heard."""

from bisect import bisect_left
from itertools import accumulate

import numpy as np

from haanji.media.samples import FRAME_SAMPLES, SAMPLES_PER_MS, Samples

# Stands in for the length of a phrase that is still being synthesized.
TYPICAL_MS_PER_LETTER = 65


class Utterance:
    """A voice fills it while a playout drains it. Appended arrays are shared, never copied or changed."""

    def __init__(self, text: str = "") -> None:
        self.text = text
        self.word_marks: list[int] = []
        self.start_ms: int | None = None
        self.finished = False
        self.drained = False
        """Whether it is finished and has all been read."""
        self.stopped = False
        self.complete = False
        self.samples_read = 0
        self.samples_heard = 0
        self._length = 0
        self._chunks: list[Samples] = []
        self._chunk = 0
        self._offset = 0

    def append(self, samples: Samples) -> None:
        if len(samples) and not (self.stopped or self.finished):
            self._chunks.append(samples)
            self._length += len(samples)

    def mark_word(self, offset_ms: int) -> None:
        """The phrase's next word starts this far into its audio."""
        if not self.stopped:
            self.word_marks.append(offset_ms)

    def finish(self) -> None:
        if not self.stopped:
            self.finished, self.drained = True, self.samples_read == self._length

    @property
    def duration_ms(self) -> int:
        """The length of the audio appended so far."""
        return self._length // SAMPLES_PER_MS

    @property
    def heard_ms(self) -> int:
        """The furthest point that the caller has heard."""
        return self.samples_heard // SAMPLES_PER_MS

    @property
    def words_heard(self) -> int:
        """Words heard at least to their middle: by the voice's marks, else in proportion to letters."""
        words = self.text.split()
        if not self.samples_heard or not words:
            return 0
        if self.complete:
            return len(words)
        letters = [0, *accumulate(len(word) + 1 for word in words)]
        end_ms = self.duration_ms
        if not self.finished:
            end_ms = max(end_ms, letters[-1] * TYPICAL_MS_PER_LETTER)
        starts = self.word_marks[: len(words)] or [0]
        last, last_ms = len(starts) - 1, starts[-1]
        ms_per_letter = max(end_ms - last_ms, 0) / (letters[-1] - letters[last])
        edges = starts + [last_ms + (n - letters[last]) * ms_per_letter for n in letters[last + 1 :]]
        return bisect_left([(edges[i] + edges[i + 1]) / 2 for i in range(len(words))], self.heard_ms)

    @property
    def heard_text(self) -> str:
        return " ".join(self.text.split()[: self.words_heard])

    def read(self) -> Samples | None:
        """The next frame, or None until a whole one is here. The last is padded with silence."""
        count = self._length - self.samples_read
        if count > FRAME_SAMPLES:
            count = FRAME_SAMPLES
        elif not count or (count < FRAME_SAMPLES and not self.finished):
            return None
        else:
            self.drained = self.finished
        self.samples_read += count
        end = self._offset + FRAME_SAMPLES
        chunk = self._chunks[self._chunk]
        if end <= len(chunk):
            frame = chunk[self._offset : end]
            self._offset = end
            return frame
        frame = np.zeros(FRAME_SAMPLES, np.int16)
        filled = 0
        while filled < count:
            if self._offset == len(self._chunks[self._chunk]):
                self._chunk += 1
                self._offset = 0
            part = self._chunks[self._chunk][self._offset : self._offset + count - filled]
            frame[filled : filled + len(part)] = part
            filled += len(part)
            self._offset += len(part)
        return frame

    def rewind(self) -> None:
        self.samples_read = self._chunk = self._offset = 0
        self.drained = self.finished and not self._length

    def release(self) -> None:
        """Let go of the audio, as a transcript may keep this object for the whole call."""
        self._chunks = []
