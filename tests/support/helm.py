"""A release of the small chart beside this file."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from restamp.demo.binaries import program
from restamp.demo.processes import run

CHART = Path(__file__).parent / "chart"


class Release:
    """Values stay from one call to the next."""

    def __init__(self, space, helm, home, **values):
        self._space, self._home, self._values = space, home, values
        (home / "helm").symlink_to(program(helm))
        (home / "chart").symlink_to(CHART)

    def upgrade(self, *flags, **values):
        """Installs or upgrades it, and returns Helm's exit code."""
        return self.begin_upgrade(*flags, **values).wait(300)

    def begin_upgrade(self, *flags, **values):
        script = f"helm upgrade --install app ./chart -n shop -f values.yaml {' '.join(flags)}"
        return self._begin(script, values)

    def run(self, script, **values):
        """A script of the manual's, whose namespace is `shop`."""
        return self._begin(script, values).wait(300)

    def _begin(self, script, values):
        self._values |= values
        (self._home / "values.yaml").write_text(json.dumps(self._values))
        path = (self._home, Path(sys.executable).parent, os.environ["PATH"])
        variables = {"HOME": str(self._home), "PATH": os.pathsep.join(map(str, path))}
        variables["KUBECONFIG"] = str(self._space.plane.kubeconfig)
        command = ["bash", "-ec", script.replace("shop", self._space.name)]
        return subprocess.Popen(command, cwd=self._home, env=variables)


def release_of(space, helm, objects):
    """Installs or upgrades a chart that has just these objects."""
    with tempfile.TemporaryDirectory() as home:
        (templates := Path(home, "app/templates")).mkdir(parents=True)
        (templates.parent / "Chart.yaml").write_text("{apiVersion: v2, name: app, version: 1.0.0}")
        (templates / "all.yaml").write_text(yaml.safe_dump_all(objects))
        command = [program(helm), "upgrade", "--install", "app", templates.parent, "-n", space.name]
        run([*command, f"--kubeconfig={space.plane.kubeconfig}"], "", {"HOME": home})
