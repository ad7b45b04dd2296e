import asyncio
import json

from haanji.pipeline.hooks import CallRequest
from haanji.pipeline.profile.catalog import Catalog
from haanji.pipeline.record import Turn
from tests.control.rig import decides, rigs
from tests.haanji.test_cli import haanji

PROFILE = """
persona: Sam
languages: [en-IN]
outcomes: [coming, not_coming, unsure]
flow:
  steps:
    invite: {ask: "Are you coming?", yes: coming, no: %s}
    coming: {say: See you., outcome: coming, end: true}
    declined: {say: Another time., outcome: not_coming, end: true}
    unsure: {say: Let us know., outcome: unsure, end: true}
"""


async def test_a_replay_shows_only_the_calls_that_an_edit_would_change(store, database_url, tmp_path):
    (tmp_path / "haanji.toml").write_text(f"database_url = {json.dumps(database_url)}")
    (spec := tmp_path / "profiles/party/profile.yaml").parent.mkdir(parents=True)
    spec.write_text(PROFILE.replace(", unsure]", "]").rpartition("    unsure")[0] % "declined")
    async with rigs(store) as make:
        rig, ids = make(profiles=Catalog([tmp_path / "profiles"])), []
        for number, (said, outcome) in enumerate(
            [("Yes", "coming"), ("No", "not_coming"), ("[secret]", "coming")]
        ):
            rig.script = [decides(outcome, turns=[Turn("agent", "Are you coming?"), Turn("caller", said)])]
            ids.append(
                (await rig.plane.dispatcher.dispatch("party", CallRequest(f"+91980000000{number}"))).id
            )
            await rig.run()

    same = await asyncio.to_thread(haanji, "eval", "--replay", "10", cwd=tmp_path)
    assert (same.returncode, same.stdout) == (0, "0 of 2 replayed calls would now end differently.\n")
    assert "never stored: 1" in same.stderr

    spec.write_text("".join(line for line in (PROFILE % "unsure").splitlines(True) if "declined" not in line))
    edited = await asyncio.to_thread(haanji, "eval", "party", "--replay", "10", cwd=tmp_path)
    assert edited.returncode == 1 and "1 of 2 replayed calls" in edited.stdout
    assert [call_id in edited.stdout for call_id in ids] == [False, True, False]
