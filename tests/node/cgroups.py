"""A control group for a node, so that those of its pods can be removed with it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from restamp.demo.processes import wait_for
from tests.node.mounts import mount, unmount

_ROOT = Path("/sys/fs/cgroup")
# The highest priority, in versions 1 and 2, so that other tests cannot make the kubelet lag.
_CPU_PRIORITY = {"cpu.shares": "262144", "cpu.weight": "10000"}


@contextmanager
def private_groups() -> Iterator[list[Path]]:
    """A new group in each hierarchy."""
    groups: list[Path] = []
    try:
        for parent in _parents():
            group = parent / f"restamp-sandbox-{os.getpid()}"
            group.mkdir()
            groups.append(group)
            # In version 1, a cpuset takes no process until it has been given these.
            for name in ("cpuset.cpus", "cpuset.mems"):
                if not _is_unified() and (parent / name).exists():
                    (group / name).write_text((parent / name).read_text())
            for name, value in _CPU_PRIORITY.items():
                if (group / name).exists():
                    (group / name).write_text(value)
        yield groups
    finally:
        wait_for(lambda: all(map(_removed, groups)), "the node's processes to end")


def join(groups: list[Path]) -> None:
    for group in groups:
        (group / "cgroup.procs").write_text("0")


def mount_as_root() -> None:
    """In new cgroup and mount namespaces, makes this process's groups the only ones in sight."""
    if _is_unified():
        unmount(_ROOT)
        mount("cgroup2", _ROOT)
        # In version 2, a group that hands out controllers may hold no process.
        (_ROOT / "init").mkdir()
        join([_ROOT / "init"])
        offered = (_ROOT / "cgroup.controllers").read_text().split()
        (_ROOT / "cgroup.subtree_control").write_text(" ".join(f"+{name}" for name in offered))
        return
    for folder, controllers, _ in _hierarchies():
        unmount(folder)
        mount("cgroup" if controllers else "cgroup2", folder, controllers)


def _is_unified() -> bool:
    return (_ROOT / "cgroup.controllers").exists()


def _parents() -> list[Path]:
    """Under our own groups, to stay within their limits. Version 2 cannot nest under a busy one."""
    return [_ROOT] if _is_unified() else [folder / own for folder, _, own in _hierarchies()]


def _hierarchies() -> list[tuple[Path, str, str]]:
    """Of version 1: the mount point, the controllers and this process's group."""
    found = []
    for line in Path("/proc/self/cgroup").read_text().splitlines():
        _, controllers, own = line.split(":", 2)
        folder = _ROOT / (controllers.removeprefix("name=") or "unified")
        if folder.is_dir():
            found.append((folder, controllers, own.lstrip("/")))
    return found


def _removed(group: Path) -> bool:
    for folder, _, _ in os.walk(group, topdown=False):
        with suppress(OSError):
            Path(folder).rmdir()
    return not group.exists()
