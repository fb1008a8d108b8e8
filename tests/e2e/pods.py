"""Workloads whose pods really run, and ways to look inside them."""

from restamp.demo.processes import wait_for
from tests.node.images import BUSYBOX
from tests.support import objects as o

# As the first process, a shell ignores SIGTERM unless it has a trap.
_IDLE = "trap exit TERM; sleep infinity & wait"


# An app that cannot live with one value of DB_A, and is ready only once it has got past it.
CRASH_ON_BAD = {
    "script": '[ "$DB_A" = bad ] && exit 1; touch /dev/shm/up',
    "ready_file": "/dev/shm/up",
}


def busybox(name, *fragments, script="", ready_file=None, **options):
    """Like `objects.workload`. Its pods run `script`, then idle, and stop at once when asked."""
    workload = o.workload(name, *fragments, image=BUSYBOX, **options)
    spec = o.template_of(workload)["spec"]
    spec |= {
        "terminationGracePeriodSeconds": 1,
        "automountServiceAccountToken": False,
        "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
    }
    spec["containers"][0] |= {
        "command": ["sh", "-c", f"{script}\n{_IDLE}"],
        "securityContext": {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}},
    }
    if ready_file:
        # It stops once it has passed, which matters with fifty pods on a small machine.
        probe = {"exec": {"command": ["test", "-e", ready_file]}, "failureThreshold": 600}
        spec["containers"][0]["startupProbe"] = probe | {"periodSeconds": 1}
    return workload


def is_ready(pod):
    conditions = {each["type"]: each["status"] for each in pod["status"].get("conditions", ())}
    return conditions.get("Ready") == "True" and "deletionTimestamp" not in pod["metadata"]


def names_of(objects):
    return {obj["metadata"]["name"] for obj in objects}


def wait_pods(space, name, kind="Deployment"):
    """The workload's pods, once all are ready and of its current template, and no other is left."""

    def settled():
        workload = space.get(name, kind)
        status, wanted = workload["status"], workload["spec"]["replicas"]
        labels = workload["spec"]["selector"]["matchLabels"]
        pods = space.all("Pod", labelSelector=",".join(map("=".join, labels.items())))
        return (
            status.get("observedGeneration") == workload["metadata"]["generation"]
            and status.get("updatedReplicas") == status.get("replicas") == len(pods) == wanted
            and all(map(is_ready, pods))
            and pods
        )

    return wait_for(settled, f"the pods of {name}", 120)


def execute(space, pod, *command):
    return space.kubectl("exec", pod["metadata"]["name"], "--", *command).stdout.strip()


def read_variable(space, name, variable, kind="Deployment"):
    """What the first process of each pod has, once the workload's current rollout is done."""

    def read(pod):
        pairs = execute(space, pod, "cat", "/proc/1/environ").split("\0")
        return dict(pair.partition("=")[::2] for pair in pairs).get(variable)

    return [read(pod) for pod in wait_pods(space, name, kind)]
