"""The receptionist puts a caller through, in the whole engine, between two baresip phones."""

import aiohttp
import numpy as np
import pytest

from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.simulator.rig import loopback
from tests.doubles.chat import ChatDouble, Reply
from tests.haanji.test_engine import dispatch, ended
from tests.support import until
from tests.telephony.sip.live import baresip, free_ports, heard_by, it_hears

pytestmark = pytest.mark.slow


def speech_s(folder):
    return np.count_nonzero(np.abs(heard_by(folder)) > 300) / 8000


@pytest.mark.parametrize("key", ["1", "2"])
async def test_the_desk_hears_the_summary_and_accepts_or_the_agent_takes_a_message(
    key, tmp_path, database_url
):
    caller, desk, caller_port, desk_port = (
        tmp_path / "caller",
        tmp_path / "desk",
        free_ports(2),
        free_ports(2),
    )
    (folder := tmp_path / "profiles" / "clinic").mkdir(parents=True)
    target = f"sip:+919800000001@127.0.0.1:{desk_port}"
    (folder / "profile.yaml").write_text(
        f"{{extends: receptionist, greeting: Hello., transfer: {{to: '{target}', warm: true}}}}"
    )
    replies = [
        Reply(tools=[("transfer_call", {"summary": "Asha asks about insurance."})]),
        "May I take a message?",
    ]
    async with (
        ChatDouble(replies) as chat,
        baresip(caller, caller_port, hz=0) as tell_caller,
        baresip(desk, desk_port, hz=1000) as tell_desk,
        loopback(
            tmp_path,
            database_url=database_url,
            profile_dirs=[folder.parent],
            trunks={"main": {"uri": f"127.0.0.1:{caller_port}"}},
            model=chat.settings().model_dump(exclude_unset=True),
        ) as (engine, _),
        aiohttp.ClientSession(engine.url, headers={"Authorization": f"Bearer {engine.token}"}) as http,
    ):
        question = await engine.speech.synthesize("I have a question about insurance.", voice=CUSTOMER_VOICE)
        question.tofile(caller / "question.raw")
        _, queued = await dispatch(http, profile="clinic", payload={})

        async def said():
            async with http.get(f"/calls/{queued['id']}") as response:
                attempts = (await response.json())["attempts"]
            return " ".join(turn["text"] or "" for attempt in attempts for turn in attempt["turns"])

        await until(said, 60)
        tell_caller("say question.raw")
        await until(lambda: speech_s(desk) > 0.5, 60)
        tell_desk(f"send_dtmf {key}")
        if key == "1":
            await it_hears(1000, caller, 10)
            before_s = speech_s(desk)
            tell_caller("say question.raw")
            await until(lambda: speech_s(desk) > before_s + 0.3)
        else:

            async def offers_a_message():
                return "message" in await said()

            await until(offers_a_message, 60)
        tell_caller("hangup")
        await until((desk / "closed").exists)
        (attempt,) = (await ended(http, queued["id"]))["attempts"]
    assert attempt["end_reason"] == ("transferred" if key == "1" else "caller_hangup")
