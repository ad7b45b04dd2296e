import asyncio
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from haanji.control.gateway.entry import ENTRY
from haanji.control.gateway.open import live_toolbox, trial_toolbox
from haanji.control.gateway.trace import faults
from haanji.pipeline.llm.chat import open_model
from tests.control.gateway.support import CATALOG, agreed, call_info, make_profile
from tests.doubles.chat import ChatDouble, Reply

COUNTER = """
import asyncio
ran = []

@tool
async def add(ctx: ToolContext, amount: int):
    ctx.state["total"] = ctx.state.get("total", 0) + amount
    await asyncio.sleep(0)
    if amount == 13:
        raise Refused("Not thirteen.")
    ran.append(amount)
    return {"total": ctx.state["total"], "share": 1 / amount}
"""


def trial(profile, **options):
    return trial_toolbox(profile, call_info(profile, trial=True), **options)


async def test_the_timeline_shows_every_step(cod):
    result = await cod.run("request_human_agent", {"reason": "asked"}, source="model")
    steps = [step["step"] for step in result.timeline]
    assert steps == ["received", "intent", "caller", "fields", "policy", "effect", "audit", "follow_up"]


async def test_a_repeat_runs_nothing_but_a_correction_does(cod):
    await cod.run("confirm_order", {}, source="flow")
    again = await cod.run("confirm_order", {}, source="flow")
    assert (again.status, again.guardrail, again.outcome) == ("done", "duplicate_request", "confirmed")
    await agreed(cod, "cancel_order", {"reason": "changed my mind"})
    await cod.run("confirm_order", {}, source="flow")
    assert cod.outcome == "confirmed"
    assert [entry.tool for entry in cod.audit if entry.wrote] == [
        "confirm_order",
        "cancel_order",
        "confirm_order",
    ]


BASKET = """
from pydantic import SecretStr
sent = []

@tool
async def set_guests(ctx: ToolContext, guests: int):
    ctx.state["guests"] = guests
    sent.append(ctx.key)

@tool
async def add_item(ctx: ToolContext, item: str):
    ctx.state["items"] = [*ctx.state.get("items", []), item]
    sent.append(ctx.key)

@tool
async def unlock(ctx: ToolContext, pin: SecretStr):
    return {"open": pin.get_secret_value() == "4821"}

@tool(outside=True)
async def charge(ctx: ToolContext):
    sent.append("charge")

@tool(outside=True, read_only=True)
async def quote(ctx: ToolContext):
    sent.append("quote")

@tool(outside=True, trial=Result({"id": "T1"}, say="Sent."))
async def text(ctx: ToolContext):
    sent.append("text")

@tool(outside=True, trial=True)
async def careful(ctx: ToolContext):
    sent.append(f"careful {ctx.call.trial}")
"""


@pytest.fixture
async def basket(tmp_path):
    async with trial(make_profile(tmp_path, tools=BASKET)) as gateway:
        gateway.sent = gateway.profile.modules[0].sent
        yield gateway


@pytest.mark.parametrize("source", ["flow", "model"])
async def test_going_back_to_an_earlier_value_runs_again(basket, source):
    for guests in (2, 3, 2):
        await basket.run("set_guests", {"guests": guests}, source=source)
    assert basket.context().state == {"guests": 2}
    assert len(set(basket.sent)) == 3


async def test_a_retry_runs_once_and_a_new_request_runs_again(basket):
    for continues in (False, True, False):
        basket.new_request(continues=continues)
        await basket.run("add_item", {"item": "coke"}, source="model")
    assert basket.context().state == {"items": ["coke", "coke"]}
    assert len(set(basket.sent)) == 2


async def test_a_flow_that_takes_its_steps_again_repeats_none_of_them(basket):
    for _ in range(2):
        await basket.run("add_item", {"item": "coke"}, source="flow")
        await basket.run("set_guests", {"guests": 2}, source="flow")
    assert len(basket.sent) == 2


async def test_a_wrong_pin_is_no_retry_of_the_right_one_and_no_key_gives_a_pin_away(basket):
    results = [await basket.run("unlock", {"pin": pin}, source="model") for pin in ("4821", "1111")]
    assert [result.data["open"] for result in results] == [True, False]
    async with trial_toolbox(basket.profile, basket.call) as same_call:
        await same_call.run("unlock", {"pin": "4821"}, source="model")
    assert same_call.audit[0].key != basket.audit[0].key


async def test_a_trial_runs_an_outside_tool_only_as_it_declares(basket):
    results = [await basket.run(name, {}, source="model") for name in ("charge", "quote", "text", "careful")]
    assert basket.sent == ["quote", "careful True"]
    assert (results[0].status, results[0].guardrail) == ("blocked", "not_in_trial")
    assert (results[2].data, results[2].say) == ({"id": "T1"}, "Sent.")


async def test_state_survives_only_a_run_that_ends_well(tmp_path):
    async with trial(make_profile(tmp_path, tools=COUNTER)) as gateway:
        results = [await gateway.run("add", {"amount": n}, source="model") for n in (2, 13, 0, 3)]
    assert [result.status for result in results] == ["done", "blocked", "failed", "done"]
    assert results[-1].data["total"] == 5


async def test_a_hang_up_mid_tool_still_runs_and_audits_it_once(tmp_path):
    async with trial(make_profile(tmp_path, tools=COUNTER)) as gateway:
        running = asyncio.create_task(gateway.run("add", {"amount": 1}, source="model"))
        await asyncio.sleep(0)
        running.cancel()
        await gateway.run("add", {"amount": 1}, source="model")
    assert [entry.wrote for entry in gateway.audit] == [True, False]


async def test_trials_and_real_calls_cannot_be_mixed_up():
    profile = CATALOG.get("cod-confirm")
    with pytest.raises(ValueError, match="trial"):
        live_toolbox(profile, call_info(profile, trial=True), None)
    with pytest.raises(ValueError, match="trial"):
        await trial_toolbox(profile, call_info(profile)).__aenter__()


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        ('{"tool": "add", "arguments": {"amount": 4}}', "done"),
        ('{"tool": "add", "arguments": {"amount": "lots"}}', "ask"),
        ('{"tool": ["add"], "arguments": 7}', "ask"),
        ("I would rather not", "ask"),
        (Reply(status=500), "ask"),
    ],
)
async def test_a_models_extraction_is_validated_and_its_failure_is_a_question(tmp_path, reply, status):
    async with ChatDouble([reply]) as double:
        model = open_model(double.settings(), {})
        async with trial(make_profile(tmp_path, tools=COUNTER), model=model) as gateway:
            result = await gateway.request("put four on")
        await model.close()
    assert result.status == status
    assert status == "done" or result.say.endswith(("?", "amount."))


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(st.characters()),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.sampled_from(["cancel_order", "confirm_order", "drop\0table"]),
    st.dictionaries(st.sampled_from(["reason", "order", "\0"]), JSON) | JSON,
)
def test_any_arguments_are_audited_and_change_nothing(name, arguments):
    async def main():
        async with trial(CATALOG.get("cod-confirm")) as gateway:
            assert (await gateway.run(name, arguments, source="model")).status in (
                "ask",
                "blocked",
                "confirm",
            )
        assert gateway.outcome is None
        assert not list(faults(gateway.audit, {}, None))
        assert "\\u0000" not in json.dumps(json.loads(ENTRY.dump_json(gateway.audit[0])), allow_nan=False)

    asyncio.run(main())
