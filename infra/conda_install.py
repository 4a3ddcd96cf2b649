"""Installs packages from conda-forge into a folder, for programs that this machine lacks. The folder is named last."""

import asyncio
import os
import sys

from rattler import VirtualPackage, install, solve


async def main(wanted: list[str], prefix: str) -> None:
    packages = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    await install(packages, prefix, show_progress=False)


asyncio.run(main(sys.argv[1:-1], sys.argv[-1]))
# One of rattler's threads may still be in Python, and can crash a process whose interpreter shuts down.
os._exit(0)
