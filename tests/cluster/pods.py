"""The control plane has no node, so the tests play the kubelet."""

import time
from datetime import UTC, datetime, timedelta

from restamp.demo.processes import wait_for
from restamp.evidence.history import MARGIN


def start_pod(ns, pod, ago):
    """A kubelet says that it started the pod so many seconds ago."""
    when = (datetime.now(UTC) - timedelta(seconds=ago)).strftime("%Y-%m-%dT%H:%M:%SZ")
    state = {"name": "app", "state": {"running": {"startedAt": when}}, "ready": True}
    state |= {"image": "app:1", "imageID": "", "restartCount": 0}
    status = {"phase": "Running", "startTime": when, "containerStatuses": [state]}
    status["conditions"] = [{"type": "Ready", "status": "True"}]
    ns.patch(f"{pod['metadata']['name']}/status", {"status": status}, "Pod")


def outlast_the_margin():
    """The rule can then tell what has happened so far from what happens next."""
    end = time.time() + MARGIN + 1
    wait_for(lambda: time.time() > end, "the margin to pass")


def outlast_the_second():
    """A pod's status and managedFields have whole seconds."""
    second = int(time.time())
    wait_for(lambda: int(time.time()) > second, "the next second")


def pending_pods(ns, count):
    def found():
        pods = ns.all("Pod", fieldSelector="status.phase=Pending")
        return len(pods) == count and pods

    return wait_for(found, f"{count} new pods")
