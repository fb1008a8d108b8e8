"""How long a command takes before its first request, against printing the help."""

import asyncio
import sys
import time
from functools import partial

from bench.rig import in_turns, medians, rig
from restamp.demo.processes import free_port


async def first_request(peers, repeats):
    async def trial(*arguments):
        """Until it connects to our stand-in for the API server, or else ends."""
        connected.clear()
        began = time.perf_counter()
        quiet = {"stdout": asyncio.subprocess.DEVNULL, "stderr": asyncio.subprocess.DEVNULL}
        await (await asyncio.create_subprocess_exec(sys.executable, *arguments, **quiet)).wait()
        assert bool(connected) == arguments[-1].startswith("--kubeconfig")
        return {"s": (connected[0] if connected else time.perf_counter()) - began}

    def note(_, writer):
        connected.append(time.perf_counter())
        writer.close()

    connected, port = [], free_port()
    async with rig() as r, await asyncio.start_server(note, "127.0.0.1", port):
        kubeconfig = r.plane.write_kubeconfig("timed", "token", f"https://127.0.0.1:{port}")
        restamp, option = partial(trial, "-m", "restamp"), f"--kubeconfig={kubeconfig}"
        bare = partial(trial, "-m", "bench.bare_command")
        trials = {
            "--help": partial(restamp, "--help"),
            "the libraries alone": partial(bare, option),
            "the libraries and the rules": partial(bare, "--rules", option),
        } | {
            command: partial(restamp, *command.split(), option)
            for command in ("status", "wait secret/db", "doctor")
        }
        return medians(await in_turns(trials, 3 * repeats), "s", against="--help")
