"""The manual's bot, on Pipecat's own services and their vendors' doubles, talks to baresip."""

import asyncio
from functools import partial

import pytest

from haanji.media.rtp.wire import RtpWire
from haanji.pipecat import SipPhone
from tests.doubles.chat import ChatDouble, Reply
from tests.doubles.speech import SpeechDouble
from tests.doubles.speech_wire import KEY
from tests.pipeline.bots.examples import example, spoken
from tests.support import until
from tests.telephony.sip.live import baresip, free_ports, heard_by

pytestmark = pytest.mark.slow

WORD_MS = 300
INTRODUCTION = "Hello. " + "Let me tell you all about myself. " * 30
FAREWELL = "Goodbye, and thank you."


def load(source, speech, chat):
    """Run an example, with its services aimed at the doubles."""
    bot = {"__name__": "bot"}
    exec(source, bot)
    for name, where in {
        "DeepgramSTTService": {"base_url": speech.url},
        "CartesiaTTSService": {"url": speech.url.replace("http", "ws") + "/tts/websocket"},
        "OpenAILLMService": {"base_url": chat.url},
    }.items():
        service, bot[name] = bot[name], partial(bot[name], **where)
        bot[name].Settings = service.Settings
    return bot


def loud_frames(samples):
    return samples[: len(samples) // 160 * 160].reshape(-1, 160).std(axis=1) > 1000


@pytest.mark.parametrize("tuned", [False, True], ids=["stock, dialling", "our VAD and turns, answering"])
async def test_it_hears_is_interrupted_and_its_farewell_is_whole(tuned, tmp_path, monkeypatch):
    for name in (
        "DEEPGRAM_API_KEY",
        "CARTESIA_API_KEY",
        "CARTESIA_VOICE_ID",
        "OPENAI_API_KEY",
        "OPENAI_MODEL",
    ):
        monkeypatch.setenv(name, KEY)
    words = "Cancel."
    (await spoken(words)).tofile(tmp_path / "speech.raw")
    ours, theirs = free_ports(), free_ports(2)
    source = example("def run_bot").replace("5060", str(ours)).replace("5070", str(theirs))
    if tuned:
        source = source.replace("LLMUserAggregatorParams(vad_analyzer=SileroVADAnalyzer())", "user_params")
        source = (
            source.replace(".input()", ".input(vad=True)") + example("Backchannel") + example("def serve")
        )

    # A starved softphone drops audio, so the farewell is also counted as it leaves for the network.
    sent, send = [], RtpWire.send

    def counting(wire, frame, now):
        sent.append(frame is not None)
        send(wire, frame, now)

    monkeypatch.setattr(RtpWire, "send", counting)

    def farewell(request):
        farewell.after = len(sent), len(heard_by(tmp_path))
        return Reply(tools=[("end_call", {})])

    async def answer_one_call():
        async with SipPhone(port=ours, trunk=f"127.0.0.1:{theirs}") as phone:
            serving = asyncio.create_task(bot["serve"](phone))
            await until((tmp_path / "closed").exists, 90)
        await serving

    async with (
        SpeechDouble(script=[words], word_ms=WORD_MS) as speech,
        ChatDouble([INTRODUCTION, farewell]) as chat,
    ):
        chat.strict = False  # OpenAI itself lets the assistant speak first.
        bot = load(source, speech, chat)
        running = asyncio.create_task(answer_one_call()) if tuned else None
        async with baresip(tmp_path, theirs, ours, calls=tuned, hz=0) as tell:
            running = running or asyncio.create_task(bot["main"]())
            try:
                await until(lambda: loud_frames(heard_by(tmp_path)).sum() > 40)
                chat.first_token_s = 1.5  # So speech that arrives in pieces cannot cut into the farewell.
                tell("say speech.raw")
                await until((tmp_path / "closed").exists)
            except TimeoutError:
                tell("hangup")
                raise
            finally:
                await asyncio.wait_for(running, 30)

    said = {message["role"]: message["content"] for message in chat.requests[1]["messages"]}
    assert said["user"].startswith(words)
    assert said["assistant"].startswith("Hello") and len(said["assistant"]) < len(INTRODUCTION) / 3
    frames = len(FAREWELL.split()) * WORD_MS // 20
    last_sent = "".join("x" if sounding else " " for sounding in sent[farewell.after[0] :])
    assert frames <= len(last_sent.replace(" ", "")) <= frames + 2 and last_sent.endswith(" " * 5)
    assert loud_frames(heard_by(tmp_path)[farewell.after[1] :]).sum() > frames / 2
