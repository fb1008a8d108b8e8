"""The situations that the peers' users report, each with what to count and what is right."""

import asyncio
import json
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from bench.rig import each, report_healthy, user
from restamp.model.times import timestamp
from tests.support import objects as o

QUIET = 8
DB, CONF = o.secret("db", a="1", b="1"), o.config_map("conf", a="1;b=2")
WEB = user("web", o.env_from("db"))


async def rolled(r, ns, changes):
    return changes.counts[ns, "web"]


async def all_rolled(r, ns, changes):
    return sum(where == ns for where, _ in changes.counts)


async def jobs(r, ns, changes):
    return len((await r.client.get(r.path(ns, "Job")))["items"])


async def events_on_deletion(r, ns, changes):
    events = (await r.client.get(r.path(ns, "Event")))["items"]
    return sum("delet" in event["message"].lower() for event in events)


class Scenario(NamedTuple):
    name: str
    right: str
    objects: list
    act: Callable
    # When: "down" while the tool is stopped, "alone" with nothing else going on.
    when: str = "together"
    count: Callable = rolled
    # Done with the tool running, before the counting begins.
    prepare: Callable | None = None


def edit(kind, name, **data):
    return lambda r, ns: r.set(ns, kind, name, **data)


def recreate(value):
    async def act(r, ns):
        await r.client.request("DELETE", r.path(ns, "Secret", "db"))
        await r.create(ns, o.secret("db", a=value, b="1"))

    return act


async def release(r, ns):
    image = {"spec": {"template": {"spec": o.pod_spec(*BOTH, image="app:2")}}}
    for step in (edit("ConfigMap", "conf", a="2"), edit("Secret", "db", a="2")):
        await step(r, ns)
        await asyncio.sleep(0.5)
    await r.patch(ns, "Deployment", "web", image)


async def fight(r, ns):
    for tick in range(200):
        await r.set(ns, "Secret", "db", a=f"round {tick}")
        await asyncio.sleep(0.1)


async def rewrite(r, ns):
    await r.set(ns, "Secret", "db", a="2")
    await asyncio.sleep(QUIET)
    await r.client.request("PUT", r.path(ns, "StatefulSet", "web"), SET)


async def as_another_format(r, ns):
    """Replaces every hash on the workload, as a release that hashed differently had left it."""
    web = await r.client.get(r.path(ns, "Deployment", "web"))
    marked = {
        "metadata": {"annotations": o.annotations_of(web)},
        "spec": {"template": o.template_of(web)},
    }
    text, hashes = re.subn(r"\b[0-9a-f]{8,}\b", lambda found: found[0][::-1], json.dumps(marked))
    assert hashes, "the tool has left no hash"
    await r.patch(ns, "Deployment", "web", json.loads(text))


async def edit_with_pods_kept(r, ns):
    """Plays the StatefulSet controller, which under OnDelete replaces no pod."""
    await r.set(ns, "Secret", "db", a="2")
    await asyncio.sleep(QUIET / 2)
    stored = await r.client.get(r.path(ns, "StatefulSet", "web"))
    status = {"observedGeneration": stored["metadata"]["generation"], "replicas": 1}
    await r.patch(ns, "StatefulSet", "web/status", {"status": status})


async def rotate_all(r, ns):
    await each(lambda name: r.set(ns, "Secret", name, a="2"), FLEET)


async def deny_then_edit(r, ns):
    rule = {"apiGroups": ["apps"], "apiVersions": ["v1"], "resources": ["deployments"]}
    constraints = {
        "resourceRules": [rule | {"operations": ["UPDATE"], "resourceNames": ["denied"]}]
    }
    specs = {
        "validatingadmissionpolicies": {
            "matchConstraints": constraints,
            "validations": [{"expression": "false"}],
        },
        "validatingadmissionpolicybindings": {"policyName": "deny", "validationActions": ["Deny"]},
    }
    for resource, spec in specs.items():
        body = {"metadata": {"name": "deny"}, "spec": spec}
        await r.client.request("POST", f"/apis/admissionregistration.k8s.io/v1/{resource}", body)
    await asyncio.sleep(3)
    await r.set(ns, "Secret", "db", a="2")


async def crash_late(r, ns):
    """Plays the controller and the kubelet, for a program that crashes 10 s after it is ready."""
    started = {}
    for name in SERVICES:
        await report_healthy(r, await _deployment(r, ns, name))
    before = {name: o.template_of(await _deployment(r, ns, name)) for name in SERVICES}
    await r.create(ns, {"kind": "ServiceAccount", "metadata": {"name": "default"}})
    await r.set(ns, "Secret", "db", a="bad")
    for second in range(45):
        for name in SERVICES:
            template = o.template_of(deployment := await _deployment(r, ns, name))
            if name not in started and template != before[name]:
                started[name], metadata = second, o.pod_metadata(deployment) | {"name": name}
                await r.create(ns, template | {"kind": "Pod", "metadata": metadata})
                await _report_pod(r, ns, name, restarts=0)
            if started.get(name) == second - 10:
                await _report_pod(r, ns, name, restarts=1)
            await report_healthy(r, await _deployment(r, ns, name))
        await asyncio.sleep(1)


async def _deployment(r, ns, name):
    return await r.client.get(r.path(ns, "Deployment", name))


async def _report_pod(r, ns, name, restarts):
    ready = {"type": "Ready", "status": "True", "lastTransitionTime": timestamp(time.time())}
    container = {"name": "app", "image": "app:1", "ready": True, "restartCount": restarts}
    status = {"conditions": [ready], "containerStatuses": [container]}
    await r.patch(ns, "Pod", f"{name}/status", {"status": status})


SERVICES = [f"web-{number}" for number in range(5)]
GUARDED = o.secret("db", o.ours(stages="1, 100%", bake="20s"), a="1")
BOTH = (o.env_from("db"), o.env_from("conf", "configMap"))
SET = user("web", o.env_from("db"), kind="StatefulSet")
ROLLOUT = user("argo", kind="Rollout") | {
    "spec": {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
}
ROTATE = edit("Secret", "db", a="2")
ON_DELETE = user("web", BOTH[0], kind="StatefulSet", updateStrategy={"type": "OnDelete"})
# Few enough for the peers' default rate limits to let them all through within seconds.
FLEET = [f"web-{number}" for number in range(40)]
BINARY = {"binaryData": {"blob": "/wA="}}

SCENARIOS = [
    Scenario("a Secret is edited while the tool is down", "1", [DB, WEB], ROTATE, "down"),
    Scenario("the tool restarts", "0", [DB, WEB], lambda r, ns: asyncio.sleep(0), "down"),
    Scenario(
        "it restarts, and finds hashes of another format",
        "0",
        [DB, WEB],
        as_another_format,
        "down",
        prepare=ROTATE,
    ),
    Scenario(
        "a ConfigMap, a Secret, then the image",
        "1",
        [DB, CONF, user("web", *BOTH)],
        release,
        "alone",
    ),
    Scenario(
        "a key that it does not use is edited", "0", [DB, user("web", o.env("db", "b"))], ROTATE
    ),
    Scenario("a Secret is recreated with other data", "1", [DB, WEB], recreate("2")),
    Scenario("a Secret is recreated with the same data", "0", [DB, WEB], recreate("1")),
    Scenario(
        "a Deployment is created just before its Secret",
        "0",
        [],
        lambda r, ns: r.create(ns, WEB, DB),
    ),
    Scenario(
        "only binaryData changes",
        "1",
        [CONF, user("web", BOTH[1])],
        lambda r, ns: r.patch(ns, "ConfigMap", "conf", BINARY),
    ),
    Scenario("a projected source changes", "1", [DB, user("web", o.projected("db"))], ROTATE),
    Scenario(
        "an init container's envFrom changes", "1", [DB, user("web", o.init(BOTH[0]))], ROTATE
    ),
    Scenario(
        "`a=1;b=2` becomes two keys",
        "1",
        [CONF, user("web", BOTH[1])],
        edit("ConfigMap", "conf", a="1", b="2"),
    ),
    Scenario(
        "an operator rewrites its StatefulSet after one change", "1", [DB, SET], rewrite, "alone"
    ),
    Scenario(
        "Jobs started from a suspended CronJob",
        "0",
        [DB, user("web", BOTH[0], kind="CronJob", suspend=True)],
        ROTATE,
        count=jobs,
    ),
    Scenario("an OnDelete StatefulSet's Secret changes", "1", [DB, ON_DELETE], edit_with_pods_kept),
    Scenario(
        "Events that say it waits for pod deletion",
        "1",
        [DB, ON_DELETE],
        edit_with_pods_kept,
        count=events_on_deletion,
    ),
    Scenario(
        "an Argo Rollout with workloadRef asks",
        "1",
        [DB, o.workload("web", BOTH[0]), ROLLOUT],
        ROTATE,
    ),
    Scenario(
        "a policy denies another user of the Secret",
        "1",
        [DB, user("denied", BOTH[0]), WEB],
        deny_then_edit,
        "alone",
    ),
    Scenario("a Secret is rewritten 200 times in 20 s", "few", [DB, WEB], fight, "alone"),
    Scenario(
        "a value crashes pods 10 s after they are ready: services hit, of 5",
        "1",
        [GUARDED, *(user(name, BOTH[0]) for name in SERVICES)],
        crash_late,
        "alone",
        count=all_rolled,
    ),
]
# It has a cluster to itself, since no rollout finishes here and the cap would hold all the others.
CAP = 5
MASS_ROTATION = Scenario(
    f"{len(FLEET)} Secrets rotate together: rollouts under way at once",
    "capped",
    [obj for n in FLEET for obj in (o.secret(n, a="1"), user(n, o.env_from(n)))],
    rotate_all,
    count=all_rolled,
)
