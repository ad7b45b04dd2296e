import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from haanji.cli import COMMANDS
from haanji.simulator.phone import NUMBER, Phone
from tests.support import free_port, until

HAANJI = str(Path(sys.executable).with_name("haanji"))
ENVIRONMENT = {
    name: value
    for name, value in os.environ.items()
    if not (name.startswith("HAANJI_") or name.endswith("_API_KEY") or name == "DATABASE_URL")
}


def haanji(*arguments, cwd):
    return subprocess.run([HAANJI, *arguments], cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)


def test_help_lists_every_command_and_a_typo_gets_a_suggestion(tmp_path):
    assert all(f"  {name} " in haanji("--help", cwd=tmp_path).stdout for name in COMMANDS)
    typo = haanji("serv", cwd=tmp_path)
    assert (typo.returncode, "Did you mean `serve`?" in typo.stderr) == (2, True)


def test_a_bad_setting_is_one_line(tmp_path):
    (tmp_path / "haanji.toml").write_text("[http]\nprot = 1\n")
    result = haanji("serve", cwd=tmp_path)
    assert (result.returncode, result.stderr) == (
        2,
        "Error: unknown setting http.prot; did you mean http.port?\n",
    )


@pytest.mark.parametrize("command", ["do-not-call add", "forget", "call cod-confirm"])
def test_a_command_in_the_wrong_folder_makes_no_second_database(tmp_path, command):
    result = haanji(*command.split(), "98000", "00001", cwd=tmp_path)
    assert (result.returncode, "no haanji.toml" in result.stderr) == (2, True)
    assert not list(tmp_path.iterdir())


def test_numbers_may_be_typed_with_spaces_and_commas(tmp_path, database_url):
    (tmp_path / "haanji.toml").write_text(f'database_url = "{database_url}"')
    typed = "+91 98000 00001 9800000002,098000 00003"
    added = haanji("do-not-call", "add", *typed.split(), cwd=tmp_path)
    assert added.stdout == "Added +919800000001, +919800000002, +919800000003.\n"
    assert "'98000' is not" in haanji("do-not-call", "add", "98000", "9800000004", cwd=tmp_path).stderr


def test_a_new_profile_does_not_blank_a_bundled_one(tmp_path):
    assert "--from cod-confirm" in haanji("profile", "new", "cod-confirm", cwd=tmp_path).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("campaign results 1 --output list.csv", "does not hold results"),
        ("campaign results 1 --output results.xls", "results.xlsx"),
        (f"deliveries retry {2**63}", "Invalid value"),
        ("--config haanji.toml doctor", "options go after the command"),
    ],
)
def test_a_slip_in_the_arguments_is_explained(tmp_path, command, message):
    (tmp_path / "list.csv").write_text("phone\n9800000001\n")
    result = haanji(*command.split(), cwd=tmp_path)
    assert (result.returncode, message in result.stderr) == (2, True), result.stderr


def test_a_mistyped_campaign_command_is_not_taken_for_a_profile(tmp_path):
    assert "No such command" in haanji("campaign", "stats", cwd=tmp_path).stderr


@pytest.mark.slow
def test_the_doctor_finds_settings_that_nothing_reads(tmp_path):
    (tmp_path / "haanji.toml").write_text(
        'profile_dirs = ["profils"]\n[profiles]\ncod.a = 1\ncod_confirm.a = 1'
    )
    said = haanji("doctor", cwd=tmp_path).stdout
    assert "FAIL  profile_dirs: there is no folder" in said
    assert "FAIL  profiles.cod: there is no such profile" in said
    assert "profiles.cod_confirm" not in said


@pytest.mark.slow
def test_init_writes_settings_that_the_doctor_accepts_and_never_overwrites(tmp_path):
    (tmp_path / ".env").write_text("# mine\n")
    assert haanji("init", cwd=tmp_path).returncode == 0
    assert (tmp_path / ".env").read_text() == "# mine\n"
    result = haanji("doctor", cwd=tmp_path)
    assert (result.returncode, "ok    database" in result.stdout) == (0, True), result
    assert "cod-confirm: en-IN: heard by local, and spoken by local" in result.stdout


@pytest.mark.slow
def test_the_demo_ignores_the_folder_that_it_runs_in(tmp_path):
    for name in ("pipeline", "media", "control", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit('the working folder was imported')")
    (tmp_path / "haanji.toml").write_text("not even TOML")
    modes = [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)]
    result = haanji("demo", "--json", cwd=tmp_path)
    assert result.returncode == 0, result.stderr
    record = json.loads(result.stdout)
    assert (record["outcome"], record["attempts"][0]["end_reason"]) == ("confirmed", "completed")
    assert modes == [folder.stat().st_mode for folder in (tmp_path, *tmp_path.parents)]


@pytest.mark.slow
async def test_call_follows_a_served_call_and_sigterm_stops_the_server(tmp_path, database_url):
    async with Phone() as phone:
        (tmp_path / "haanji.toml").write_text(
            f'database_url = "{database_url}"\nhttp.port = {free_port()}\nsip.port = 0\n'
            f'dialer.test_numbers = ["{NUMBER}"]\ntrunks.main.uri = "{phone.trunk["uri"]}"\n'
        )
        assert "haanji serve" in haanji("call", "cod-confirm", NUMBER, cwd=tmp_path).stderr
        log = tmp_path / "log"
        with (
            log.open("w") as stderr,
            subprocess.Popen([HAANJI, "serve"], cwd=tmp_path, env=ENVIRONMENT, stderr=stderr) as server,
        ):
            try:
                await until(lambda: "is ready" in log.read_text(), 90)
                fields = [
                    "customer_name=Asha",
                    "order_name=#7",
                    "product=Kurta",
                    "amount=900",
                    "address=Pune",
                ]
                arguments = ["call", "cod-confirm", NUMBER, *(f"--set={field}" for field in fields)]
                following = asyncio.create_task(asyncio.to_thread(haanji, *arguments, cwd=tmp_path))
                (await asyncio.wait_for(phone.rung(), 60)).reject(404)
                assert "bad_number" in (await following).stdout
            finally:
                server.send_signal(signal.SIGTERM)
        assert server.returncode == 0
        assert NUMBER[3:] not in log.read_text()
