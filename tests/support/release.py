"""Earlier releases, installed from this repository's history, and the current code."""

import fcntl
import json
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

import pytest
import yaml

from restamp.demo.binaries import cache_folder, kubernetes_version, program
from restamp.demo.processes import run
from tests.support.command import restamp_cli

# The commit of each release, oldest first.
RELEASES = {"0.1": "8ad3f52", "0.2": "79b371c"}
OLDEST, *_, LATEST = RELEASES
ROOT = Path(__file__).parent.parent.parent


@dataclass(frozen=True)
class Version:
    # Holds manifests/.
    source: Path
    # Holds the package restamp.
    packages: Path

    @property
    def environment(self):
        """For a `Replica`. PYTHONPATH comes before the virtual environment's own packages."""
        return {"PYTHONPATH": str(self.packages)}

    @property
    def chart(self):
        return self.source / "manifests/chart"

    def cli(self, *arguments, variables=None, **options):
        return restamp_cli(*arguments, variables=self.environment | (variables or {}), **options)

    def render(self, values, defaults_of, namespace, helm="helm4", apis=()):
        """This chart with another's values.yaml in place of its own, as --reuse-values has it."""
        with tempfile.TemporaryDirectory() as home:
            chart = shutil.copytree(self.chart, Path(home) / "chart")
            shutil.copy(defaults_of.chart / "values.yaml", chart)
            command = [program(helm), "template", "restamp", chart, f"--namespace={namespace}"]
            command += ["--values=-", f"--kube-version={kubernetes_version()}"]
            command += [f"--kubeconfig={home}/none", *(f"--api-versions={api}" for api in apis)]
            return documents(run(command, json.dumps(values), {"HOME": home}))


CURRENT = Version(ROOT, ROOT / "app")


def documents(text):
    return [document for document in yaml.safe_load_all(text) if document]


def unpack_release(folder, name=OLDEST):
    """Only its source, which is enough to render its chart."""
    release = Version(folder / "source", folder / "packages")
    release.source.mkdir(parents=True)
    run(["git", "-C", ROOT, "archive", f"--output={folder}/source.tar", _find_commit(name)])
    run(["tar", "-xf", folder / "source.tar", "-C", release.source])
    return release


def install_release(name=OLDEST):
    """Installs it once into the sandbox's cache, with the dependencies that it had locked."""
    commit = _find_commit(name)
    folder = cache_folder() / f"release-{commit}-{sysconfig.get_config_var('SOABI')}"
    release, complete = Version(folder / "source", folder / "packages"), folder / ".complete"
    # Test processes start together, and an interrupted install must not pass for a whole one.
    with (cache_folder() / ".release.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            shutil.rmtree(folder, ignore_errors=True)
            unpack_release(folder, name)
            pip = [
                sys.executable,
                "-m",
                "pip",
                "install",
                "--no-deps",
                "--target",
                release.packages,
            ]
            run([*pip, "--require-hashes", "-r", release.source / "requirements/runtime.txt"])
            run([*pip, release.source])
            complete.touch()
    return release


def _find_commit(name):
    if not shutil.which("git"):
        pytest.skip(f"release {name} is installed from the history, which needs git")
    command = ["git", "-C", ROOT, "rev-parse", "--verify", f"{RELEASES[name]}^{{commit}}"]
    found = subprocess.run(command, capture_output=True, text=True)
    if found.returncode:
        pytest.skip(
            f"release {name} is commit {RELEASES[name]}, and git lacks it "
            f"({found.stderr.strip()}); in a shallow clone, run git fetch --unshallow"
        )
    return found.stdout.strip()
