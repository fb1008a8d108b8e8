"""Follows the README and the task pages, block by block, on the app of `make demo`.

docs/development.md says what each kind of block means to this test.
"""

import os
import re
import shlex
import subprocess
import sys
import threading
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from restamp.demo import story as demo
from restamp.demo.binaries import program
from restamp.demo.processes import wait_for
from restamp.demo.replica import ReplicaProcess
from restamp.evidence.history import MARGIN
from restamp.model.times import timestamp
from tests.support import objects as o
from tests.support.api import Api
from tests.support.control_plane import ControlPlane
from tests.support.pages import code_blocks
from tests.support.workflows import lint_workflows
from tools.generate import ROOT

pytestmark = pytest.mark.slow

TASKS = ("getting-started", "rotating", "stages", "pull-requests", "migrating", "on-call")
PAGES = ("README.md", *(f"docs/{task}.md" for task in TASKS))
# What would start a build, a download or a pod is only parsed, or rendered, by the real program.
PRELUDE = """
make() { command make --dry-run -C "$ROOT" "$@" > /dev/null; }
pip() { python -m pip "$@" --help > /dev/null; }
helm() {
    [[ $1 = install || $1 = upgrade ]] || { "$HELM" "$@"; return; }
    "$HELM" "$@" --help > /dev/null
    local words=()
    for word in "${@:2}"; do [[ $word = --reuse-values ]] || words+=("$word"); done
    "$HELM" template "${words[@]}" > /dev/null
}
set -a
source variables
trap 'export -p > variables' EXIT
"""
# These only read, so they can be repeated until the cluster has caught up with the page.
READS = ("restamp status", "restamp explain", "restamp history", "kubectl -n shop rollout history")


class Reader:
    """Someone at a shell, in a folder that has the repository's manifests."""

    def __init__(self, shop, folder):
        self.shop, self.folder = shop, folder
        (folder / "manifests").symlink_to(ROOT / "manifests")
        (folder / "variables").touch()
        programs = (Path(sys.executable).parent, program("kubectl").parent, os.environ["PATH"])
        self._variables = {
            "PATH": os.pathsep.join(map(str, programs)),
            "HOME": str(folder),
            "KUBECONFIG": str(shop.plane.kubeconfig),
            "HELM": str(program("helm4")),
            "ROOT": str(ROOT),
        }

    def shell(self, script):
        done = subprocess.run(
            ["bash", "-eo", "pipefail", "-c", PRELUDE + script],
            cwd=self.folder,
            env=self._variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=120,
        )
        assert done.returncode == 0, f"{script}\n{done.stdout}"
        return done.stdout

    def follow(self, block):
        {"sh": self.shell, "console": self._compare, "yaml": self._use, "text": len}[
            block.language
        ](block.text)

    def _compare(self, session):
        for step in re.split(r"^\$ ", session, flags=re.M)[1:]:
            command, _, shown = step.partition("\n")
            deadline = time.monotonic() + (30 if command.startswith(READS) else 0)
            while not shows(shown, printed := self.shell(command)):
                assert time.monotonic() < deadline, f"$ {command}\n{printed}\nnot:\n{shown}"

    def _use(self, text):
        if named := re.match(r"# (\S+\.yaml)\n", text):
            assert list(yaml.safe_load_all(text))
            (self.folder / named[1]).write_text(text)
        elif "jobs" in next(yaml.safe_load_all(text)):
            # cli/test_plan.py runs the workflow's plan. Its comment needs GitHub.
            lint_workflows("-", stdin=text)
        else:
            self.shell(f"kubectl -n shop apply -f - <<< {shlex.quote(text)}")


def shows(shown, printed):
    """Equal but for spacing, times and pods' names. A line `...` stands for any lines."""

    def lines(text):
        text = re.sub(r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME", text)
        text = re.sub(r"-[a-z0-9]{6,10}-[a-z0-9]{5}\b", "-POD", text)
        return [" ".join(line.split()) + "\n" for line in text.splitlines() if line.strip()]

    pattern = "".join("(?:.*\n)*" if line == "...\n" else re.escape(line) for line in lines(shown))
    return re.fullmatch(pattern, "".join(lines(printed)))


def let_pods_age(reader):
    """Only a container that started a margin before a change is known to be older."""
    time.sleep(MARGIN + 1)


def add_consumers_of_shared(reader):
    names = ("accounts", "billing", *(f"service-{number}" for number in range(10)))
    consumers = [o.workload(name, o.env_from("shared", "configMap")) for name in names]
    reader.shop.create(o.config_map("shared", timeout="1s"), *consumers)
    reader.shell("restamp wait -n shop")


def install_reloaders_release(reader):
    (chart := reader.folder / "reloader").mkdir()
    (chart / "Chart.yaml").write_text("{apiVersion: v2, name: reloader, version: 2.2.0}")
    values = "--set reloader.ignoreNamespaces=lab"
    reader.shell(f'"$HELM" install reloader ./reloader -n reloader --create-namespace {values}')


def pause_as_reloader_does(reader):
    paused_at = {"deployment.reloader.stakater.com/paused-at": timestamp(time.time())}
    reader.shop.patch("web", {"metadata": {"annotations": paused_at}, "spec": {"paused": True}})


def park_as_wave_does(reader):
    real = {"wave.pusher.com/scheduling-disabled": "default-scheduler"}
    template = {"spec": {"schedulerName": "wave.pusher.com/invalid"}}
    reader.shop.patch("web", {"metadata": {"annotations": real}, "spec": {"template": template}})


# What a section takes as given, by its heading.
GIVEN = {
    "1. Write the new password": let_pods_age,
    "1. Annotate the source": add_consumers_of_shared,
    "Order": lambda reader: reader.shop.create(o.workload("redis", kind="StatefulSet")),
    "From Reloader": install_reloaders_release,
    "A Deployment that Reloader left paused": pause_as_reloader_does,
    "A workload that Wave left unschedulable": park_as_wave_does,
    "Set up notifications": lambda reader: (reader.folder / "url").write_text("unused"),
}


@contextmanager
def kubelet(shop):
    """Reports each pod as started."""
    stop = threading.Event()

    def play():
        while not stop.wait(0.2):
            for pod in shop.all("Pod", fieldSelector="status.phase=Pending"):
                # Unchecked, since the pod may have gone.
                shop.http.patch(
                    shop.path("Pod", f"{pod['metadata']['name']}/status"),
                    json={"status": demo.running_status(pod, timestamp(time.time()))},
                    headers={"Content-Type": "application/merge-patch+json"},
                )

    (thread := threading.Thread(target=play)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


@pytest.fixture(scope="module")
def shop():
    """A control plane of its own, since the pages use fixed names and `-A`."""
    with ControlPlane() as plane, (api := Api.connect(plane)).http, ReplicaProcess(plane):
        plane.kubectl("create", "namespace", "shop")
        with kubelet(shop := api.within("shop")):
            yield shop


@pytest.fixture
def reader(shop, page, tmp_path):
    labels_it_itself = "kubectl label namespace shop" in (ROOT / page).read_text()
    shop.label(None if labels_it_itself else "true")
    shop.kubectl("apply", "-f", demo.APP)
    shop.kubectl("wait", "--for=condition=Available", "deployments", "--all")
    yield Reader(shop, tmp_path)
    shop.within("").patch("shop", {"metadata": {"annotations": None}}, "Namespace")
    shop.kubectl("delete", "deployments,statefulsets,secrets,configmaps", "--all", "--wait=false")
    wait_for(lambda: not shop.all("Pod"), "the pods to go")
    shop.send("DELETE", shop.path("Event"))


@pytest.mark.parametrize("page", PAGES)
def test_a_reader_can_follow_the_page(reader, page):
    given = dict(GIVEN)
    blocks = code_blocks(ROOT / page)
    assert blocks
    for block in blocks:
        if prepare := given.pop(block.heading, None):
            prepare(reader)
        reader.follow(block)
