"""A dump of each schema, with data, which every later version must open."""

import subprocess
from pathlib import Path

from haanji.control.db.account import binaries

FOLDER = Path(__file__).parent


def load(dump, url):
    command = [binaries() / "psql", "--quiet", "--no-psqlrc", "--set=ON_ERROR_STOP=1", f"--file={dump}", url]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
