"""The HTTP server's limits, and the supervisor's choices, with no engine behind them."""

import asyncio
import os
import socket
import sys
from contextlib import AsyncExitStack, asynccontextmanager
from types import SimpleNamespace

import pytest
from starlette.responses import PlainTextResponse

from haanji import connections
from haanji.connections import MAX_HEAD_BYTES, serving
from haanji.shutdown import Shutdown
from haanji.telephony.events import Digit
from haanji.telephony.line import MAX_EVENTS
from haanji.telephony.sip.address import Peer
from haanji.telephony.sip.settings import SipSettings
from haanji.telephony.webrtc.lines import TypedLine
from haanji.workers.front import Front, Seat
from haanji.workers.link import MOST_WAITING, Link, link_pair
from haanji.workers.member import BEAT_S, Member, Orders
from haanji.workers.supervisor import HUNG_S, Supervisor, installed_python
from tests.support import until


def app_named(name):
    async def app(scope, receive, send):
        size, more = 0, True
        while more:
            message = await receive()
            size, more = size + len(message.get("body", b"")), message.get("more_body")
        await PlainTextResponse(f"{name} {size}\n")(scope, receive, send)

    return app


@asynccontextmanager
async def connected(listener):
    reader, writer = await asyncio.open_connection(*listener.getsockname())

    async def ask(target, body=b"", header="x", pieces=1):
        request = (
            f"POST {target} HTTP/1.1\r\nx: {header}\r\ncontent-length: {len(body)}\r\n\r\n".encode() + body
        )
        for piece in range(pieces - 1):
            writer.write(request[piece : piece + 1])
            await asyncio.sleep(0.002)
        writer.write(request[pieces - 1 :])
        await reader.readuntil(b"\r\n\r\n")
        return (await reader.readline()).decode().strip()

    yield ask
    writer.close()


async def test_a_head_has_a_size_limit_and_a_deadline(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        async with serving(app_named("one"), listener), connected(listener) as ask:
            for _ in range(3):
                assert await ask("/", bytes(300_000), "x" * (MAX_HEAD_BYTES - 100)) == "one 300000"
            assert "over the limit of 65,536 bytes" in await ask("/", header="x" * MAX_HEAD_BYTES)
            monkeypatch.setattr(connections, "HEAD_S", 0.05)
            reader, writer = await asyncio.open_connection(*listener.getsockname())
            writer.write(b"GET / HT")
            assert await reader.read() == b""
            writer.close()


@pytest.fixture
async def front():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        front = Front(listener, SipSettings())
        front.listener = listener
        yield front
        for number, seat in list(front.seats.items()):
            seat.link.close()
            front.unseat(number)


async def test_each_request_on_one_connection_reaches_the_worker_that_it_names(front):
    async with AsyncExitStack() as stack:
        members = {}
        for number, name in enumerate("ab"):
            ours, theirs = link_pair()
            member = Member(
                theirs, Orders(config=None, role="all", url="", sip_port=0, tls_port=0), Shutdown()
            )
            stack.callback(member.link.close)
            member.worker_id, members[name] = name, member
            await stack.enter_async_context(serving(app_named(name), member))
            front.seat(number, Seat(name, Link(ours, {"http": front.pass_on}, print), has_room=True))
        ask = await stack.enter_async_context(connected(front.listener))
        assert await ask("/") == "a 0"
        descriptors = len(os.listdir("/proc/self/fd"))
        for _ in range(20):
            assert await ask("/twilio/status/key/w/b?n=1", bytes(1_000_000)) == "b 1000000"
            assert await ask("/retell/tool?worker=a", b"{}") == "a 2"
        assert await ask("/x/w/b", pieces=20) == "b 0"
        assert len(os.listdir("/proc/self/fd")) == descriptors
        assert await ask("/x/w/gone") in ("a 0", "b 0")
        members["b"].is_busy, front.seats[1].draining = lambda: True, True
        assert [await ask(target) for target in ("/x/w/b", "/calls", "/x/w/b")] == ["b 0", "a 0", "b 0"]


async def test_sip_goes_to_the_calls_worker_and_new_calls_to_the_idlest(front):
    got = []
    for number, calls in ((11, 5), (22, 0), (33, 0)):
        link = SimpleNamespace(send=lambda *message, number=number: got.append(number), close=print)
        front.seat(number, Seat(str(number), link, calls, has_room=True))
    front.seats[33].draining = True
    for message in [
        b"INVITE sip:a SIP/2.0\r\nCall-ID: one\r\n\r\n",
        *[b"INVITE sip:a SIP/2.0\r\ni:%d\r\n\r\n" % number for number in range(5)],
        b"CANCEL sip:a SIP/2.0\r\ncall-id :one\r\n\r\n",
        b"BYE sip:a SIP/2.0\r\nCall-ID: x\r\nFrom: <a>;tag=%bw99\r\nTo: <b>;tag=%bw33\r\n\r\n"
        % (b"0" * 20, b"f" * 20),
        b"not SIP at all",
    ]:
        front.received(message, Peer("udp", "127.0.0.1", 5060))
    assert got == [22, 22, 22, 22, 22, 11, 22, 33]


async def test_a_link_keeps_order_and_bounds_what_waits_for_a_stalled_process():
    ours, theirs = link_pair()
    sender, got, closed = Link(ours, {}, print), [], []
    sender.send("from a later version")
    for number in range(2 * MOST_WAITING):
        sender.send("n", number, bytes(2000))
    Link(theirs, {"n": lambda number, _: got.append(number)}, lambda: closed.append(True))
    await until(lambda: not sender._waiting)
    sender.close()
    await until(lambda: closed)
    assert got == list(range(len(got))) and MOST_WAITING <= len(got) < 2 * MOST_WAITING


async def test_a_line_that_floods_us_with_events_is_hung_up():
    line, events = TypedLine("+919800000001", lambda message: None), []
    line.listen(events.append)
    for _ in range(2 * MAX_EVENTS):
        line.emit(Digit("1"))
    await line.wait_ended()
    assert len(events) <= MAX_EVENTS + 1


def test_new_workers_come_from_the_install_that_the_link_now_names(tmp_path, monkeypatch):
    link = tmp_path / "current"
    monkeypatch.setattr(sys, "argv", [str(link / "bin/haanji")])
    assert installed_python() == sys.executable
    for version in (tmp_path / "1", tmp_path / "2"):
        (version / "bin").mkdir(parents=True)
        (version / "pyvenv.cfg").touch()
        (version / "bin/python").symlink_to(sys.executable)
        link.unlink(missing_ok=True)
        link.symlink_to(version)
        assert installed_python() == str(version / "bin/python")


async def test_a_worker_that_goes_silent_is_passed_over_and_then_killed(front):
    supervisor, killed = Supervisor(None, None, "all", 2), []
    supervisor._front = front
    for number in (1, 2):
        front.seat(number, Seat(str(number), SimpleNamespace(close=print), calls=number, has_room=True))
        process = SimpleNamespace(kill=lambda number=number: killed.append(number))
        supervisor._workers.append(SimpleNamespace(number=number, process=process))
    for beat in range(round(HUNG_S / BEAT_S)):
        assert not killed
        supervisor._watch_for_hangs()
        front.seats[2].silent_beats = 0
        assert front._choose() == (1 if beat * BEAT_S < 2 else 2)
    assert killed == [1]
