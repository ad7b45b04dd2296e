"""The commands, and a user's own profile with its own hooks."""

import asyncio
import json
import shutil
import sys

import pytest

from haanji.cli import main
from haanji.control.hooks import declared_sections
from haanji.pipeline.profile.catalog import Catalog
from tests.control.rig import ORDER, PHONE, PROFILE, catalog, decides
from tests.control.test_campaigns import CLEAN

HOOKS = """
from haanji import CallRequest, Section, after_call, before_dial, command, trigger

CLINIC = Section("clinic", dict[str, int])

@trigger("clinic/booked")
async def booked(host, webhook):
    return {"id": (await host.dispatch(CallRequest(webhook.body.decode(), %r))).id}

@before_dial
async def check(host, call):
    if not host.state.setdefault("checked", False):
        host.state["checked"] = True
        raise RuntimeError("the diary is down")

@after_call
async def note(host, call):
    host.state["outcome"] = call.outcome

@command("clinic", "beds")
async def beds(host, extra: int = 0):
    return str(host.settings["clinic"]["beds"] + extra)
"""


@pytest.fixture
def own_profile(tmp_path):
    folder = tmp_path / "profiles/clinic"
    shutil.copytree(catalog().get(PROFILE).folder, folder, ignore=shutil.ignore_patterns("shopify"))
    (folder / "hooks.py").write_text(HOOKS % ORDER)
    return Catalog([folder])


@pytest.fixture
def haanji(database_url, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("DATABASE_URL", database_url)
    monkeypatch.setattr("haanji.logs.configure_logging", lambda: None)

    def run(*arguments, code=0):
        monkeypatch.setattr(sys, "argv", ["haanji", *arguments])
        with pytest.raises(SystemExit) as exited:
            main()
        output = capsys.readouterr()
        assert exited.value.code == code, output
        return output.err if code else output.out

    return run


async def test_a_users_hooks_are_guarded_delayed_and_retried(make_rig, own_profile):
    rig = make_rig(profiles=own_profile)
    assert set(declared_sections(own_profile)) >= {"shops", "clinic"}
    async with rig.client() as client:
        assert (await client.post("/webhook/clinic/booked", headers={"Authorization": ""})).status_code == 401
        call = (await client.post("/webhook/clinic/booked", content=PHONE)).json()["id"]
    assert await rig.after(minutes=10) == 0
    assert await rig.state(call) == ("queued", "RuntimeError: the diary is down")
    assert await rig.after(minutes=1) == 1
    await rig.plane.outbox.deliver_due()
    assert rig.plane.hooks.host("clinic").state["outcome"] == "confirmed"


def test_a_profile_adds_a_command_and_a_settings_section(haanji, own_profile, tmp_path):
    (tmp_path / "other.toml").write_text("[clinic]\nbeds = 4")
    assert haanji("clinic", "beds", "--extra", "1", "--config", "other.toml") == "5\n"
    assert "public_url" in haanji("shopify", "register", code=2)
    listed = haanji("commands")
    assert "haanji clinic beds" in listed and "haanji shopify register" in listed


def test_a_campaign_from_the_command_line(haanji, tmp_path):
    (tmp_path / "haanji.toml").write_text('[dialer]\nmode = "live"')
    (tmp_path / "list.csv").write_text(CLEAN, encoding="utf-8")
    assert "nothing was queued" in haanji("campaign", PROFILE, "list.csv", "--preview")
    campaign = json.loads(haanji("campaign", PROFILE, "list.csv", "--json"))["id"]
    assert "0 accepted, 2 seen before" in haanji("campaign", PROFILE, "list.csv")
    assert "paused: 2 queued" in haanji("campaign", "pause", campaign)
    assert "cancelled: 2 cancelled" in haanji("campaign", "cancel", campaign)
    assert campaign in haanji("campaign", "status")
    assert haanji("campaign", "results", campaign).count("cancelled") == 4
    assert "cannot read" in haanji("campaign", PROFILE, "missing.csv", code=2)


async def test_export_and_forget(rig, haanji, tmp_path):
    rig.script = [decides("confirmed", audio=b"audio")]
    await rig.dispatch()
    await rig.run()

    def commands():
        haanji("export", "out")
        haanji("do-not-call", "add", "9800000001")
        assert haanji("forget", "098000 00001") == "Erased 1 calls and 1 recordings.\n"
        assert PHONE in haanji("do-not-call", "list")
        assert haanji("deliveries", "list") == "No delivery has failed.\n"

    await asyncio.to_thread(commands)
    item = json.loads((tmp_path / "out/corpus.jsonl").read_text())
    assert (item["outcome"], (tmp_path / "out" / item["audio"]).read_bytes()) == ("confirmed", b"audio")
    assert not list((tmp_path / "data").rglob("*.flac"))
