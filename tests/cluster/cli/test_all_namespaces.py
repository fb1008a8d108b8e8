"""With -A, every command takes every namespace or refuses."""

import pytest

from restamp.cli.main import COMMANDS
from tests.cluster.pods import outlast_the_second, start_pod
from tests.support import objects as o
from tests.support.api import unique
from tests.support.command import restamp_main

# What a command needs in order to end at once and change nothing.
ALSO = {"wait": ["--timeout=0", "-ojson"], "roll": ["--dry-run"]}
# Every command is tried with each of these. NAME is in two namespaces.
TARGETS = [
    "",
    "deploy",
    "deploy/NAME",
    "deploy NAME",
    "pod/NAME",
    "-l team=NAME",
    "--all",
    "secret/NAME",
    "secret/NAME --key=a",
    "configmap/NAME",
    "--users-of=secret/NAME",
    "--since=1h",
    "-f-",
    "secret/NAME -f-",
]
# These may not take the way out of refusing.
ANSWERED = {
    "audit": [""],
    "doctor": [""],
    "explain": ["deploy", "deploy/NAME", "secret/NAME", "configmap/NAME", "secret/NAME -f-"],
    "history": ["--since=1h"],
    "plan": ["-f-"],
    "roll": ["deploy/NAME", "-l team=NAME", "--all", "--users-of=secret/NAME"],
    "status": ["", "deploy", "deploy/NAME", "-l team=NAME", "secret/NAME", "configmap/NAME"],
    "wait": ["", "deploy/NAME", "secret/NAME", "configmap/NAME"],
}


def give_something_to_report(space, name):
    """A rollout, a held change, a pod that is older than it, and a leftover. Returns new files."""
    uses = (o.env_from(name), o.env_from(name, "configMap"))
    web = o.workload(name, *uses)
    web["metadata"]["labels"] = {"team": name}
    space.create(o.secret(name, a="1"), o.config_map(name, a="1"), web)
    space.set_secret(name, a="2")
    space.wait_event(name, "ConfigChanged")
    space.annotate(name, o.ours(hold="true"))
    space.create(pod := {"kind": "Pod", "metadata": {"name": name}, "spec": o.pod_spec(*uses)})
    start_pod(space, pod, ago=0)
    outlast_the_second()
    space.set_secret(name, a="3")
    space.wait_event(name, "Held")
    paused = {
        "deployment.reloader.stakater.com/paused-at": "2020-01-01T00:00:00Z",
        "deployment.reloader.stakater.com/pause-period": "1m",
    }
    space.create(o.workload("left", annotations=paused, paused=True))
    files = [o.secret(name, a="4"), o.workload(name, *uses)]
    return [obj | {"metadata": obj["metadata"] | {"namespace": space.name}} for obj in files]


@pytest.mark.slow
def test_every_command_with_every_kind_of_target(ns, new_namespace, plane):
    name, spaces = unique("db"), (ns, new_namespace())
    files = [obj for space in spaces for obj in give_something_to_report(space, name)]
    partial, answered = [], set()
    for command in COMMANDS:
        for target in TARGETS:
            words = [*target.replace("NAME", name).split(), *ALSO.get(command, ())]
            # -A beats -n, as in kubectl.
            where = ("-A", "-n", ns.name, f"--kubeconfig={plane.kubeconfig}")
            done = restamp_main(command, *words, *where, objects=files, code=None)
            if (command, target) == ("cleanup", ""):
                assert (done.returncode, "nothing was removed" in done.stderr) == (1, True)
            elif done.returncode != 2:
                answered.add((command, target))
                if not all(space.name in done.stdout for space in spaces):
                    partial.append((command, target, done.stdout, done.stderr))
    assert partial == []
    assert [space.rollouts(name) for space in spaces] == [1, 1], "a dry run has rolled"
    assert answered >= {(command, t) for command, targets in ANSWERED.items() for t in targets}


@pytest.mark.parametrize("command", ["status", "explain", "wait", "roll"])
def test_a_name_that_no_namespace_has_is_an_error(ns, plane, command):
    ns.create(o.workload("web"))
    words = ("deploy/web", "deploy/wbe", "-A", *ALSO.get(command, ()))
    done = restamp_main(command, *words, f"--kubeconfig={plane.kubeconfig}", code=1)
    assert "no namespace has a deployment/wbe" in done.stderr
