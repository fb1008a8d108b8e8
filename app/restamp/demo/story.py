"""The demo's story: audit a cluster, then rotate a password until the old one is safe to revoke."""

import json
import shlex
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from rich.console import Console

from restamp.demo.control_plane import ControlPlane
from restamp.demo.processes import run, wait_for
from restamp.demo.replica import ReplicaProcess
from restamp.errors import UserError
from restamp.evidence.history import MARGIN
from restamp.model import names
from restamp.model.kind import DONE
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.objects import Json, annotations
from restamp.model.times import timestamp

APP = Path(__file__).with_name("shop.yaml")
_ROTATED, _BRANCH = APP.with_name("rotated.yaml"), APP.with_name("branch.yaml")
_BRANCHES = ("billing", "search")


def run_demo(keep: bool) -> None:
    for number in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: sys.exit(128 + received))
    console = Console(highlight=False, markup=False, soft_wrap=True)
    console.print("Starting a Kubernetes control plane on loopback...", style="bold")
    with ControlPlane() as plane:
        story = _Story(plane, console)
        story.audit()
        console.print("\nStarting restamp...", style="bold")
        with ReplicaProcess(plane):
            story.rotate()
            story.revoke()
            if keep:
                console.print("\nThe cluster stays up until you press Ctrl-C. In another shell:\n")
                console.print(f"    export KUBECONFIG={plane.kubeconfig}")
                console.print(f"    export PATH={Path(plane.kubectl_command()[0]).parent}:$PATH")
                story.keep_playing_kubelet()


class _Story:
    def __init__(self, plane: ControlPlane, console: Console) -> None:
        self._plane, self._console = plane, console
        self._last_start = 0.0

    def audit(self) -> None:
        self._step("Here is an app. web reads db's password, mailer only its host, reports both.")
        self._kubectl("create namespace shop")
        self._kubectl("-n shop apply -f", APP)
        self._step(
            "There is no node, so the demo plays the kubelet: it reports each pod as started."
        )
        wait_for(self._play_kubelet, "the pods")

        self._step("Someone edits a ConfigMap by hand, and nothing restarts.")
        self._let_pods_age(1)
        self._kubectl('-n shop patch configmap mail -p \'{"data":{"relay":"smtp-2"}}\'')

        self._step("restamp is not installed. An audit needs only to read.")
        self._restamp("audit -n shop")

    def rotate(self) -> None:
        self._step("Label the namespace. That is all the set-up it needs, and it rolls nothing.")
        self._kubectl("label namespace shop restamp.dev/enabled=true")
        wait_for(
            lambda: all(names.RECORD in annotations(d) for d in self._all("deployments")),
            "restamp to adopt the app",
        )

        self._step("Ask what a new password would restart, then rotate it.")
        self._restamp("plan -n shop -f", _ROTATED)
        self._let_pods_age(1 + MARGIN)
        self._kubectl("-n shop apply -f", _ROTATED)
        self._await_rollout("web")

        if self._revisions("mailer") != 1:
            raise UserError("mailer rolled, which it should not have")
        self._step("web has rolled, and says why. mailer does not read that key, and has not.")
        self._kubectl("-n shop rollout history deployment/web")

    def revoke(self) -> None:
        self._step(
            "Two more namespaces use that database. One label marks its Secret in all three."
        )
        for namespace in _BRANCHES:
            self._plane.kubectl("create", "namespace", namespace)
            self._plane.kubectl("label", "namespace", namespace, f"{names.NAMESPACE_LABEL}=true")
            self._kubectl(f"-n {namespace} apply -f", _BRANCH)
        for namespace in ("shop", *_BRANCHES):
            self._plane.kubectl("-n", namespace, "label", "secret/db", "rotation=db")
        wait_for(self._play_kubelet, "their pods")
        self._let_pods_age(1 + MARGIN)
        for namespace in _BRANCHES:
            self._kubectl(f"-n {namespace} apply -f", _ROTATED)
        self._await_rollout("api", 2 * len(_BRANCHES))

        self._step("May the old password be revoked? Not yet: reports is on hold.")
        self._restamp("status secrets -l rotation=db -A --key password")

        self._step("Lift the hold, and wait until no pod anywhere has the old password.")
        self._kubectl("-n shop annotate deployment/reports restamp.dev/hold-")
        self._await_rollout("reports")
        self._restamp("wait secrets -l rotation=db -A --key password --timeout 1m")

    def keep_playing_kubelet(self) -> None:
        while True:
            with suppress(UserError):  # a pod may go between the list and the patch
                self._play_kubelet()
            time.sleep(1)

    def _step(self, words: str) -> None:
        self._console.print(f"\n{words}", style="bold")

    def _kubectl(self, line: str, *files: Path) -> None:
        self._show("kubectl", self._plane.kubectl_command(), line, files)

    def _restamp(self, line: str, *files: Path) -> None:
        command = [sys.executable, "-m", "restamp", f"--kubeconfig={self._plane.kubeconfig}"]
        self._show("restamp", command, line, files)

    def _show(self, name: str, command: list[str], line: str, files: Sequence[Path]) -> None:
        self._console.print("$", name, line, *(file.name for file in files), style="cyan")
        self._console.print(run([*command, *shlex.split(line), *files]).rstrip())

    def _await_rollout(self, app: str, revisions: int = 2) -> None:
        wait_for(lambda: self._revisions(app) == revisions, f"{app} to roll")
        wait_for(self._play_kubelet, f"the new pod of {app}")

    def _let_pods_age(self, seconds: float) -> None:
        """Sleeps until the last pod is this old, because Kubernetes' times have whole seconds."""
        time.sleep(max(0, int(self._last_start) + seconds - time.time()))

    def _play_kubelet(self) -> bool:
        """Reports pending pods as started. True once every Deployment has rolled out."""
        for pod in self._all("pods", "--field-selector=status.phase=Pending"):
            self._last_start = time.time()
            patch = json.dumps({"status": running_status(pod, timestamp(self._last_start))})
            where = ("-n", pod["metadata"]["namespace"], "pod", pod["metadata"]["name"])
            self._plane.kubectl("patch", *where, "--subresource=status", "-p", patch)
        deployments = self._all("deployments")
        return all(DEPLOYMENT.progress(d, d["spec"], d["status"]) == DONE for d in deployments)

    def _revisions(self, app: str) -> int:
        return len(self._all("replicasets", f"-lapp={app}"))

    def _all(self, *words: str) -> list[Json]:
        return list(json.loads(self._plane.kubectl("get", *words, "-A", "-ojson"))["items"])


def running_status(pod: Json, since: str) -> Json:
    state = {"ready": True, "state": {"running": {"startedAt": since}}}
    return {
        "phase": "Running",
        "startTime": since,
        "conditions": [{"type": "Ready", "status": "True"}],
        "containerStatuses": [{"name": c["name"]} | state for c in pod["spec"]["containers"]],
    }
