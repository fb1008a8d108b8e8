"""How many rollouts each tool makes of the situations that the peers' users report."""

import asyncio
from collections.abc import Callable
from typing import NamedTuple

from bench import contenders as c
from bench.rig import rig, user
from tests.support import objects as o
from tests.support.api import Api
from tests.support.crds import install_crd

_QUIET = 8
DB, CONF = o.secret("db", a="1", b="1"), o.config_map("conf", a="1;b=2")
WEB = user("web", o.env_from("db"))


class Scenario(NamedTuple):
    name: str
    right: str
    objects: list
    act: Callable
    # When: "down" while the tool is stopped, "alone" with nothing else going on.
    when: str = "together"
    counted: str = "web"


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
    await asyncio.sleep(_QUIET)
    await r.client.request("PUT", r.path(ns, "StatefulSet", "web"), SET)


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


BOTH = (o.env_from("db"), o.env_from("conf", "configMap"))
SET = user("web", o.env_from("db"), kind="StatefulSet")
ROLLOUT = user("argo", kind="Rollout") | {
    "spec": {"workloadRef": {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}}
}
ROTATE = edit("Secret", "db", a="2")
BINARY = {"binaryData": {"blob": "/wA="}}

SCENARIOS = [
    Scenario("a Secret is edited while the tool is down", "1", [DB, WEB], ROTATE, "down"),
    Scenario("the tool restarts", "0", [DB, WEB], lambda r, ns: asyncio.sleep(0), "down"),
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
        counted="jobs",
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
]


async def rollouts(peers, repeats):
    starts = {"restamp": c.restamp}
    if peers.reloader:
        starts["Reloader"] = lambda r: c.reloader(r, peers.reloader, "--is-Argo-Rollouts=true")
    if peers.wave:
        starts["Wave"] = lambda r: c.wave(r, peers.wave)
        starts["Wave, webhooks on"] = lambda r: c.wave(r, peers.wave, *c.LIFTED, webhooks=True)
    results = {scenario.name: {"right": scenario.right} for scenario in SCENARIOS}
    for name, start in starts.items():
        for scenario, count in zip(SCENARIOS, await _play(start), strict=True):
            results[scenario.name][name] = count
    return results


async def _play(start):
    placed = [(f"case-{number}", scenario) for number, scenario in enumerate(SCENARIOS)]
    async with rig() as r:
        api = Api.connect(r.plane)
        with api.http:
            install_crd(api, "Rollout")
        async with r.watching("Deployment", "StatefulSet") as changes:

            async def act(when):
                await asyncio.gather(*(s.act(r, ns) for ns, s in placed if s.when == when))

            async with start(r):
                for ns, scenario in placed:
                    await r.namespace(ns, o.ours(enabled="annotated"))
                    await r.create(ns, *scenario.objects)
                await changes.quiet(_QUIET / 2)
                changes.counts.clear()
            await act("down")
            async with start(r):
                await changes.quiet(_QUIET / 2)
                await act("together")
                await changes.quiet(_QUIET)
                for ns, scenario in placed:
                    if scenario.when == "alone":
                        await scenario.act(r, ns)
                        await changes.quiet(_QUIET / 2)
            jobs = (await r.client.get(r.path("", "Job")))["items"]
            changes.counts.update((job["metadata"]["namespace"], "jobs") for job in jobs)
            return [changes.counts[ns, scenario.counted] for ns, scenario in placed]
