"""Real calls for the rig to play: the profile's own dialogue and gateway, on a typed line."""

import asyncio
import io
from unittest.mock import patch

import numpy as np
import soundfile

from haanji.control.dialer.claim import Finished
from haanji.control.gateway.open import live_toolbox
from haanji.pipeline.dialogue import core
from haanji.pipeline.text_session import run_text_session
from haanji.telephony.events import Ended, EndReason
from haanji.telephony.webrtc.lines import TypedLine

WRONG_ADDRESS = ("Yes", "The address is wrong", "41 Nehru Road, Pune", "Yes", "Yes")


def tone():
    file = io.BytesIO()
    soundfile.write(file, 0.1 * np.sin(np.arange(16_000) / 3), 8000, format="FLAC")
    return file.getvalue()


def says(*answers):
    """The customer gives these answers in turn, and then hangs up. The recording is a tone."""

    async def play(rig, claim):
        left, call = list(answers), claim.call

        def answer():
            line.typed(left.pop(0)) if left else line.emit(Ended(EndReason.CALLER_HANGUP))

        def receive(message):
            if message["type"] == "listening":
                asyncio.get_running_loop().call_soon(answer)

        line, profile = TypedLine(call.phone, receive), rig.plane.catalog.get(call.profile)
        toolbox = live_toolbox(profile, call, rig.store)
        with patch.object(core, "READER_PATIENCE_S", None):  # A busy machine must not change a reading.
            ending = await run_text_session(
                line, core.FlowDialogue(profile, call, toolbox, claim.log), claim.log
            )
        recording = rig.plane.recordings.scratch / f"{call.attempt_id}.flac"
        recording.write_bytes(tone())
        return Finished(ending, recording=recording)

    return play


async def converse(rig, *answers, **request):
    rig.script = [says(*answers)]
    call_id = await rig.dispatch(**{"lang": "en-IN"} | request)
    await rig.run()
    return call_id
