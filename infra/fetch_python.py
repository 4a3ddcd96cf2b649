"""Installs Python 3.12 from conda-forge into the given folder, for a machine that has only another version."""

import asyncio
import sys

from rattler import VirtualPackage, install, solve


async def main(prefix: str) -> None:
    packages = await solve(["conda-forge"], ["python 3.12.*"], virtual_packages=VirtualPackage.detect())
    await install(packages, prefix, show_progress=False)


asyncio.run(main(sys.argv[1]))
