"""A carrier's audio stream as an audio line."""

from typing import Any

from haanji.media.samples import FRAME_MS
from haanji.telephony.carrier.line import CarrierApi
from haanji.telephony.events import Digit, Ended, EndReason
from haanji.telephony.line import AudioLine, LineInfo
from haanji.telephony.route import Dial
from haanji.telephony.streams.attach import Message, SocketLine
from haanji.telephony.streams.dialects import Dialect
from haanji.telephony.streams.socket import DirectSocket
from haanji.telephony.streams.wire import StreamWire

MEDIA_TIMEOUT_S = 30
KEYS = frozenset("0123456789*#ABCD")


class StreamLine(SocketLine, AudioLine):
    wire: StreamWire

    def __init__(
        self,
        account: CarrierApi,
        info: LineInfo,
        origin: str,
        dial: Dial | None,
        dialect: Dialect,
        chunk_ms: int = FRAME_MS,
    ) -> None:
        super().__init__(account, info, origin, dial)
        self.wire = StreamWire(dialect, chunk_ms)
        self._dialect = dialect
        self._packets_seen = -1

    def attach(self, socket: DirectSocket, first: Message) -> None:
        start, dialect = first["start"], self._dialect
        self._stream_id = str(start.get(dialect.stream_key) or first[dialect.stream_key])
        self.provider_id = self.provider_id or str(start.get(dialect.call_key, ""))
        self.wire.attach(socket.write, self._stream_id)
        super().attach(socket, first)

    def receive(self, message: Message) -> None:
        match message["event"]:
            case "media":
                self.wire.arrived(message["media"]["payload"])
            case "mark":
                self.wire.marked(message["mark"]["name"])
            case "playedStream":
                self.wire.marked(message["name"])
            case "dtmf" if (key := str(message["dtmf"]["digit"])) in KEYS:
                self.emit(Digit(key))
            case "stop":
                self.close_socket()

    def release(self) -> None:
        if self.socket and self._dialect.says_stop:
            self.socket.write(self._dialect.message("stop", self._stream_id))
        super().release()

    async def check(self) -> None:
        if self.socket and self.wire.packets_received != self._packets_seen:
            self._packets_seen = self.wire.packets_received
            stopped = Ended(
                EndReason.MEDIA_TIMEOUT, f"{self.account.title} sent no audio for {MEDIA_TIMEOUT_S} s"
            )
            self.expect(MEDIA_TIMEOUT_S + self.account.settings.poll_s, stopped)
        await super().check()

    def detach(self, socket: DirectSocket | None) -> None:
        if socket is self.socket:
            self.expect_nothing()  # No audio comes while a transfer rings.
        super().detach(socket)

    def report(self) -> dict[str, Any]:
        quality = {"packets_received": self.wire.packets_received, "concealed": self.wire.jitter.concealed}
        return super().report() | {"quality": quality}
