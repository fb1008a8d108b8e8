"""Installs the pinned control-plane programs from conda-forge into a user cache."""

import fcntl
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path

from restamp.demo.building import SERVERS, build
from restamp.demo.processes import die_with_parent
from restamp.errors import UserError

BIN_VARIABLE = "RESTAMP_SANDBOX_BIN"
VERSION_VARIABLE = "RESTAMP_SANDBOX_KUBERNETES"
CACHE_VARIABLE = "RESTAMP_SANDBOX_CACHE"

_KUBERNETES = "1.34.3"
_PATCH_RELEASES = {"1.29": 4, "1.30": 3, "1.31": 4, "1.32": 3, "1.33": 4, "1.34": 3}
# conda-forge ends at 1.34. The other programs then come from there, within Kubernetes' skew policy.
_BUILT = {"1.37": 2}
_ETCD = "etcd==3.4.16"
_HELM = {3: "3.19.0", 4: "4.2.0"}
_KUSTOMIZE = "kustomize==5.8.1"


def kubernetes_version() -> str:
    version = os.environ.get(VERSION_VARIABLE) or _KUBERNETES
    patch = (_PATCH_RELEASES | _BUILT).get(version)
    return version if patch is None else f"{version}.{patch}"


def program(name: str) -> Path:
    """The path of etcd, kubectl, a kube-* server, kubelet, helm3, helm4 or kustomize."""
    if folder := os.environ.get(BIN_VARIABLE):
        if not os.access(path := Path(folder).absolute() / name, os.X_OK):
            raise UserError(f"{BIN_VARIABLE} is {folder}, which has no program named {name}")
        return path
    version = kubernetes_version()
    if int(version.split(".")[1]) > int(_KUBERNETES.split(".")[1]):
        if name in SERVERS:
            built = f"kubernetes-built-{version}"
            return _cached(built, lambda to: build(version, to / "bin"), ".build") / name
        version = _KUBERNETES
    if name.startswith("helm"):
        return install([f"kubernetes-helm=={_HELM[int(name[4:])]}"]) / "helm"
    specs = {
        "kustomize": [_KUSTOMIZE],
        "kubelet": [f"kubernetes-node=={version}"],
    }
    usual = [f"kubernetes-server=={version}", f"kubernetes-client=={version}", _ETCD]
    return install(specs.get(name, usual)) / name


def cache_folder() -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "restamp"
    folder = Path(os.environ.get(CACHE_VARIABLE) or usual).absolute()
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def install(specs: Sequence[str]) -> Path:
    """Installs the packages unless cached, and returns the folder that holds their programs."""
    name = re.sub(r"[^\w.]+", "-", specs[0])
    return _cached(name, lambda prefix: _download(specs, prefix))


def _cached(name: str, make: Callable[[Path], None], lock_name: str = ".lock") -> Path:
    prefix = cache_folder() / name
    complete = prefix / ".complete"
    # Test processes start together, and an interrupted install must not pass for a whole one.
    # Downloads share a cache of packages, and so a lock. A build takes long, and has its own.
    with (cache_folder() / lock_name).open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not complete.exists():
            print(f"Installing {name} into {prefix}", file=sys.stderr)
            shutil.rmtree(prefix, ignore_errors=True)
            make(prefix)
            complete.touch()
    return prefix / "bin"


def _download(specs: Sequence[str], prefix: Path) -> None:
    if find_spec("rattler") is None:
        raise UserError(f'the sandbox needs pip install ".[sandbox]" in a clone, or {BIN_VARIABLE}')
    command = [sys.executable, "-m", "restamp.demo.download", str(cache_folder()), str(prefix)]
    done = subprocess.run(
        [*command, *specs],
        stdout=subprocess.PIPE,
        text=True,
        # Ctrl-C reaches only this process. The download ends with it, as the cache's lock does.
        start_new_session=True,
        preexec_fn=die_with_parent,
    )
    if done.returncode:
        cause = " ".join(done.stdout.split())[:200] or f"exit code {done.returncode}"
        raise UserError(
            f"cannot install {specs[0]} from conda-forge ({cause}); without a network, name a "
            f"folder with the programs in {BIN_VARIABLE}"
        )
