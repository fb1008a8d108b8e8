"""Runs a command in namespaces of its own, where it may start a node.

When the first process of a PID namespace ends, the kernel ends the rest, and their mounts and
network go with them. So nothing depends on the kubelet or containerd stopping in good order.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from restamp.demo.processes import die_with_parent
from tests.node import cgroups
from tests.node.mounts import shield_machine
from tests.node.network import make_bridge
from tests.node.programs import system_program

_MARK = Path("/run/restamp-isolated")
_NAMESPACES = ("--net", "--mount", "--pid", "--cgroup", "--ipc", "--mount-proc")


def is_isolated() -> bool:
    return _MARK.exists()


def run_isolated(command: Sequence[str], environment: Mapping[str, str]) -> int:
    """Returns the command's exit status, once all that it started is gone."""
    unshare = [str(system_program("unshare")), *_NAMESPACES, "--kill-child"]
    with cgroups.private_groups() as groups:

        def prepare() -> None:
            die_with_parent()
            cgroups.join(groups)

        first = [sys.executable, "-m", __name__, *command]
        environment = {**os.environ, **environment}
        return subprocess.call([*unshare, *first], env=environment, preexec_fn=prepare)


def _be_first_process(command: list[str]) -> int:
    if os.getpid() != 1:
        sys.exit("this would change the machine's own mounts; use python -m tests.node")
    cgroups.mount_as_root()
    scratch = shield_machine()
    make_bridge()
    _MARK.touch()
    child = os.posix_spawnp(command[0], command, {**os.environ, "TMPDIR": str(scratch)})
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the command by itself
    while True:
        # containerd's shims are orphans, which only the first process can reap.
        ended, status = os.wait()
        if ended == child:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code


if __name__ == "__main__":
    sys.exit(_be_first_process(sys.argv[1:]))
