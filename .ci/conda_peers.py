"""Install SeaweedFS and llama.cpp from conda-forge into .peers, since Debian packages neither."""

import asyncio
from pathlib import Path

from rattler import VirtualPackage, install, solve


async def main() -> None:
    wanted = ["seaweedfs", "llama.cpp * cpu*"]
    packages = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(packages, Path(".peers").absolute(), show_progress=False)


asyncio.run(main())
