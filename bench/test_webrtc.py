"""Browser calls: the time to connect, and the CPU of carrying audio. Both ends run in this process."""

import asyncio
import statistics
import time

import uvloop
from aiortc import RTCConfiguration, RTCPeerConnection, RTCRtpCodecCapability, RTCSessionDescription

from haanji.media.clock import MediaClock
from haanji.media.samples import RATE
from haanji.telephony.webrtc.peer import RtcLine, RtcWire

CALLS, TALK_S = 20, 4


async def connect():
    browser, wire = RTCPeerConnection(RTCConfiguration([])), RtcWire()
    audio = browser.addTransceiver(wire.voice)
    audio.setCodecPreferences([RTCRtpCodecCapability("audio/PCMU", RATE, 1)])
    audio.receiver._handle_rtp_packet = wire.take
    ice = audio.sender.transport.transport._connection
    gather = ice.get_component_candidates
    ice.get_component_candidates = lambda component, addresses: gather(component, ["127.0.0.1"])
    await browser.setLocalDescription(await browser.createOffer())
    began = time.perf_counter()
    line = RtcLine("", lambda message: None, [], loopback=True)
    answer = await line.negotiate(browser.localDescription.sdp)
    await browser.setRemoteDescription(RTCSessionDescription(answer, "answer"))
    await line.answer()
    wire.open = True
    return line, browser, wire, 1000 * (time.perf_counter() - began)


async def talk():
    lines, browsers, wires, connects_ms = zip(*[await connect() for _ in range(CALLS)], strict=True)
    clock = MediaClock()
    for wire in (*wires, *(line.wire for line in lines)):
        clock.open(wire, lambda event: None, listen=False)
    clock.start()
    began = time.process_time()
    await asyncio.sleep(TALK_S)
    cpu_s = time.process_time() - began
    clock.close()
    await asyncio.gather(*(end.close() for end in (*lines, *browsers)))
    assert all(line.wire.received > 40 * TALK_S for line in lines)
    return {
        "connect_p50_ms": round(statistics.median(connects_ms)),
        "cpu_ms_per_call_second_each_end": round(1000 * cpu_s / CALLS / TALK_S / 2, 1),
    }


def test_twenty_browser_calls(benchmark):
    figures = benchmark.pedantic(lambda: uvloop.run(talk()), rounds=1)
    benchmark.extra_info.update(figures)
    assert figures["connect_p50_ms"] < 500
