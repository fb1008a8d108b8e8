"""Builds the servers of a Kubernetes that conda-forge does not have, from their Go module."""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path

from restamp.demo.processes import run
from restamp.errors import UserError

SERVERS = ("kube-apiserver", "kube-controller-manager")
_MODULE = "k8s.io/kubernetes"


def build(version: str, folder: Path) -> None:
    if not shutil.which("go"):
        raise UserError(f"Kubernetes {version} has to be built, which needs Go on the PATH")
    _, minor, patch = version.split(".")
    with tempfile.TemporaryDirectory() as work:

        def go(*words: str) -> str:
            return run(["go", "-C", work, *words], "", {"CGO_ENABLED": "0", "GOFLAGS": "-mod=mod"})

        go("mod", "init", "servers")
        theirs = json.loads(go("list", "-m", "-json", f"{_MODULE}@v{version}"))["GoMod"]
        # Its go.mod points these at folders of its repository, which the module leaves out.
        staged = re.findall(r"(\S+) => \./staging/", Path(theirs).read_text())
        replaced = (f"-replace={name}={name}@v0.{minor}.{patch}" for name in staged)
        go("mod", "edit", f"-require={_MODULE}@v{version}", *replaced)
        told = {"gitVersion": f"v{version}", "gitMajor": "1", "gitMinor": minor}
        flags = " ".join(f"-X k8s.io/component-base/version.{k}={v}" for k, v in told.items())
        programs = (f"{_MODULE}/cmd/{name}" for name in SERVERS)
        go("build", f"-ldflags=-s -w {flags}", "-o", f"{folder}{os.sep}", *programs)
