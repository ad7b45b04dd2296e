"""A whole engine with every route, each leading to its double."""

import shutil
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass

from haanji.control.calls.records import get_call
from haanji.engine import Engine
from haanji.pipeline.hooks import CallRequest
from haanji.retell import agents
from haanji.settings import make_settings
from haanji.simulator.phone import Phone
from tests.doubles.carrier import PUBLIC_URL
from tests.doubles.retell import RetellDouble
from tests.doubles.speech import SpeechDouble
from tests.doubles.streams import ExotelDouble, PlivoDouble, VobizDouble
from tests.doubles.twilio import TwilioDouble
from tests.support import ROOT, until

ORDER = {"customer_name": "Asha", "order_name": "#7", "product": "Kurta", "amount": 900, "address": "Pune"}
DOUBLES = {
    "twilio": TwilioDouble,
    "plivo": PlivoDouble,
    "vobiz": VobizDouble,
    "exotel": ExotelDouble,
    "retell": RetellDouble,
}
PREFIXES = {
    "sip": "+9198",
    "twilio": "+9197",
    "plivo": "+9196",
    "vobiz": "+9195",
    "exotel": "+9194",
    "retell": "+9193",
}
SLOW_TOOL = '''

@tool
async def confirm_order(ctx: ToolContext) -> Result:
    """Confirm the order, once the test lets it."""
    import asyncio
    from pathlib import Path

    gate = Path(ctx.settings["gates"]) / ctx.call.id
    while gate.exists():
        gate.with_suffix(".waiting").touch()
        await asyncio.sleep(0.02)
    return Result(outcome="confirmed")
'''


def copy_profile(folder, name, source="cod-confirm", routes=None):
    """The profile under another name, with no shop."""
    shutil.copytree(
        ROOT / "profiles" / source, folder / name, ignore=shutil.ignore_patterns("shopify", "hooks.py")
    )
    if source == "cod-confirm":
        with (folder / name / "tools.py").open("a") as tools:
            tools.write(SLOW_TOOL)
    if routes:
        with (folder / name / "profile.yaml").open("a") as spec:
            spec.write(f"\nroutes: [{routes}]\n")


@dataclass
class World:
    engine: Engine
    doubles: dict
    speech: SpeechDouble | None
    dispatched: int = 0

    async def dispatch(self, route, source="cod-confirm", payload=ORDER, lang="en-IN"):
        """Relay, gather and Retell are chosen by the profile; the rest by the number."""
        profile = f"{source}-{route if route in ('relay', 'gather', 'retell') else 'audio'}"
        self.dispatched += 1
        phone = number(route, self.dispatched)
        return (
            await self.engine.plane.dispatcher.dispatch(profile, CallRequest(phone, payload, lang=lang))
        ).id

    async def ring(self, route, *arguments, **options):
        call_id = await self.dispatch(route, *arguments, **options)
        return call_id, await self.doubles[carrier_of(route)].rung()

    async def record(self, call_id, ready=lambda attempt: attempt["end_reason"]):
        async def found():
            record = await get_call(self.engine.store, call_id)
            return record if record["attempts"] and ready(record["attempts"][-1]) else None

        return await until(found, 60)

    async def publish(self, profile, lang):
        account = self.engine.routes.accounts["retell"]
        await agents.publish(account, await agents.plan(account, self.engine.catalog.get(profile), lang))


def carrier_of(route):
    return "twilio" if route in ("relay", "gather") else route


def number(route, index):
    return f"{PREFIXES[carrier_of(route)]}000000{index:02}"


@asynccontextmanager
async def world(folder, database_url, callbacks="prompt", changes=None, local_speech=False, **tables):
    """`changes` are merged into the carriers' tables."""
    modes, profiles = {}, {}
    for source in ("cod-confirm", "concierge"):
        for kind in ("audio", "relay", "gather", "retell"):
            copy_profile(
                folder / "profiles", f"{source}-{kind}", source, "retell" if kind == "retell" else None
            )
            profiles[f"{source}-{kind}"] = {"gates": str(folder)}
        modes |= {f"{source}-{mode}": mode for mode in ("relay", "gather")}
    async with AsyncExitStack() as stack:
        doubles = {
            name: await stack.enter_async_context(kind(callbacks=callbacks)) for name, kind in DOUBLES.items()
        }
        phone = await stack.enter_async_context(Phone())
        limits = {"max_calls": 20, "calls_per_second": 50}
        values = {
            name: double.settings(prefixes=[PREFIXES[name]], poll_s=0.3, timeout_s=30, **limits)
            for name, double in doubles.items()
        }
        values["twilio"] |= {"modes": modes, "speaking_rate": 1000, "silence_s": 60}
        for name, change in (changes or {}).items():
            values[name] |= change
        values |= {
            "database_url": database_url,
            "http": {"port": 0, "public_url": PUBLIC_URL},
            "sip": {"port": 0},
            "worker": {"id": "7", "max_load": 1},
            "trunks": {"sip": phone.trunk | limits | {"prefixes": [PREFIXES["sip"]]}},
            "dialer": {"test_numbers": [number(route, index) for route in PREFIXES for index in range(100)]},
            "profiles": profiles,
        }
        keys, speech = dict(doubles["retell"].keys), None
        if not local_speech:
            speech = await stack.enter_async_context(SpeechDouble(word_ms=150))
            values["speech"] = speech.settings().model_dump(exclude_unset=True)
            keys["SARVAM_API_KEY"] = speech.keys["SARVAM_API_KEY"].get_secret_value()
        engine = await stack.enter_async_context(Engine(make_settings(values | tables, folder, keys)))
        for double in doubles.values():
            double.engine_url = engine.url
        yield World(engine, doubles | {"sip": phone}, speech)
