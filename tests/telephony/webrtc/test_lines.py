import asyncio
import inspect

import numpy as np
import pytest
from aiortc import RTCConfiguration, RTCPeerConnection
from aiortc.rtp import RtpPacket

from haanji.media.g711 import PCMU
from haanji.media.samples import FRAME_SAMPLES
from haanji.telephony.route import RouteError
from haanji.telephony.webrtc.pcm import PcmLine, PcmWire
from haanji.telephony.webrtc.peer import RtcLine, RtcWire


def tone(hz, rate, seconds=0.2):
    return (10_000 * np.sin(2 * np.pi * hz * np.arange(int(rate * seconds)) / rate)).astype(np.int16)


def level(samples, hz, rate):
    """Of the last tenth of a second, relative to `tone`."""
    tail = samples[-rate // 10 :]
    return abs(np.fft.rfft(tail)[hz // 10]) / len(tail) * 2 / 10_000


@pytest.mark.parametrize(("hz", "heard_at", "expected"), [(1000, 1000, 1), (3000, 3000, 1), (6000, 2000, 0)])
def test_pcm_keeps_the_phone_band_however_it_is_cut(hz, heard_at, expected):
    wire, data = PcmWire(print), tone(hz, 16_000).tobytes()
    for start in range(0, len(data), 333):
        wire.hear(data[start : start + 333])
    heard = np.concatenate([wire.receive(0) for _ in range(10)])
    assert level(heard, heard_at, 8000) == pytest.approx(expected, abs=0.01)


def test_pcm_goes_out_at_16_khz_and_only_while_speaking():
    sent = []
    wire = PcmWire(sent.append)
    for frame in (*tone(1000, 8000).reshape(-1, FRAME_SAMPLES), None):
        wire.send(frame, 0)
    wire.clear()
    assert sent.pop() == {"type": "clear"}
    assert [len(message) for message in sent] == [640] * 10
    audio = np.frombuffer(b"".join(sent), "<i2")
    assert (level(audio, 1000, 16_000), level(audio, 7000, 16_000)) == pytest.approx((1, 0), abs=0.01)


async def test_audio_that_is_too_large_or_too_fast_is_refused():
    line = PcmLine("", print)
    with pytest.raises(RouteError, match="one second"):
        line.hear(bytes(32_002))
    with pytest.raises(RouteError, match="faster"):
        for _ in range(60):
            line.hear(bytes(32_000))


async def test_rtp_is_put_in_order_across_a_timestamp_wrap():
    wire = RtcWire()
    for number in (0, 2, 1):
        payload = PCMU.encode(np.full(FRAME_SAMPLES, 4000 * (number + 1), np.int16))
        await wire.take(RtpPacket(timestamp=(number - 1) * FRAME_SAMPLES % 2**32, payload=payload), 0)
    assert [round(wire.receive(0)[0] / 4000) for _ in range(3)] == [1, 2, 3]


async def test_on_loopback_only_loopback_is_offered_and_the_offers_addresses_get_nothing():
    loop, received = asyncio.get_running_loop(), []

    class Listener(asyncio.DatagramProtocol):
        def datagram_received(self, data, address):
            received.append(data)

    bystander, _ = await loop.create_datagram_endpoint(Listener, ("127.0.0.1", 0))
    port = bystander.get_extra_info("sockname")[1]
    browser = RTCPeerConnection(RTCConfiguration([]))
    browser.addTransceiver("audio")
    offer = (
        await browser.createOffer()
    ).sdp + f"a=candidate:1 1 udp 2130706431 127.0.0.1 {port} typ host\r\n"
    line = RtcLine("", print, [f"stun:127.0.0.1:{port}"], loopback=True)
    answer = await line.negotiate(offer)
    await asyncio.sleep(0.2)
    await asyncio.gather(line.close(), browser.close())
    bystander.close()
    assert [row.split()[4] for row in answer.splitlines() if row.startswith("a=candidate")] == ["127.0.0.1"]
    assert "PCMU" in answer and "opus" not in answer
    assert received == []


async def test_aiortc_still_has_the_private_parts_that_we_replace():
    """If one were renamed, setting it would raise nothing, and browser calls would go deaf."""
    peer = RTCPeerConnection(RTCConfiguration([]))
    audio = peer.addTransceiver("audio")
    assert list(inspect.signature(audio.receiver._handle_rtp_packet).parameters) == [
        "packet",
        "arrival_time_ms",
    ]
    assert "receiver._handle_rtp_packet(" in inspect.getsource(type(audio.receiver.transport))
    ice = audio.sender.transport.transport._connection
    assert list(inspect.signature(ice.get_component_candidates).parameters)[:2] == ["component", "addresses"]
    await peer.close()
