"""Retell's flows, as generated, and `haanji retell`."""

import asyncio
import json
import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest
from typer.testing import CliRunner

from haanji.cli.retell import app
from haanji.pipeline.errors import HaanjiError
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.profile.hosted_texts import hosted_texts
from haanji.pipeline.record import CallInfo
from haanji.retell.flow import generate_flow
from tests.doubles.carrier import CALLER_ID, PUBLIC_URL
from tests.doubles.retell import KEY, RetellDouble

CATALOG = Catalog(folders=[])


def variables(profile, lang, payload):
    call = CallInfo("", "", profile.name, "", lang, payload, datetime.now(UTC), ZoneInfo("Asia/Kolkata"))
    return hosted_texts(profile, lang).variables(call)


@pytest.mark.parametrize("name", CATALOG.names())
def test_every_edge_tool_and_variable_of_a_flow_exists(name):
    profile = CATALOG.get(name)
    for lang in profile.languages:
        if any(slot.secret for slot in profile.spec.fields.values()):
            with pytest.raises(HaanjiError, match="secret field"):
                generate_flow(profile, lang, PUBLIC_URL)
            continue
        flow = generate_flow(profile, lang, PUBLIC_URL)
        text, given = json.dumps(flow), variables(profile, lang, profile.example_payload())
        assert set(re.findall(r'(?:destination|start)_node_id": "(.*?)"', text)) <= {
            node["id"] for node in flow["nodes"]
        }
        assert {node["tool_id"] for node in flow["nodes"] if "tool_id" in node} <= {
            tool["tool_id"] for tool in flow["tools"]
        }
        assert set(re.findall(r"\{\{(.*?)\}\}", text)) <= {*given, "tool_status", "haanji_worker"}
        assert all(isinstance(value, str) and value.strip() for value in given.values())


def test_variables_are_speakable_and_cannot_name_other_variables():
    profile = CATALOG.get("cod-confirm")
    given = variables(
        profile, "hi-IN", profile.example_payload() | {"amount": 125000, "customer_name": "{{fact_address}}"}
    )
    assert any("लाख" in value for value in given.values())
    assert not any(
        re.search(r"[\d₹]", value)
        for name, value in given.items()
        if not name.startswith(("fact_", "local_"))
    )
    assert not any("{" in value for value in given.values())


@pytest.fixture
async def retell(tmp_path, monkeypatch):
    monkeypatch.setenv("RETELL_API_KEY", KEY)
    monkeypatch.setattr("haanji.cli.retell.run", asyncio.run)
    async with RetellDouble() as double:
        config = tmp_path / "haanji.toml"
        config.write_text(
            f'[http]\npublic_url = "{PUBLIC_URL}"\n'
            f'[retell]\ncaller_id = "{CALLER_ID}"\napi_url = "{double.url}"\npoll_s = 0.01\ntimeout_s = 60\n'
        )
        double.run = lambda *words: asyncio.to_thread(
            CliRunner().invoke, app, [*words, "--config", str(config)]
        )
        yield double


async def test_apply_changes_nothing_without_yes_and_then_only_what_differs(retell):
    shown = await retell.run("apply", "concierge")
    assert ('+    "agent_name": "haanji concierge en-US"' in shown.output, retell.writes) == (True, 0)
    await retell.run("apply", "concierge", "--yes")
    ((agent,), (flow,)), writes = (retell.agents.values(), retell.flows.values()), retell.writes
    assert agent["is_published"]
    assert "up to date" in (await retell.run("apply", "concierge", "--yes")).output

    flow["global_prompt"] = "Edited by hand"
    flow["tools"][0]["url"] = "https://shop.example/?key=hunter2"
    shown = (await retell.run("apply", "concierge")).output
    assert '-    "global_prompt": "Edited by hand"' in shown
    assert "hunter2" not in shown and "display_position" not in shown
    assert retell.writes == writes
    await retell.run("apply", "concierge", "--yes")
    assert (agent["version"], agent["is_published"], flow["global_prompt"][:7]) == (1, True, "You are")


async def test_capture_redacts_secrets(retell, tmp_path):
    await retell.run("apply", "concierge", "--yes")
    (flow,) = retell.flows.values()
    flow["tools"][0] |= {
        "headers": {"X-Key": "hunter2"},
        "url": "https://me:hunter2@shop.example/a?key=hunter2",
    }
    flow["tools"].append({"name": "book", "cal_api_key": "hunter2"})
    await retell.run("capture", "concierge", "--to", str(tmp_path))
    saved = (tmp_path / "concierge.en-US.json").read_text()
    assert "hunter2" not in saved
    assert json.loads(saved)["flow"]["nodes"] == flow["nodes"]


async def test_eval_mocks_every_live_tool_and_fails_with_a_scenario(retell, tmp_path):
    scenarios = tmp_path / "cases.json"
    case = {"profile": "concierge", "caller": ["We close at five"], "expect": {"called": "complete_call"}}
    scenarios.write_text(
        json.dumps([case | {"name": "good"}, case | {"name": "bad"}, case | {"name": "ours", "model": []}])
    )
    assert "haanji retell apply" in str((await retell.run("eval", str(scenarios))).exception)
    await retell.run("apply", "concierge", "--yes")
    (flow,) = retell.flows.values()
    flow["nodes"][0]["tools"] = [{"name": "added_by_hand"}]
    retell.failing = "bad"
    result = await retell.run("eval", str(scenarios))
    assert (result.exit_code, [line.split()[0] for line in result.output.splitlines()]) == (
        1,
        ["skip", "pass", "fail"],
    )
    (batch,) = retell.batches.values()
    for sent in batch["cases"]:
        assert {mock["tool_name"] for mock in sent["tool_mocks"]} == {
            "added_by_hand",
            *(tool["name"] for tool in flow["tools"]),
        }
    assert not retell.definitions
