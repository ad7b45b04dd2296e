"""`haanji chat`: a profile's conversation as text in the terminal. Nothing real changes."""

import asyncio
import json
import sys
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from typing import Annotated
from uuid import uuid4

import typer

from haanji.cli.common import ConfigOption, parse_pairs, run
from haanji.pipeline.actions.context import in_language
from haanji.pipeline.profile.profile import Profile
from haanji.pipeline.record import CallInfo, MemoryLog, Turn
from haanji.settings import Settings, load_knowledge, load_profiles, load_settings
from haanji.telephony.events import Answered, Digit, Ended, EndReason, Words
from haanji.telephony.line import LineInfo, TextLine, TransferSummary

app = typer.Typer()


class TerminalLine(TextLine):
    """Reads a line whenever the caller's turn comes, so that piped input plays out like typing."""

    def __init__(self, phone: str, persona: str) -> None:
        super().__init__(LineInfo("chat", "outbound", phone))
        self._persona = persona
        self._mid_turn = False
        self._reading: asyncio.Handle | None = None
        self.emit(Answered())

    def break_line(self) -> None:
        if self._mid_turn:
            print(flush=True)
        self._mid_turn = False

    async def say(self, text: str, lang: str) -> None:
        print(f" {text}" if self._mid_turn else f"{self._persona}: {text}", end="", flush=True)
        self._mid_turn = True

    async def end_turn(self) -> None:
        self.break_line()
        # Not at once: after a farewell, the hang-up comes first.
        self._reading = self._reading or asyncio.get_running_loop().call_soon(self._start_reading)

    async def transfer(self, target: str, summary: TransferSummary | None = None) -> bool:
        print(f"[transferred to {target}]")
        return True

    async def hangup(self) -> None:
        self.emit(Ended(EndReason.COMPLETED))

    def _start_reading(self) -> None:
        loop = asyncio.get_running_loop()

        def read() -> None:
            loop.call_soon_threadsafe(self._typed, sys.stdin.readline())

        if not self.ended.done():
            print("You: ", end="", flush=True)
            threading.Thread(target=read, daemon=True).start()  # A pool's thread would hold up Ctrl-C.

    def _typed(self, line: str) -> None:
        self._reading = None
        text = line.strip()
        if not (line and sys.stdin.isatty()):
            print(text)
        if not line:
            self.emit(Ended(EndReason.CALLER_HANGUP))
        elif text.startswith("/") and len(text) > 1 and set(text[1:]) <= set("0123456789*#"):
            for key in text[1:]:
                self.emit(Digit(key))
        else:
            self.emit(Words(text))


@dataclass
class ToolPrinter(MemoryLog):
    line: TerminalLine | None = None

    def turn(self, turn: Turn) -> None:
        if turn.role == "tool" and self.line:
            self.line.break_line()
            arguments = json.dumps(turn.tool_arguments, ensure_ascii=False, default=str)
            print(f"  [{turn.tool_name} {arguments} -> {(turn.tool_result or {}).get('status')}]")


async def converse(
    settings: Settings, profile: Profile, lang: str, phone: str, given: dict[str, str]
) -> None:
    from haanji.control.gateway.open import trial_toolbox
    from haanji.control.gateway.settings import tool_settings
    from haanji.control.phones import zones_of
    from haanji.pipeline.dialogue.core import FlowDialogue
    from haanji.pipeline.llm.chat import open_model
    from haanji.pipeline.text_session import run_text_session

    model = open_model(settings.model, settings.keys)
    try:
        payload = profile.check_payload(profile.example_payload() | given, lang, has_model=model is not None)
        ids = str(uuid4()), str(uuid4())
        zone = zones_of(phone, None, settings.dialer.default_country)[0]
        now, may_ring_at = datetime.now(UTC), partial(settings.dialer.may_ring_at, phone, None)
        call = CallInfo(
            *ids, profile.name, phone, lang, payload, now, zone, trial=True, may_ring_at=may_ring_at
        )
        line = TerminalLine(phone, in_language(profile.spec.persona, lang))
        log = ToolPrinter(line=line)
        own = tool_settings(profile, settings.sections)
        async with (
            load_knowledge(settings) as library,
            trial_toolbox(profile, call, settings=own, model=model) as toolbox,
        ):
            (await library.open(profile)).log(profile.name)
            knowledge = library.for_call(profile.name)
            dialogue = FlowDialogue(profile, call, toolbox, log, model=model, knowledge=knowledge)
            unhurried = profile.spec.turns.model_copy(update={"max_call_s": 86_400})
            ending = await run_text_session(line, dialogue, log, unhurried)
            print(f"Outcome: {toolbox.outcome or 'none'} ({ending.reason})")
    finally:
        if model:
            await model.close()


@app.command()
def chat(
    profile: Annotated[str, typer.Argument(help="The profile's name.")],
    lang: Annotated[
        str | None, typer.Option(help="Such as en-IN.", show_default="the profile's first")
    ] = None,
    pairs: Annotated[
        list[str] | None, typer.Option("--set", help="key=value, over the profile's example payload.")
    ] = None,
    phone: Annotated[str, typer.Option(help="The caller's number.")] = "+919800000001",
    config: ConfigOption = None,
) -> None:
    """Talk to a profile as text. An empty line is silence, /1 presses a key, and Ctrl-D hangs up."""
    settings = load_settings(config)
    chosen = load_profiles(settings).get(profile)
    run(converse(settings, chosen, chosen.language(lang), phone, parse_pairs(pairs)))
