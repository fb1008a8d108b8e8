"""`restamp demo`, which starts a control plane of its own."""

import os
import subprocess
import sys

import pytest

from restamp.demo.binaries import program
from restamp.demo.processes import run


@pytest.mark.slow
def test_a_kept_demo_goes_on_starting_pods(tmp_path):
    command = [sys.executable, "-m", "restamp", "demo", "--keep"]
    variables = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as demo:
        try:
            line = next(line for line in demo.stdout if "export KUBECONFIG=" in line)
            kubectl = [program("kubectl"), f"--kubeconfig={line.strip().partition('=')[2]}"]
            for words in ("rollout restart deploy/web", "rollout status deploy/web --timeout=1m"):
                run([*kubectl, "-nshop", *words.split()], "", {"HOME": str(tmp_path / "home")})
        finally:
            demo.terminate()
            demo.communicate()
    assert {path.name for path in tmp_path.iterdir()} <= {"home"}


@pytest.mark.slow
def test_the_demo_runs_and_cleans_up(tmp_path):
    command = [sys.executable, "-m", "restamp", "demo"]
    done = subprocess.run(command, env=os.environ | {"TMPDIR": str(tmp_path)}, capture_output=True)
    assert done.returncode == 0, done.stderr
    assert b"Pods older than their config: 1 of 3" in done.stdout
    assert b"restamp: Secret/db changed" in done.stdout
    assert b"Safe to revoke: every pod that reads a Secret with rotation=db (4)" in done.stdout
    assert list(tmp_path.iterdir()) == []
