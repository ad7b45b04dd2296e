"""Every speech vendor on one loopback port, speaking its real wire protocol.

`python -m tests.doubles.speech --script Yes` prints its URL and serves until its input closes.
"""

import argparse
import asyncio
import math
import subprocess
import sys
from collections import Counter, deque
from contextlib import contextmanager

from aiohttp import web
from pydantic import SecretStr

from haanji.pipeline.speech.settings import KEY_NAMES, SpeechSettings
from tests.doubles.speech_recognition import RECOGNISERS, upload
from tests.doubles.speech_voices import VOICES, deepgram_download, download
from tests.doubles.speech_wire import DOUBLE, KEY
from tests.support import ROOT

KEYS = {name: SecretStr(KEY) for name in KEY_NAMES.values()}


def speech_settings(url, **settings):
    """Settings that aim every vendor at a double."""
    vendors = {vendor: {"url": url} for vendor in KEY_NAMES}
    return SpeechSettings.model_validate(vendors | {"speakers": {"elevenlabs": "a-voice"}} | settings)


class SpeechDouble:
    """A stretch of sound is heard as the next of `transcripts`, or else of `script`, which each connection
    goes round by itself. Silence is heard as "". Voices are tones, `word_ms` for each word."""

    keys = KEYS

    def __init__(self, *, final_s=0.0, first_audio_s=0.0, script=("Yes.",), word_ms=300, port=0):
        self.final_s, self.first_audio_s = final_s, first_audio_s
        self.script, self.word_ms = list(script), word_ms
        self.transcripts = deque()
        self.language = None
        self.partials = True
        self.recognise = None
        """A real recogniser in place of the script: an async function from 8 kHz samples to text."""
        self.contexts = set()
        self.silence_ms = 0
        """Before and after each phrase."""
        self.odd_chunks = False
        self.compatible_rate, self.wav_header = 24000, True
        self.heard = []
        """(vendor, samples) for each commit."""
        self.spoken = []
        """(vendor, text) for each request."""
        self.sessions = []
        """(vendor, job, settings) as each client gave them."""
        self.keepalives = Counter()
        self.sockets = set()
        self._faults = {}
        self._port = port

    def fail(self, vendor, job, fault, times=math.inf):
        """`refuse` (429) and `hang` meet a new connection; `error` (a rate limit, in band), `stall`, `drop`
        (half way), `freeze` (half way, staying open) and `mute` (alive, but no transcript) meet a request.
        So do Sarvam's `warn` (an error that is not fatal) and Deepgram's `unmarked` (no `from_finalize`)."""
        self._faults[vendor, job] = [fault, times]

    def fault(self, vendor, job, *among, use=True):
        entry = self._faults.get((vendor, job))
        if entry and entry[0] in among and entry[1] > 0:
            entry[1] -= use
            return entry[0]
        return None

    def settings(self, **settings):
        return speech_settings(self.url, **settings)

    def compatible(self, **settings):
        models = {"recognition_model": "whisper-small", "voice_model": "kokoro"}
        return {"url": f"{self.url}/compatible/v1", **models, **settings}

    def drop_all(self):
        for socket in list(self.sockets):
            socket.drop()

    async def __aenter__(self):
        app = web.Application(client_max_size=2**25)
        app[DOUBLE] = self
        for socket in (*RECOGNISERS, *VOICES):
            app.router.add_get(socket.path, socket.handle)
        app.router.add_post("/compatible/v1/audio/transcriptions", upload)
        app.router.add_post("/compatible/v1/audio/speech", download)
        app.router.add_post("/v1/speak", deepgram_download)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1, handler_cancellation=True)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port, backlog=1024).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *_):
        self.drop_all()
        await self._runner.cleanup()


@contextmanager
def speech_process(*, final_s=0.1, first_audio_s=0.15, script=("Yes.",)):
    """The double in a process of its own. Yields its URL."""
    options = ["--final-s", str(final_s), "--first-audio-s", str(first_audio_s), "--script", *script]
    command = [sys.executable, "-m", "tests.doubles.speech", *options]
    with subprocess.Popen(
        command, cwd=ROOT, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as child:
        yield child.stdout.readline().strip()


async def _main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--final-s", type=float, default=0.1)
    parser.add_argument("--first-audio-s", type=float, default=0.15)
    parser.add_argument("--word-ms", type=int, default=300)
    parser.add_argument("--script", nargs="+", default=["Yes."])
    async with SpeechDouble(**vars(parser.parse_args())) as double:
        double.heard = double.spoken = double.sessions = deque(maxlen=0)
        print(double.url, flush=True)
        await asyncio.to_thread(sys.stdin.read)


if __name__ == "__main__":
    import uvloop

    uvloop.run(_main())
