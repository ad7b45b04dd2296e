"""What both Pipecat peers share: the Twilio socket, the three vendors, and running a call."""

import json
import sys

import uvicorn
from fastapi import FastAPI, WebSocket
from loguru import logger
from pipecat.frames.frames import LLMRunFrame
from pipecat.runner.utils import parse_telephony_websocket
from pipecat.serializers.twilio import TwilioFrameSerializer
from pipecat.services.cartesia.tts import CartesiaTTSService
from pipecat.services.deepgram.stt import DeepgramSTTService
from pipecat.services.openai.llm import OpenAILLMService
from pipecat.transports.websocket.fastapi import FastAPIWebsocketParams, FastAPIWebsocketTransport
from pipecat.workers.runner import WorkerRunner

from bench.calls.script import INSTRUCTIONS

PORT, SPEECH_URL, MODEL_URL, KEY = sys.argv[1:]


def services(order, model=OpenAILLMService, **voice_options):
    prompt = model.Settings(model="double", system_instruction=INSTRUCTIONS + json.dumps(order))
    voice_url = f"{SPEECH_URL.replace('http', 'ws')}/tts/websocket"
    return (
        DeepgramSTTService(api_key=KEY, base_url=SPEECH_URL),
        model(api_key=KEY, base_url=MODEL_URL, settings=prompt),
        CartesiaTTSService(
            api_key=KEY, url=voice_url, settings=CartesiaTTSService.Settings(voice="double"), **voice_options
        ),
    )


def serve(make_worker, **options):
    """`make_worker(transport, order)` builds one call's pipeline."""
    logger.remove()
    logger.add(sys.stderr, level="ERROR")
    app = FastAPI()
    app.get("/health")(lambda: "ok")

    @app.websocket("/ws")
    async def call(websocket: WebSocket):
        await websocket.accept()
        _, details = await parse_telephony_websocket(websocket)
        # Left on, the hang-up would be a request to Twilio itself.
        serializer = TwilioFrameSerializer(
            details["stream_id"], params=TwilioFrameSerializer.InputParams(auto_hang_up=False)
        )
        params = FastAPIWebsocketParams(audio_in_enabled=True, audio_out_enabled=True, serializer=serializer)
        transport = FastAPIWebsocketTransport(websocket, params)
        worker = make_worker(transport, json.loads(details["body"]["order"]))

        @transport.event_handler("on_client_connected")
        async def greet(*_):
            await worker.queue_frames([LLMRunFrame()])

        @transport.event_handler("on_client_disconnected")
        async def stop(*_):
            await worker.cancel()

        runner = WorkerRunner(handle_sigint=False)
        await runner.add_workers(worker)
        await runner.run()

    uvicorn.run(app, port=int(PORT), log_level="warning", timeout_graceful_shutdown=1, **options)
