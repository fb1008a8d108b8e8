"""python -m bench [--reloader PATH] [--wave PATH] [--only WORK ...]"""

import argparse
import json
import os
import sys
from pathlib import Path

import uvloop

from bench import fan_out, footprint, latency, limits, playing, pods, scale, stages
from bench.contenders import Peers
from restamp.demo.binaries import program
from tools.reference import table

_ISOLATED = "BENCH_IS_ISOLATED"
WORKS = {
    "fan-out": fan_out.unlimited,
    "defaults": fan_out.defaults,
    "latency": latency.added,
    "memory": footprint.memory,
    "small": footprint.small,
    "scale": scale.large,
    "pods": pods.commands,
    "idle": footprint.idle,
    "limits": limits.writes,
    "sources": limits.sources,
    "stages": stages.release,
    "tenants": limits.tenants,
    "scenarios": playing.rollouts,
}


def isolate():
    """The peers listen on every address and have no flag for it, so give them loopback alone."""
    if not os.environ.get(_ISOLATED):
        os.environ[_ISOLATED] = "1"
        unshare = [
            "unshare",
            "--net",
            "--map-root-user",
            "sh",
            "-c",
            'ip link set lo up && exec "$@"',
        ]
        os.execvp("unshare", [*unshare, "sh", sys.executable, "-m", "bench", *sys.argv[1:]])


def as_table(results):
    columns = list(dict.fromkeys(column for row in results.values() for column in row))
    rows = [[name, *(row.get(column, "") for column in columns)] for name, row in results.items()]
    cells = [[f"{cell:.2f}" if isinstance(cell, float) else cell for cell in row] for row in rows]
    return table(["", *columns], cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reloader", type=Path, help="a Reloader binary")
    parser.add_argument("--wave", type=Path, help="a Wave binary")
    parser.add_argument("--only", nargs="+", choices=WORKS, default=list(WORKS))
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--json", type=Path, help="also add the results to this file")
    options = parser.parse_args()
    # A download needs the network, which `isolate` takes away, and an event loop of its own.
    for needed in ("kube-apiserver", "helm4"):
        program(needed)
    if options.reloader or options.wave:
        isolate()
    for name in options.only:
        results = uvloop.run(WORKS[name](Peers(options.reloader, options.wave), options.repeats))
        print(f"\n## {name}\n\n{as_table(results)}", flush=True)
        if options.json:
            earlier = json.loads(options.json.read_text()) if options.json.exists() else {}
            options.json.write_text(json.dumps(earlier | {name: results}, indent=1) + "\n")


main()
