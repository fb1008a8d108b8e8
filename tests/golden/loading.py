"""Reads the golden files, and puts their objects into the simulation."""

from collections import defaultdict
from pathlib import Path

import yaml

FILES = sorted(Path(__file__).parent.glob("*/*.yaml"))


def read(path):
    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    return yaml.load(path.read_text(encoding="utf-8"), loader)


def restore(sim, golden):
    """Like a restore of etcd, it keeps uids and resourceVersions, since stored state names them."""
    objects = defaultdict(dict)
    for obj in golden["objects"]:
        metadata = obj["metadata"]
        objects[obj["kind"]][metadata.get("namespace", ""), metadata["name"]] = obj
    version = max(int(obj["metadata"]["resourceVersion"]) for obj in golden["objects"])
    sim.restore(sim.backup()._replace(version=version, objects=objects), rewind=True)
    sim.set_clock(golden["time"])


def settings_of(golden):
    """Its flags, as keywords for `Simulation.start`."""
    pairs = (flag.removeprefix("--").partition("=") for flag in golden["flags"])
    return {name.replace("-", "_"): value or True for name, _, value in pairs}
