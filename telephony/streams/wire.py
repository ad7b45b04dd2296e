"""A stream's audio. Marks say what has been played; between them the position moves with the clock."""

from binascii import a2b_base64, b2a_base64
from collections import deque
from collections.abc import Callable

from haanji.media.buffered import BufferedWire
from haanji.media.samples import FRAME_MS, SILENCE, Samples
from haanji.telephony.streams.dialects import Dialect

MARK_EVERY_MS = 200
MOST_MARKS = 25


class StreamWire(BufferedWire):
    def __init__(self, dialect: Dialect, chunk_ms: int = FRAME_MS) -> None:
        super().__init__(marks=True)
        self.packets_received = 0
        self._dialect = dialect
        self._chunk_frames = chunk_ms // FRAME_MS
        self._least_frames = min(chunk_ms, dialect.least_audio_ms) // FRAME_MS
        self._write: Callable[..., None] | None = None
        self._chunk: list[bytes] = []
        self._now_ms = self._began_ms = self._marked_ms = self._played_ms = 0
        self._sounding = False
        self._marks: deque[tuple[int, int]] = deque(maxlen=MOST_MARKS)
        """The position of each mark that is still out, and when it was sent."""

    def attach(self, write: Callable[..., None], stream_id: str) -> None:
        self._write, self._stream_id = write, stream_id
        self._before, self._after = self._dialect.around_audio(stream_id)
        self.jitter.restart()

    def arrived(self, payload: str) -> None:
        self.packets_received += 1
        self.feed(self._dialect.decode(a2b_base64(payload)))

    def marked(self, name: str) -> None:
        """A mark came back. Those that `clear` shakes loose were forgotten with it, and prove nothing."""
        for position_ms, sent_at_ms in self._marks:
            if str(position_ms) == name:
                while self._marks.popleft()[0] != position_ms:
                    pass
                self._played_ms = max(self._played_ms, position_ms)
                self.expect_delay(self._now_ms - sent_at_ms)
                self.confirm(position_ms)
                return

    def transmit(self, frame: Samples | None) -> None:
        self._now_ms += FRAME_MS
        if self._began_ms < self._played_ms < self.sent_ms:  # A mark has shown that this speech is playing.
            unproven_ms = self._marks[0][0] if self._marks else self.sent_ms - len(self._chunk) * FRAME_MS
            if self._played_ms + FRAME_MS < unproven_ms:
                self._played_ms += FRAME_MS
                self.confirm(self._played_ms)
        if self._write is None:
            return
        if frame is not None:
            self._chunk.append(self._dialect.encode(frame))
            if len(self._chunk) < self._chunk_frames:
                return
        elif not (self._sounding or self._chunk):
            return
        messages = []
        if self._chunk:
            while len(self._chunk) < self._least_frames:
                self._chunk.append(self._dialect.encode(SILENCE))
            messages.append(self._before + b2a_base64(b"".join(self._chunk), newline=False) + self._after)
            self._chunk.clear()
        unmarked_ms = self.sent_ms - self._marked_ms
        if unmarked_ms >= (MARK_EVERY_MS if self._sounding and frame is not None else FRAME_MS):
            if not self._sounding:
                self._began_ms = self._marked_ms
            self._marked_ms = self.sent_ms
            self._marks.append((self.sent_ms, self._now_ms))
            messages.append(self._dialect.mark(self._stream_id, str(self.sent_ms)))
        self._sounding = frame is not None
        if messages:
            self._write(*messages)

    def flush(self) -> None:
        self._chunk.clear()
        self._marks.clear()
        self._began_ms = self._marked_ms = self._played_ms = self.sent_ms
        self._sounding = False
        if self._write is not None:
            self._write(self._dialect.clear(self._stream_id))
