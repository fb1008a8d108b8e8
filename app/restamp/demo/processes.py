"""Child processes that never outlive their parent."""

import ctypes
import os
import random
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from restamp.errors import UserError

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
_LIBC = ctypes.CDLL(None) if sys.platform == "linux" else None


class Process:
    def __init__(
        self, command: Sequence[object], log: Path, environment: Mapping[str, str] | None = None
    ) -> None:
        self.log = log
        with log.open("ab") as output:
            self.popen = subprocess.Popen(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, **(environment or {})},
                # Ctrl-C reaches only the parent, which then stops its children in order.
                start_new_session=True,
                preexec_fn=die_with_parent,
            )

    def check_alive(self) -> None:
        if self.popen.poll() is not None:
            tail = " | ".join(self.log.read_text(errors="replace").splitlines()[-3:])
            raise UserError(f"{self.log.stem} ended with status {self.popen.returncode}: {tail}")

    def stop(self, grace: float = 0) -> int:
        if grace and self.popen.poll() is None:
            self.popen.terminate()
            try:
                return self.popen.wait(grace)
            except subprocess.TimeoutExpired:
                pass
        self.popen.kill()
        return self.popen.wait()


def die_with_parent() -> None:
    if _LIBC:
        _LIBC.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def free_port() -> int:
    """A port that stays free until it is used, also with other sandboxes starting."""
    while True:
        # Stay below the ephemeral ports, which outgoing connections use.
        port = random.randrange(20000, 32000)
        with suppress(OSError), socket.socket(socket.AF_UNIX) as claim:
            socket.create_server(("127.0.0.1", port)).close()
            if sys.platform == "linux":
                claim.bind(f"\0restamp-sandbox-port-{port}")
                claim.detach()  # held until this process ends
            return port


def wait_for(condition: Callable[[], T | None], what: str, seconds: float = 60) -> T:
    """Polls `condition` and returns its first true result. Raises UserError on timeout."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise UserError(f"waited {seconds:.0f}s in vain for {what}")
        time.sleep(pause)
        pause = min(pause * 1.3, 0.2)
    return result


def run(
    command: Sequence[object], stdin: str = "", environment: Mapping[str, str] | None = None
) -> str:
    """The output of a command that has to succeed."""
    words = [str(word) for word in command]
    done = subprocess.run(
        words,
        input=stdin,
        capture_output=True,
        text=True,
        env={**os.environ, **(environment or {})},
    )
    if done.returncode:
        raise UserError(f"{' '.join(words)} failed: {(done.stderr or done.stdout).strip()[-2000:]}")
    return done.stdout
