"""Installs packages from conda-forge: `python -m restamp.demo.download CACHE PREFIX SPEC...`.

rattler's threads now and then crash a Python that is shutting down. So this is a process of its
own, and `os._exit` skips the shutdown. If it fails, it prints the cause.
"""

import asyncio
import os
import sys
from pathlib import Path

import rattler


async def _download(cache: str, prefix: str, *specs: str) -> None:
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=Path(cache, "index")),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    await rattler.install(records, prefix, Path(cache, "packages"), show_progress=True)


if __name__ == "__main__":
    try:
        asyncio.run(_download(*sys.argv[1:]))
    except Exception as error:
        print(error, flush=True)
        os._exit(1)
    os._exit(0)
