"""Haanji as pip installs it, beside a project whose own names are those of our top-level folders."""

import json
import os
import subprocess
import sys

import pytest

from tests.support import ROOT

pytestmark = pytest.mark.slow

SCRIPT = """
import asyncio, sys
import media, pipeline
from haanji.pipecat import SipPhone

async def main():
    async with SipPhone(port=0, trunk="127.0.0.1:9") as callee:
        async with SipPhone(port=0, trunk=f"127.0.0.1:{callee.port}") as caller:
            dialling = asyncio.create_task(caller.dial("100"))
            await (await anext(callee.incoming())).hangup()
            await asyncio.wait([dialling])
    print(media.MINE, pipeline.MINE, type(dialling.exception()).__name__, sys.modules["haanji"].__file__)
    assert not [name for name in sys.modules if name.startswith(("haanji.control", "asyncpg"))]

asyncio.run(main())
"""


def test_the_library_and_the_demo_work_beside_a_project_with_the_same_names(tmp_path):
    site, project = tmp_path / "site", tmp_path / "project"
    (project / "media").mkdir(parents=True)
    for name in ("pipeline.py", "media/__init__.py"):
        (project / name).write_text("MINE = 'mine'")
    (project / "bot.py").write_text(SCRIPT)

    def run(*command):
        env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, (project, site)))}
        result = subprocess.run(command, cwd=project, env=env, capture_output=True, text=True)
        assert result.returncode == 0, result.stderr
        return result.stdout

    run(sys.executable, "-m", "pip", "install", "-q", "--no-deps", "--no-compile", "--target", site, ROOT)
    assert {path.name.partition("-")[0] for path in site.iterdir()} == {"bin", "haanji"}
    assert run(sys.executable, "bot.py").split() == [
        "mine",
        "mine",
        "CallFailed",
        f"{site}/haanji/__init__.py",
    ]
    assert json.loads(run(site / "bin" / "haanji", "demo", "--json"))["outcome"] == "confirmed"
