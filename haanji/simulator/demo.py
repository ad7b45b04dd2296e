"""A whole call on loopback: a profile's trigger, a real SIP call to a simulated customer, and its effect."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from haanji.control.calls.records import follow, get_call, list_calls
from haanji.control.hooks import demo_hook
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.speech.settings import CUSTOMER_VOICE
from haanji.pipeline.yaml_file import YamlFile
from haanji.simulator.customer import Customer
from haanji.simulator.phone import NUMBER

LANG = "en-IN"
RING_S = 2.0
DEADLINE_S = 240


@dataclass(frozen=True, slots=True)
class Played:
    record: dict[str, Any]
    gaps_ms: list[float]
    effect: str
    recording: Path | None


async def play(
    caller: str | None,
    data_dir: Path,
    models_dir: Path | None,
    note: Callable[[str, str], None],
    show: Callable[[dict[str, Any]], None],
) -> Played:
    profile, demo = next((profile, demo) for profile in Catalog().working() if (demo := demo_hook(profile)))
    callers: dict[str, list[str]] = YamlFile(profile.file("callers.yaml")).data
    if (caller := caller or next(iter(callers))) not in callers:
        raise HaanjiError(f"there is no caller {caller!r}; choose from {', '.join(callers)}")
    note("starting", "Postgres, SIP and local speech")
    from haanji.simulator.rig import loopback

    async with (
        demo.open(NUMBER, LANG) as stage,
        loopback(data_dir, speech={"models_dir": models_dir}, **stage.settings) as (engine, phone),
    ):
        clips = [await engine.speech.synthesize(words, LANG, CUSTOMER_VOICE) for words in callers[caller]]

        async def watch(call_id: str) -> None:
            async for record in follow(engine.store, call_id):
                show(record)
                if record["attempts"] and record["attempts"][-1]["end_reason"]:
                    return

        async with asyncio.timeout(DEADLINE_S):
            note("trigger", await stage.fire(engine.url))
            line = await phone.rung()
            call_id = (await list_calls(engine.store, limit=1))[0]["id"]
            watching = asyncio.create_task(watch(call_id))
            await asyncio.sleep(RING_S)
            exchanges = await Customer(line, engine.clock, clips, patient=True).run()
            await watching
            settled = (await get_call(engine.store, call_id))["outcome"]
            effect = await stage.effect() if settled else "none, as the call had no outcome"
        record = await get_call(engine.store, call_id)
        if record["status"] == "queued":  # Or the next demo would begin with this one's retry.
            await engine.plane.dispatcher.cancel(call_id)
        name = record["attempts"][-1]["recording"]
        recording = engine.plane.recordings.local_path(name) if name else None
    return Played(record, [turn.gap_ms for turn in exchanges if turn.gap_ms is not None], effect, recording)
