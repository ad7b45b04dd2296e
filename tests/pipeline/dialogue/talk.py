"""Drives a dialogue turn by turn, over the real gateway."""

import textwrap
from contextlib import asynccontextmanager
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

from haanji.control.gateway.open import trial_toolbox
from haanji.pipeline.dialogue.contract import Hangup, Heard, Say
from haanji.pipeline.dialogue.core import FlowDialogue
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.record import CallInfo, MemoryLog

INDIA = ZoneInfo("Asia/Kolkata")
MONDAY_NOON = datetime(2027, 3, 1, 12, tzinfo=INDIA)


@cache
def bundled(name):
    return Catalog().get(name)


def write_profile(parent, text, name="agent", **files):
    """Other files are given as `tools_py="..."`."""
    folder = parent / name
    folder.mkdir(exist_ok=True)
    (folder / "profile.yaml").write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    for key, content in files.items():
        (folder / ".".join(key.rsplit("_", 1))).write_text(textwrap.dedent(content).lstrip("\n"))
    return folder


def make_profile(parent, text, **files):
    return load_profile(write_profile(parent, text, **files))


class Talk:
    def __init__(self, dialogue, toolbox, log):
        self.dialogue, self.toolbox, self.log = dialogue, toolbox, log
        self.acts = []
        self.reply = ""

    @property
    def outcome(self):
        return self.toolbox.outcome

    @property
    def hung_up(self):
        return any(isinstance(act, Hangup) for act in self.acts)

    def done(self, name):
        """The arguments of each run of a tool that took effect."""
        runs = (turn for turn in self.log.turns if turn.tool_name == name)
        return [turn.tool_arguments for turn in runs if turn.tool_result["status"] == "done"]

    def events(self, kind):
        return [event for event in self.log.events if event["kind"] == kind]

    async def hear(self, reply, cut_after=None):
        self.acts = [act async for act in reply]
        self.reply = " ".join(act.text for act in self.acts if isinstance(act, Say))
        self.dialogue.played(" ".join(self.reply.split()[:cut_after]), interrupted=cut_after is not None)
        return self.reply

    async def say(self, *texts, cut_after=None, **how):
        for text in texts:
            await self.hear(self.dialogue.respond(Heard(text, **how)), cut_after)
        return self.reply

    async def cue(self, cue):
        return await self.hear(self.dialogue.cue(cue))


@asynccontextmanager
async def talking(profile="cod-confirm", lang="en", payload=None, greet=True, **parts):
    profile = bundled(profile) if isinstance(profile, str) else profile
    lang = profile.language(lang)
    payload = profile.check_payload(profile.example_payload() | (payload or {}), lang)
    call = CallInfo(
        "call", "attempt", profile.name, "+919800000001", lang, payload, MONDAY_NOON, INDIA, trial=True
    )
    log = MemoryLog()
    async with trial_toolbox(profile, call) as toolbox:
        talk = Talk(FlowDialogue(profile, call, toolbox, log, **parts), toolbox, log)
        if greet:
            await talk.cue("greeting")
        yield talk
        await talk.dialogue.close()
