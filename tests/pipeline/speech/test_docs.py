"""The examples in the speech pages, run as a user would run them."""

import json
import re
import subprocess
import sys
import tomllib

import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer as Server

from haanji.pipeline.speech.doctor import check_keys
from haanji.pipeline.speech.engine import SpeechEngine
from haanji.settings import make_settings
from tests.doubles.speech_wire import KEY
from tests.pipeline.speech.rig import calling, sound
from tests.support import ROOT


def examples(page, kind):
    return re.findall(rf"```{kind}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


def speech(text, folder):
    return make_settings(tomllib.loads(text), folder).speech


@pytest.mark.parametrize("page", ["speech.md", "hindi.md"])
def test_the_settings_are_valid(page, tmp_path):
    assert [speech(text, tmp_path).recognition for text in examples(page, "toml")]


async def test_services_with_no_preset_work_as_shown(double, tmp_path):
    settings = speech(examples("speech.md", "toml")[1].replace("...", KEY), tmp_path)
    socket = double.url.replace("http", "ws")
    settings.custom["soniox"].stt_args["url"] = f"{socket}/transcribe-websocket"
    settings.custom["aura"].tts_args["base_url"] = socket
    settings.sarvam = double.settings().sarvam
    checks = await check_keys(settings, {"SARVAM_API_KEY": double.keys["SARVAM_API_KEY"]})
    assert len(checks) == 4 and all(check.ok for check in checks), checks


async def test_the_toy_vendor_hears(double, tmp_path, monkeypatch):
    async def hear(request):
        return web.Response(text=f"{(await request.read())[:4].decode()} in {request.query['language']}")

    (tmp_path / "acme_speech.py").write_text(*examples("adding-a-vendor.md", "python"))
    monkeypatch.syspath_prepend(tmp_path)
    app = web.Application()
    app.router.add_post("/hear", hear)
    async with Server(app) as server:
        (text,) = examples("adding-a-vendor.md", "toml")
        shown = speech(text.replace("9000", str(server.port)), tmp_path)
        settings = double.settings(voice="sarvam", recognition=shown.recognition, **shown.custom)
        async with SpeechEngine(settings, double.keys, real_time=False) as engine, calling(engine) as call:
            assert (await call.hear(sound())).text == "RIFF in en"


PROFILE = """
persona: Sam
languages: [en-IN]
outcomes: [agreed]
flow:
  steps:
    ask: {ask: "Shall I send your order?", yes: done}
    done: {say: Your order is on its way., outcome: agreed, end: true}
"""
SCENARIO = "- {name: aye, profile: mine, lang: en-IN, caller: [{say: aye}], expect: {outcome: agreed}}"


@pytest.mark.slow
def test_the_processors_change_an_eval(tmp_path):
    (folder := tmp_path / "profiles" / "mine").mkdir(parents=True)
    (folder / "profile.yaml").write_text(PROFILE)
    (folder / "evals.yaml").write_text(SCENARIO)
    for name, code in zip(("processors.py", "watch.py"), examples("processors.md", "python"), strict=True):
        (folder / name).write_text(
            code.replace("data.frame.text)", "data.frame.text, file=open('log', 'a'))")
        )
    command = [sys.executable, "-P", "-c", "from haanji.cli import main; main()", "eval", "mine", "--json"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    (scenario,) = json.loads(result.stdout)["scenarios"]
    said = [turn["text"] for turn in scenario["turns"]]
    assert said == ["Shall I send your parcel?", "yes", "Your parcel is on its way."]
    assert (tmp_path / "log").read_text() == "heard: aye\n"
