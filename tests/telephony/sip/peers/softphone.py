"""Runs baresip or pyVoIP for one call, in a process of its own, as both keep threads and global state.

It plays a tone and appends what it hears to `heard.raw`. Each line of standard input is a command.
"""

import asyncio
import json
import sys
import threading
import time
from contextlib import suppress

import numpy as np


def tone(hz=400):
    return (8000 * np.sin(2 * np.pi * hz * np.arange(800) / 8000)).astype(np.int16)


def append(name, data):
    with open(name, "ab") as file:
        file.write(data)


async def run_baresip(port, their_port, transport, pem, calls, hz=400, password=""):
    import baresip

    extra = f"sip_listen 127.0.0.1:{port}\nsip_certificate {pem}\nsip_cafile {pem}\nsip_verify_server yes\n"
    runtime = baresip.Runtime()
    await runtime.start(baresip.Config(net_interface="127.0.0.1", extra_config_text=extra))
    params = ("mediaenc=srtp-mand",) if transport == "tls" else ()
    account = baresip.Account(
        "+919800000001", "127.0.0.1", password, reg_interval=0, transport=transport, extra_params=params
    )
    agent, incoming = await baresip.UserAgent.create(runtime, account), asyncio.Queue()
    agent.on_incoming(incoming.put_nowait)
    append("ready", b"")
    if calls:
        call = await agent.dial(f"sip:100@127.0.0.1:{their_port};transport={transport}")
        append("dialled", b"")
    else:
        call = await incoming.get()
        await call.answer()
    await call.wait_established()
    call.on_dtmf(lambda event: append("digits", event.digit.encode()))
    call.on_rtcp(lambda _: append("rtcp", b""))

    async def pump():
        while call.state is not baresip.CallState.CLOSED:
            with suppress(baresip.BaresipError):
                append("heard.raw", call.audio.read(16000))
                if hz:
                    call.audio.write(tone(hz)[:320].tobytes())
            await asyncio.sleep(0.03)
        append("closed", b"")

    task = asyncio.create_task(pump())
    while words := (await asyncio.to_thread(sys.stdin.readline)).split():
        if words[0] == "say":
            speech = np.fromfile(words[1], np.int16).tobytes()
            while speech := speech[call.audio.write(speech) :]:
                await asyncio.sleep(0.02)
        else:
            with suppress(baresip.errors.StaleHandleError):  # A key may end the call while it is held down.
                await getattr(call, words[0])(*words[1:])
    task.cancel()


def run_pyvoip(port, their_port, rtp_port, calls):
    from pyVoIP.VoIP import CallState, VoIPPhone

    def talk(call):
        if not calls:
            call.answer()
        while call.state is not CallState.ANSWERED:
            time.sleep(0.02)
        call.write_audio((np.tile(tone(), 300) // 256 + 128).astype(np.uint8).tobytes())
        threading.Thread(target=lambda: sys.stdin.readline() and call.hangup(), daemon=True).start()
        while call.state is CallState.ANSWERED:
            heard = np.frombuffer(call.read_audio(160, blocking=True), np.uint8)
            append("heard.raw", ((heard.astype(np.int16) - 128) * 256).tobytes())

    phone = VoIPPhone("127.0.0.1", their_port, "1001", "secret", "127.0.0.1", talk, port, rtp_port, rtp_port)
    phone.start()
    append("ready", b"")
    if calls:
        talk(phone.call("100"))
    threading.Event().wait()


if __name__ == "__main__":
    options = json.loads(sys.argv[2])
    asyncio.run(run_baresip(**options)) if sys.argv[1] == "baresip" else run_pyvoip(**options)
