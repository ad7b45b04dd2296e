"""Follows docs/tutorial.md as a reader would, and tries the other profile commands."""

import json
import re
import shlex
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow


def haanji(folder, *arguments, typed=""):
    command = [sys.executable, "-P", "-c", "from haanji.cli import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, input=typed, capture_output=True, text=True, timeout=120)


def apply(diff, path):
    old, new = (
        "".join(f"{line[1:]}\n" for line in diff.splitlines() if not line.startswith(other)) for other in "+-"
    )
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_the_tutorial(tmp_path):
    text = (ROOT / "docs/tutorial.md").read_text()
    blocks = list(re.finditer(r"```(console|diff)\n(.*?)```", text, re.DOTALL))
    assert len(blocks) > 10
    for block in blocks:
        if block[1] == "diff":
            apply(block[2], tmp_path / re.findall(r"`(profiles/\S+\.\w+)`", text[: block.start()])[-1])
            continue
        command, *shown = block[2].splitlines()
        typed = "".join(f"{line.removeprefix('You: ')}\n" for line in shown if line.startswith("You: "))
        ran = haanji(tmp_path, *shlex.split(command)[2:], typed=typed)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        printed = iter(ran.stdout.splitlines())
        assert all(line in printed for line in shown), ran.stdout


def test_copying_listing_and_checking(tmp_path):
    assert haanji(tmp_path, "profile", "new", "mine", "--from", "concierge").returncode == 0
    assert "already exists" in haanji(tmp_path, "profile", "new", "mine").stderr
    assert "hyphens" in haanji(tmp_path, "profile", "new", "../out").stderr
    assert "flow" in json.loads(haanji(tmp_path, "profile", "schema").stdout)["properties"]
    assert "needs a language model" in haanji(tmp_path, "chat", "mine").stderr
    (tmp_path / "profiles/mine/profile.yaml").write_text("persona: Sam\nlanguages: en-IN\n")
    assert re.search(r"mine +BROKEN", haanji(tmp_path, "profile", "list").stdout)
    checked = haanji(tmp_path, "profile", "check")
    assert (
        checked.returncode == 1
        and "profile.yaml:2:" in checked.stdout
        and "cod-confirm: ok" in checked.stdout
    )


def test_a_new_prompt_agent_and_an_extension_of_it_work(tmp_path):
    assert haanji(tmp_path, "profile", "new", "mine", "--prompt").returncode == 0
    assert haanji(tmp_path, "profile", "new", "other", "--extends", "mine").returncode == 0
    assert "only one of" in haanji(tmp_path, "profile", "new", "x", "--prompt", "--from", "mine").stderr
    assert "other: ok" in haanji(tmp_path, "profile", "check", "other").stdout
    assert "2 passed" in haanji(tmp_path, "eval", "mine").stdout
