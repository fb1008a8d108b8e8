"""What stops the server from starting, and how it says so."""

import os
import socket
import subprocess
import sys

import pytest

from restamp.demo.processes import free_port
from tests.support import objects as o


@pytest.fixture
def refused(plane):
    def refused(*flags, **variables):
        command = [sys.executable, "-m", "restamp", "serve", f"--kubeconfig={plane.kubeconfig}"]
        command += [f"--port={free_port()}", f"--metrics-port={free_port()}", *flags]
        done = subprocess.run(
            command, env=os.environ | variables, capture_output=True, text=True, timeout=60
        )
        assert done.returncode != 0
        (line,) = done.stderr.splitlines()
        return line

    return refused


@pytest.mark.parametrize(
    ("flag", "words"),
    [
        ("--setle=2s", "--settle"),
        ("--settle=2", '--settle: "2" is not a duration; write it like 500ms'),
        ("--port=http", "--port: input should be a valid integer"),
        ("--webhook-url=http://127.0.0.1", "--webhook-url: write https://HOST:PORT"),
        ("--kubeconfig=/nonexistent", "there is no kubeconfig at /nonexistent"),
        ("--namespace=nowhere", "create the namespace, or change --namespace"),
        ("--snapshots=none,secrets", "none cannot stand beside a kind"),
        ("--tls-cert-file=/nonexistent", "give both --tls-cert-file and --tls-key-file"),
    ],
)
def test_a_wrong_flag(refused, flag, words):
    assert words in refused(flag)


def test_a_wrong_variable(refused):
    assert refused(RESTAMP_RATE="-1").startswith("restamp: RESTAMP_RATE: input should be greater")
    theirs = refused(ALERT_ON_RELOAD="true", ALERT_WEBHOOK_URL="hunter2")
    assert (theirs.startswith("restamp: ALERT_WEBHOOK_URL: "), "hunter2" in theirs) == (True, False)


def test_a_port_in_use(refused):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "Address already in use; change" in refused(f"--port={taken.getsockname()[1]}")


def test_a_broken_kubeconfig_is_not_quoted(refused, tmp_path):
    (tmp_path / "config").write_text("users: [{token: hunter2\n")
    line = refused(f"--kubeconfig={tmp_path / 'config'}")
    assert "line 2 of" in line
    assert "expected ',' or '}', but got '<stream end>'" in line
    assert "hunter2" not in line


def test_an_unreachable_cluster(refused, plane):
    url = f"https://127.0.0.1:{free_port()}"
    line = refused(f"--kubeconfig={plane.write_kubeconfig('nowhere', 'x', url)}")
    assert f"no answer from {url}" in line
    assert "check that the cluster is up" in line


def test_refused_credentials(refused, plane):
    assert "renew them" in refused(f"--kubeconfig={plane.write_kubeconfig('wrong', 'wrong')}")


def test_a_missing_permission(refused, plane, space):
    space.kubectl("create", "serviceaccount", "weak")
    token = space.kubectl("create", "token", "weak").stdout.strip()
    line = refused(f"--kubeconfig={plane.write_kubeconfig('weak', token)}")
    assert "missing permission to get namespaces, list namespaces" in line


def test_a_short_key_is_never_overwritten(refused, space):
    stored = space.create(o.secret("restamp-key", key="short"))
    assert "needs at least 32 bytes" in refused(f"--namespace={space.name}")
    assert space.get("restamp-key", "Secret") == stored
