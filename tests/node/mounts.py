"""Mounts that keep a node from changing the machine. They need a mount namespace of their own."""

from pathlib import Path

from restamp.demo.processes import run

# The kubelet insists on its own values for these, which hold for the whole machine.
_KERNEL_SETTINGS = (
    "vm/overcommit_memory",
    "vm/panic_on_oom",
    "kernel/panic",
    "kernel/panic_on_oops",
    "kernel/keys/root_maxkeys",
    "kernel/keys/root_maxbytes",
)


def mount(kind: str, target: Path, options: str = "") -> None:
    run(["mount", "--no-mtab", "-t", kind, "-o", options or "defaults", kind, target])


def unmount(target: Path) -> None:
    run(["umount", "--no-mtab", "--lazy", target])


def shield_machine() -> Path:
    """Covers the paths that no flag moves. Returns a folder that goes with the namespace."""
    mount("tmpfs", Path("/run"), "mode=755")
    mount("tmpfs", Path("/var/log"), "mode=755")
    scratch = Path("/run/sandbox")
    for name in ("upper", "work", "settings", "tmp"):
        (scratch / name).mkdir(parents=True)
    # An overlay, because a clone or the cache may be under /var/lib.
    layers = f"lowerdir=/var/lib,upperdir={scratch}/upper,workdir={scratch}/work"
    mount("overlay", Path("/var/lib"), layers)
    for name in _KERNEL_SETTINGS:
        setting = Path("/proc/sys") / name
        copy = scratch / "settings" / setting.name
        copy.write_text(setting.read_text())
        run(["mount", "--no-mtab", "--bind", copy, setting])
    return scratch / "tmp"
