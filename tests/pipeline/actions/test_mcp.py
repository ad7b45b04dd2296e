"""Tools of a real MCP server pass the same gateway, policy and audit."""

import asyncio
import json
import socket
import sys
from pathlib import Path

import pytest

from haanji.control.gateway.audit import audit_of
from haanji.control.gateway.mcp_tools import all_tools
from haanji.control.gateway.open import trial_toolbox
from haanji.pipeline.errors import HaanjiError
from tests.control.gateway.support import agreed, call_info, live, make_profile

COMMAND = [sys.executable, str(Path(__file__).with_name("clinic_server.py"))]
POLICY = """
policy:
  tools:
    book: {limits: [{field: people, max: 4, then: block}], required: [people]}
    wipe: {confirm: true}
"""


def clinic(tmp_path, policy=POLICY, **server):
    server = {"secrets": ["pin"], **(server or {"command": COMMAND})}
    return make_profile(tmp_path, f"mcp_servers: {json.dumps({'clinic': server})}\n{policy}")


async def test_a_servers_tools_are_checked_run_and_audited(store, tmp_path):
    gateway = await live(store, clinic(tmp_path))
    await gateway.connect()
    assert [spec.name for spec in gateway.specs] == ["bookings", "book", "wipe"]
    ten = {"slot": "10:00", "people": 2}
    asked = [("book", {"slot": "10:00"}), ("book", ten | {"people": 9}), ("book", ten | {"pin": "4821"})]
    asked += [("wipe", {}), ("book", ten), ("bookings", {})]
    results = [await gateway.run(*request, source="model") for request in asked]
    statuses = ["ask", "blocked", "done", "confirm", "failed", "done"]
    assert [result.status for result in results] == statuses
    assert "Booked with ****" in str(results[2].data) and results[2].arguments["pin"] == "****"
    assert "just taken; try 10:30" in results[4].brief()["data"]["error"]
    assert results[5].data == {"booked": ["10:00"]}
    assert [row["status"] for row in await audit_of(store, gateway.call.id)] == statuses

    assert (await agreed(gateway, "wipe", {})).status == "failed"
    assert (await gateway.run("bookings", {}, source="model")).data == {"booked": []}  # It is started again.

    with pytest.raises(HaanjiError, match="no tool named bok"):
        (tmp_path / "typo").mkdir()
        await all_tools(clinic(tmp_path / "typo", POLICY.replace("book:", "bok:")), {})


async def test_a_trial_only_reads_from_a_server_over_http(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    profile, settings = clinic(tmp_path, url="{settings.url}"), {"url": f"http://127.0.0.1:{port}/mcp"}
    with pytest.raises(HaanjiError, match=r"mcp_servers\.clinic: .* did not answer"):
        await all_tools(profile, settings)
    server = await asyncio.create_subprocess_exec(*COMMAND, str(port))
    try:
        while server.returncode is None:
            with socket.socket() as probe:
                if not probe.connect_ex(("127.0.0.1", port)):
                    break
            await asyncio.sleep(0.1)
        async with trial_toolbox(profile, call_info(profile, trial=True), settings=settings) as gateway:
            refused = await gateway.run("book", {"slot": "9:00", "people": 1}, source="model")
            assert refused.guardrail == "not_in_trial"
            assert (await gateway.run("bookings", {}, source="model")).data == {"booked": []}
    finally:
        server.kill()
        await server.wait()
