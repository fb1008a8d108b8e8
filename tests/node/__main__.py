"""`python -m tests.node COMMAND`, in a clone: runs the command where it can start a `Node`."""

import os
import signal
import sys
import tempfile
from pathlib import Path

from restamp.demo.binaries import program
from restamp.errors import UserError
from tests.node.images import export_images
from tests.node.isolation import run_isolated
from tests.node.node import IMAGES_VARIABLE, check_machine


def _run(command: list[str]) -> int:
    if not command:
        raise UserError("name a command to run, such as pytest tests/e2e")
    if sys.platform != "linux" or os.geteuid() != 0:
        raise UserError("a real node needs root on Linux; make test needs neither")
    check_machine()
    # There is no network inside, so everything is fetched first.
    for name in ("kube-apiserver", "kubelet", "helm4"):
        program(name)
    with tempfile.TemporaryDirectory(prefix="restamp-images-") as folder:
        export_images(Path.cwd(), Path(folder))
        return run_isolated(command, {IMAGES_VARIABLE: folder})


if __name__ == "__main__":
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    try:
        sys.exit(_run(sys.argv[1:]))
    except UserError as error:
        sys.exit(f"restamp: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
