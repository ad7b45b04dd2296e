"""Calls on the bundled profiles, and small profiles made for one test."""

from datetime import UTC, datetime
from textwrap import dedent
from zoneinfo import ZoneInfo

from haanji.control.calls.attempts import open_call
from haanji.control.gateway.open import live_toolbox
from haanji.control.gateway.tables import create_tables, schema_of
from haanji.control.ids import new_id
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.loader import load_profile
from haanji.pipeline.record import CallInfo

CATALOG = Catalog()
ENGINEER, SUPERVISOR, FINANCE, STRANGER = (f"+9198000000{n}" for n in ("01", "02", "04", "99"))
CEMENT = {"material": "cement", "quantity": 50, "site": "Riverside"}
STEEL = {"material": "steel", "quantity": 5, "site": "Riverside"}
_FLOW = "languages: [en-IN]\nflow: {start: hi, steps: {hi: {say: Hello., end: true}}}\n"


def call_info(profile, phone=ENGINEER, *, trial=False):
    who = (profile.name, phone, "en-IN", profile.check_payload(profile.example_payload(), "en-IN"))
    return CallInfo(new_id(), new_id(), *who, datetime.now(UTC), ZoneInfo("Asia/Kolkata"), trial=trial)


def make_profile(folder, spec="", tools="", tables=None):
    folder = folder / "made"
    folder.mkdir()
    (folder / "profile.yaml").write_text(
        "persona: Test\n" + dedent(spec) + ("" if "flow:" in spec else _FLOW)
    )
    (folder / "tools.py").write_text(
        "from haanji import Refused, Result, ToolContext, tool\n" + dedent(tools)
    )
    if tables:
        (folder / "tables.sql").write_text(tables)
    return load_profile(folder)


async def live(store, profile, phone=ENGINEER, **options):
    profile = CATALOG.get(profile) if isinstance(profile, str) else profile
    call = call_info(profile, phone)
    ids = {"call_id": call.id, "attempt_id": call.attempt_id, "profile": profile.name, "phone": phone}
    async with store.transaction() as connection:
        await open_call(connection, **ids, lang=call.lang, route="test")
    return live_toolbox(profile, call, store, **options)


async def load_sample(store):
    profile = CATALOG.get("site-procurement")
    async with store.transaction() as connection:
        await create_tables(connection, profile, schema_of(profile), sample=True)


async def agreed(gateway, name, arguments):
    first = await gateway.run(name, arguments, source="flow")
    if first.status != "confirm":
        return first
    gateway.consent(name)
    return await gateway.run(name, arguments, source="flow")


async def requisitions(store):
    return await store.pool.fetchval("select count(*) from profile_site_procurement.requisitions")
