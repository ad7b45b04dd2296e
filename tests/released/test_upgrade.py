"""What users of a release have on disk still works. The folder `1` was written in format version 1."""

import io
import json
import re
import shutil
import subprocess
import tarfile
import tomllib
from pathlib import Path

import pytest

from haanji.control.calls.follow_ups import Filters, list_follow_ups
from haanji.control.calls.records import get_call, list_calls
from haanji.control.db import backup
from haanji.control.store import open_store
from haanji.pipeline.errors import HaanjiError
from haanji.settings import make_settings
from tests.control.schemas.sample import CONFIRMED, SAID
from tests.control.test_backup import connect, empty_url  # noqa: F401
from tests.haanji.test_cli import haanji
from tests.support import ROOT

COMMIT, FILES = "b1af330", Path(__file__).with_name("1")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    """The release's profiles and manual, from git."""
    command = ["git", "archive", COMMIT, "profiles", "docs", "haanji/example.toml", "haanji/starter"]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True)
    if archive.returncode:
        pytest.skip(f"this copy has no git history that reaches {COMMIT}")
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as tar:
        tar.extractall(folder, filter="data")
    return folder


async def test_its_spool_is_delivered(database_url, tmp_path):
    (tmp_path / "spool").mkdir()
    shutil.copy(FILES / "spool.jsonl", tmp_path / "spool")
    async with open_store(tmp_path, database_url) as store:
        (call,) = await list_calls(store)
        record = await get_call(store, call["id"])
        (attempt,) = record["attempts"]
        assert (record["status"], record["outcome"]) == ("done", "confirmed")
        assert (attempt["end_reason"], attempt["turns"][0]["text"]) == ("completed", "हाँ जी")
        assert attempt["recording"] and record["fields"] == {"reason": "too late"}
        assert "copy_recording" in [delivery["kind"] for delivery in record["deliveries"]]
        assert await store.pool.fetchval("select phone from do_not_call") == record["phone"]
        assert await store.pool.fetchval("select count(*) from audit") == 2
        assert store.journal.spool.waiting() == store.journal.spool.rejected() == []


async def test_its_backup_restores(empty_url, tmp_path):  # noqa: F811
    async with connect(empty_url) as connection:
        await backup.restore(connection, FILES / "backup.zip", keep_queue=True)
    async with open_store(tmp_path, empty_url) as store:
        calls = await list_calls(store)
        outcomes = sorted(call["outcome"] or call["status"] for call in calls)
        assert outcomes == ["callback", "confirmed", "human", "queued", "queued"]
        (confirmed,) = [call for call in calls if call["phone"] == CONFIRMED]
        assert confirmed["attempts"][0]["turns"][1]["text"] == SAID
        (item,), _ = await list_follow_ups(store, Filters())
        assert (item["kind"], item["outcome"], item["status"]) == ("hand_over", "human", "open")


def test_its_settings_examples_have_no_unknown_key(release, tmp_path):
    pages = [page.read_text() for page in release.glob("docs/*.md")]
    examples = [example for page in pages for example in re.findall(r"```toml\n(.*?)```", page, re.DOTALL)]
    assert len(examples) > 10
    for example in [*examples, (release / "haanji/example.toml").read_text()]:
        try:
            make_settings(tomllib.loads(example), tmp_path)
        except HaanjiError as error:  # An example may be part of a table, or hold a placeholder.
            assert "unknown setting" not in str(error)


@pytest.mark.slow
def test_its_profiles_pass_their_evals_unchanged(release):
    shutil.copytree(release / "haanji/starter", release / "profiles/starter")
    names = [path.parent.name for path in release.glob("profiles/*/evals.yaml")]
    result = haanji("eval", *names, "--json", cwd=release)
    scenarios = json.loads(result.stdout)["scenarios"]
    assert [scenario["name"] for scenario in scenarios if scenario["passed"] is False] == []
    assert (result.returncode, len(scenarios) > 180) == (0, True)
