"""Builds the node's images with buildah, from this machine's packages and with no registry."""

import fcntl
import os
import platform
import ssl
import sys
import tempfile
from importlib.metadata import version
from pathlib import Path

from restamp.demo.binaries import cache_folder
from restamp.demo.processes import run
from restamp.errors import UserError
from tests.node.programs import system_program

RESTAMP = f"restamp:{version('restamp')}"
# It sleeps unless given a command, so it is the pause image too.
BUSYBOX = "busybox:sandbox"

_BUSYBOX_RECIPE = """
FROM scratch
COPY busybox /bin/busybox
RUN ["/bin/busybox", "--install", "-s", "/bin"]
ENV PATH=/bin
USER 65534:65534
CMD ["sleep", "infinity"]
"""
_CA_BUNDLE = "/etc/ssl/certs/ca-certificates.crt"


def export_images(project: Path, folder: Path) -> None:
    """Writes an archive of each image into `folder`. Layers are kept in the cache."""
    # Two clones share the cache, and each must export the image that it built.
    with (cache_folder() / ".images.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        _build_busybox()
        _build_restamp(project)
        for number, image in enumerate((BUSYBOX, RESTAMP)):
            _buildah("push", f"localhost/{image}", f"docker-archive:{folder}/{number}.tar:{image}")


def _build_restamp(project: Path) -> None:
    flags = [f"--build-arg=BASE=localhost/{_base()}"]
    # pip in the build has to find and trust the index that pip on this machine uses.
    if index := os.environ.get("PIP_INDEX_URL"):
        flags.append(f"--build-arg=PIP_INDEX_URL={index}")
    if bundle := os.environ.get("PIP_CERT") or ssl.get_default_verify_paths().cafile:
        flags.append(f"--volume={bundle}:{_CA_BUNDLE}:ro")
    print(f"Building {RESTAMP}", file=sys.stderr)
    # Pruning spares only what has a name, and this stage is the slow one.
    _build("restamp-dependencies", project, "--target=dependencies", *flags)
    _build(RESTAMP, project, *flags)
    _buildah("rmi", "--prune")


def _build_busybox() -> None:
    with tempfile.TemporaryDirectory(prefix="restamp-busybox-") as name:
        context = Path(name)
        (context / "busybox").write_bytes(system_program("busybox").read_bytes())
        (context / "busybox").chmod(0o755)
        (context / "Dockerfile").write_text(_BUSYBOX_RECIPE)
        _build(BUSYBOX, context)


def _base() -> str:
    """Stands in for the official Python image: this machine's own release, with Python and pip."""
    release = platform.freedesktop_os_release().get("VERSION_CODENAME", "")
    image = f"restamp-base:{release}"
    if f"localhost/{image}" in _buildah("images", "--format={{.Name}}:{{.Tag}}").split():
        return image
    print(f"Making {image} with debootstrap", file=sys.stderr)
    with tempfile.TemporaryDirectory(prefix="restamp-base-") as name:
        context = Path(name)
        root = context / "root"
        # In a mount namespace, so that an interrupted run leaves no /proc mounted in the folder.
        command = [system_program("unshare"), "--mount", system_program("debootstrap")]
        packages = "--include=python3,python3-pip,ca-certificates"
        run([*command, "--variant=minbase", packages, release, root, _mirror(release)])
        (context / "Dockerfile").write_text("FROM scratch\nCOPY root /\nENV PATH=/usr/bin:/bin\n")
        unused = ("dev", "var/cache/apt", "var/lib/apt/lists", "usr/share/doc", "usr/share/locale")
        (context / ".dockerignore").write_text("".join(f"root/{path}/*\n" for path in unused))
        _build(image, context)
    return image


def _mirror(release: str) -> str:
    query = ["indextargets", "--no-release-info", "--format=$(REPO_URI)", f"Release: {release}"]
    mirrors = run([system_program("apt-get"), *query, "Component: main"]).split()
    if not mirrors:
        raise UserError(f"apt has no source for the release {release!r} to make a base image from")
    return mirrors[0]


def _build(image: str, context: Path, *flags: str) -> None:
    usual = ("--isolation=chroot", "--layers", "--pull-never", f"--tag=localhost/{image}")
    _buildah("build", *usual, *flags, context)


def _buildah(*arguments: object) -> str:
    store = cache_folder() / "images"
    # In a mount namespace, because the overlay driver leaves its folder mounted.
    command = [system_program("unshare"), "--mount", system_program("buildah")]
    storage = [f"--root={store / 'layers'}", f"--runroot={store / 'run'}"]
    return run([*command, *storage, "--storage-driver=overlay", *arguments])
