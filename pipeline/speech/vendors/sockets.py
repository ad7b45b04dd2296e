"""The one place where the bundled vendors rely on a private method of Pipecat's, `_websocket_connect`.

Left alone, each connection loads the trusted certificates again, which stops every call's audio for over
20 ms, and deflates audio at 300 kB a socket. A test in test_adapter.py fails if that method changes.
"""

import asyncio
import ssl
from functools import cache
from typing import Any, ClassVar

import orjson
from pipecat.frames.frames import CancelFrame, TranscriptionFrame
from pipecat.processors.frame_processor import FrameProcessorSetup
from pipecat.services.ai_service import AIService
from pipecat.utils.time import time_now_iso8601
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from haanji.media.samples import RATE

_LARGEST_MESSAGE = 16 * 2**20
_GOODBYE_S = 0.5

STT_OPTIONS: dict[str, Any] = {"sample_rate": RATE, "enable_direct_mode": True, "audio_passthrough": False}
TTS_OPTIONS: dict[str, Any] = {"sample_rate": RATE, "enable_direct_mode": True, "stop_frame_timeout_s": 60}
"""These vendors say when a phrase is done, so Pipecat must not take a stall for its end."""


@cache
def tls_context() -> ssl.SSLContext:
    return ssl.create_default_context()


def open_socket(url: str, **options: Any) -> connect:
    lean = {"compression": None, "max_size": _LARGEST_MESSAGE, "ping_interval": 10, "ping_timeout": 5}
    tls = tls_context() if url.startswith("wss:") else None
    return connect(url, ssl=tls, close_timeout=_GOODBYE_S, **lean | options)  # type: ignore[arg-type]


def final(text: str | None, lang: Any = None, confidence: float | None = None) -> TranscriptionFrame:
    """The answer to a commit. Pipecat's services drop an empty one, and a cough would then be waited out."""
    return TranscriptionFrame(text or "", "", time_now_iso8601(), lang, {"confidence": confidence}, True)


class _Connection(ClientConnection):
    service: "VendorSocket | None" = None

    async def recv(self, decode: bool | None = None) -> Any:
        while True:
            try:
                message = await super().recv(decode)
            except ConnectionClosed as error:
                if self.service is None:
                    raise
                await self.service.push_error(f"the vendor closed the connection: {error}")
                await asyncio.Future()  # The adapter is closing the service, which must not reconnect.
            service = self.service
            if not (service and isinstance(message, str) and any(map(message.__contains__, service.watched))):
                return message
            if not await service.intercept(orjson.loads(message)):
                return message


class VendorSocket(AIService):
    """A mixin for Pipecat's websocket services. It lets a preset see the vendor's messages first."""

    watched: ClassVar[tuple[str, ...]] = ()
    """Only messages that hold one of these texts are parsed for `intercept`."""
    confirms: ClassVar[bool] = False
    """The vendor must accept the session before it is sent audio. `intercept` then sets `confirmed`."""

    def __init__(self, **arguments: Any) -> None:
        super().__init__(**arguments)
        self.confirmed = asyncio.Event()
        self._vendor_socket: _Connection | None = None

    async def intercept(self, message: dict[str, Any]) -> bool:
        """Returns true if the message is dealt with, so that Pipecat must not see it."""
        return False

    def address(self, url: str) -> str:
        return url

    async def setup(self, setup: FrameProcessorSetup) -> None:  # type: ignore[override]
        await super().setup(setup)
        if self.confirms:
            await self.confirmed.wait()

    async def cancel(self, frame: CancelFrame) -> None:
        if socket := self._vendor_socket:
            socket.service = None
            # Cutting the socket ends a goodbye that a stalled vendor ignores.
            asyncio.get_running_loop().call_later(_GOODBYE_S, socket.transport.abort)
        await super().cancel(frame)

    async def _websocket_connect(self, uri: str, **options: Any) -> ClientConnection:
        if self._vendor_socket:
            raise ConnectionError("the connection is closed")
        socket = await open_socket(self.address(uri), create_connection=_Connection, **options)
        assert isinstance(socket, _Connection)
        socket.service, self._vendor_socket = self, socket
        return socket
