"""The least that a command can be on restamp's libraries: it reads a kubeconfig and connects."""

import asyncio
from importlib import import_module

import aiohttp
import typer
from kubernetes.config.kube_config import KubeConfigMerger

# What reads a workload and its record, and judges them.
_RULES = ("restamp.model.kinds.table", "restamp.watcher.evaluate")


async def connect(cluster):
    async with aiohttp.ClientSession() as session:
        await session.get(cluster["server"])


def command(kubeconfig: str = "", rules: bool = False):
    for name in _RULES if rules else ():
        import_module(name)
    config = KubeConfigMerger(kubeconfig).config
    asyncio.run(connect(config["clusters"][0]["cluster"]))


app = typer.Typer(pretty_exceptions_enable=False, rich_markup_mode=None)
app.command()(command)
app()
