"""Our own framing, against the websockets library's."""

import inspect
import random
from types import SimpleNamespace

import pytest
import uvicorn
from uvicorn.server import ServerState
from websockets.client import ClientProtocol
from websockets.frames import Opcode
from websockets.uri import parse_uri

from haanji.connections import DirectProtocol, _Connection, _Server
from tests.support import until

SIZES = (0, 1, 125, 126, 127, 400, 65_535, 65_536, 70_000)


@pytest.fixture
async def ends():
    client, taken, written, aborted = ClientProtocol(parse_uri("ws://127.0.0.1/")), [], [], []

    async def app(scope, receive, send):
        scope["extensions"]["direct"].on_text = taken.append
        await receive()
        await send({"type": "websocket.accept"})
        await receive()

    transport = SimpleNamespace(
        write=written.append,
        is_closing=lambda: False,
        get_extra_info=lambda name, default=None: default,
        abort=lambda: aborted.append(True),
        close=lambda: None,
    )
    server = DirectProtocol(
        uvicorn.Config(app, log_config=None, ws_max_size=100_000, ws_per_message_deflate=False),
        ServerState(),
        {},
    )
    server.connection_made(transport)
    client.send_request(client.connect())
    server.data_received(b"".join(client.data_to_send()))
    await until(lambda: written)
    client.receive_data(written.pop())
    client.events_received()
    yield SimpleNamespace(client=client, server=server, taken=taken, written=written, aborted=aborted)
    server.connection_lost(None)


@pytest.mark.parametrize("seed", range(5))
async def test_messages_survive_any_cuts_fragments_and_pings(ends, seed):
    rng, client = random.Random(seed), ends.client
    messages = [rng.randbytes(size).hex()[:size].encode() for size in rng.choices(SIZES, k=20)]
    for message in messages:
        if rng.random() < 0.3:
            client.send_text(message[:50], fin=False)
            client.send_ping(b"there?")
            client.send_continuation(message[50:], fin=True)
        else:
            client.send_text(message)
        ends.server.write(message)
    data = b"".join(client.data_to_send())
    while data:
        size = rng.choice((1, 2, 3, 7, 130, 30_000))
        ends.server.data_received(data[:size])
        data = data[size:]
    client.receive_data(b"".join(ends.written))
    frames = client.events_received()
    assert ends.taken == messages == [frame.data for frame in frames if frame.opcode is Opcode.TEXT]
    assert any(frame.opcode is Opcode.PONG for frame in frames)


async def test_a_message_past_the_limit_is_refused_at_its_header(ends):
    ends.client.send_text(b"x" * 100_001)
    ends.server.data_received(b"".join(ends.client.data_to_send())[:10])
    assert ends.aborted


@pytest.mark.parametrize(
    ("ours", "overrides"),
    [
        (DirectProtocol, "handle_connect data_received send_receive_event_to_app"),
        (
            _Connection,
            "connection_made connection_lost data_received on_headers_complete on_message_complete",
        ),
        (_Server, "capture_signals"),
    ],
)
def test_uvicorn_still_has_the_methods_that_we_override(ours, overrides):
    """After a rename, an override would silently never be called."""
    for name in overrides.split():
        theirs = inspect.signature(getattr(ours.__base__, name))
        assert list(inspect.signature(vars(ours)[name]).parameters) == list(theirs.parameters), name


async def test_uvicorn_still_has_the_attributes_that_we_read(ends):
    http = _Connection(ends.server.config, ServerState(), {})
    assert {"scope", "close_sent", "frames", "queue", "transport", "config"} <= vars(ends.server).keys()
    assert {"loop", "cycle", "connections", "transport"} <= vars(http).keys()
    assert callable(http.send_400_response)
