import json
import os
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml

from haanji.control.calls.attempts import append
from haanji.evals.scenario import load_scenarios
from haanji.evals.stored import scenario_of
from haanji.pipeline.errors import HaanjiError
from tests.control.gateway.support import STEEL, agreed, live, load_sample, requisitions
from tests.support import ROOT, public_data

PLAIN = {
    "name": "plain",
    "profile": "cod-confirm",
    "lang": "en-IN",
    "caller": [{"say": "Yes"}, {"say": "Yes"}],
}
CONFIRMS = PLAIN | {"expect": {"outcome": "confirmed"}}


def haanji(folder, *arguments, **variables):
    env = {"PATH": os.environ["PATH"], "PYTHONPATH": str(ROOT), **variables}
    env |= {name: value for name, value in os.environ.items() if name.startswith(("HOME", "HF_", "SSL_"))}
    command = [sys.executable, "-P", "-c", "from haanji.cli import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True, check=False)


def evaluate(folder, scenarios, *options, **variables):
    (folder / "s.json").write_text(json.dumps(scenarios))
    done = haanji(folder, "eval", "s.json", "--json", *options, **variables)
    assert done.stdout, done.stderr
    return done.returncode, json.loads(done.stdout)


def test_reports_and_exit_code_with_no_database(tmp_path):
    wrong = PLAIN | {"name": "<b>|\x01", "expect": {"outcome": "cancelled"}}
    scenarios = [CONFIRMS, wrong, PLAIN | {"needs_model": True}]
    options = ("--junit", "j.xml", "--report", "r.md")
    code, found = evaluate(tmp_path, scenarios, *options, DATABASE_URL="not a database")
    assert (code, found["readiness"]) == (1, "not_ready")
    assert [(s["passed"], s["outcome"]) for s in found["scenarios"]] == [
        (True, "confirmed"),
        (False, "confirmed"),
        (False, None),
    ]
    assert [turn["role"] for turn in found["scenarios"][0]["turns"]] == ["agent", "caller"] * 2 + [
        "tool",
        "agent",
    ]
    suite = ElementTree.parse(tmp_path / "j.xml").find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert r"\<b\>\|" in (tmp_path / "r.md").read_text()
    assert not (tmp_path / "data").exists()


def test_yaml_keeps_words_and_digits_as_typed(tmp_path):
    text = (
        "- {name: 7, phone: +919800000001, caller: [yes, {say: no}, {press: 0042}], expect: {outcome: null}}"
    )
    (tmp_path / "s.yaml").write_text(text, encoding="utf-8-sig")
    (scenario,) = load_scenarios(tmp_path / "s.yaml")
    assert [step.say or step.press for step in scenario.caller] == ["yes", "no", "0042"]
    assert (scenario.phone, scenario.expect.model_fields_set) == ("+919800000001", {"outcome"})


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("s.yaml", "- name: a\n  expect: {outcom: x}", r"s.yaml:2: .*did you mean `outcome`"),
        ("s.yaml", "- name: a\n  caller: [{say: a, audio: b}]", "exactly one"),
        ("s.yaml", "name: a", "list"),
        ("s.json", '[{"name": "a"}, {}]', "scenario 2, name: `name` is missing"),
        ("s.json", "[\n{,", "s.json:2: this is not JSON"),
        ("s.json", "[]", "one or more"),
    ],
)
def test_a_bad_file_names_its_fault(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(HaanjiError, match=cause):
        load_scenarios(tmp_path / name)


async def test_a_real_call_becomes_a_scenario_that_passes(store, tmp_path):
    gateway = await live(store, "cod-confirm")
    await store.pool.execute("update calls set payload = $1", gateway.call.payload)
    await gateway.run("confirm_order", {}, source="flow")
    turn = {"attempt_id": gateway.call.attempt_id, "role": "caller", "text": "yes", "interrupted": False}
    async with store.transaction() as connection:
        await append(
            connection, call_id=gateway.call.id, turns=[turn | {"index": n} for n in (0, 1)], events=[]
        )
    text = await scenario_of(store, gateway.call.id)
    assert yaml.safe_load(text)[0]["expect"] == {"outcome": "confirmed", "called": ["confirm_order"]}
    (tmp_path / "s.yaml").write_text(text)
    assert haanji(tmp_path, "eval", "s.yaml").returncode == 0


@pytest.mark.slow
async def test_the_database_commands(store, database_url, tmp_path):
    await load_sample(store)
    gateway = await live(store, "site-procurement")
    held = (await agreed(gateway, "request_material", STEEL)).data["approval_id"]

    def command(*arguments):
        return haanji(tmp_path, *arguments, DATABASE_URL=database_url)

    assert held in command("approvals", "list").stdout
    assert [command("approvals", "approve", held).returncode for _ in range(2)] == [0, 2]
    assert await requisitions(store) == 1
    assert len(json.loads(command("actions", "audit", gateway.call.id).stdout)) == 3
    await store.pool.execute("update attempts set end_reason = 'completed'")
    assert command("verify").returncode == 0
    await store.pool.execute("delete from audit where status = 'done'")
    assert command("verify").returncode == 1
    evaluate(tmp_path, [CONFIRMS], "--store", DATABASE_URL=database_url)
    assert await store.pool.fetchval("select report ->> 'readiness' from eval_runs") == "ready"


@pytest.mark.slow
def test_audio_and_text_steps_mix(tmp_path):
    clip = sorted(public_data("speech-commands").rglob("yes/*"))[0]
    (tmp_path / "clip").write_bytes(clip.read_bytes())
    steps = [[{"say": "Yes"}, {"audio": "clip"}], [{"audio": str(clip)}] * 2, [{"audio": "absent.wav"}]]
    code, found = evaluate(tmp_path, [CONFIRMS | {"caller": caller} for caller in steps])
    assert (code, [scenario["passed"] for scenario in found["scenarios"]]) == (1, [True, True, False])
    assert "absent.wav: No such file" in found["scenarios"][2]["failures"][0]


@pytest.mark.slow
def test_voice_runs_over_a_real_call(tmp_path):
    spoken = CONFIRMS | {"caller": ["Yes, go ahead.", "Yes, please confirm it."]}
    code, found = evaluate(tmp_path, [spoken], "--voice", "--noise", "30", "--loss", "0.01")
    assert (code, found["scenarios"][0]["mode"]) == (0, "voice"), found
