"""`python -m tests.control.schemas` writes the dump of the newest schema."""

import asyncio
import subprocess
import tempfile
from pathlib import Path

from haanji.control.db.account import binaries
from haanji.control.store import open_store
from tests.control.schemas import FOLDER
from tests.control.schemas.sample import fill


async def main(data_dir):
    async with open_store(data_dir) as store:
        await fill(store)
        dump = FOLDER / f"{await store.pool.fetchval('select max(number) from migrations'):03}.sql"
        options = ["--no-owner", "--no-privileges", "--restrict-key=haanji", store.database.url]
        text = subprocess.check_output([binaries() / "pg_dump", *options], text=True)
    dump.write_text(
        "".join(line for line in text.splitlines(True) if line.strip() and not line.startswith("--"))
    )
    print(f"Wrote {dump}")


with tempfile.TemporaryDirectory() as folder:
    asyncio.run(main(Path(folder)))
