"""What restamp says that each container has, against what the container itself has read.

GROUND_TRUTH_SEED and GROUND_TRUTH_ROUNDS choose another history. `-s` shows the tally.
"""

import itertools
import os
import random
import re
import time
from collections import Counter, defaultdict

import pytest

from restamp.demo.processes import wait_for
from restamp.evidence.history import MARGIN
from tests.e2e.pods import busybox, wait_pods
from tests.support import objects as o
from tests.support.command import items, restamp_cli, restamp_main

HELD, OFF = o.ours(hold="true"), o.ours(enabled="false")
FILE, SUB_PATH = "$(cat /secret-db/0/a 2>/dev/null)", "$(cat /secret-db/0)"
# How each consumer reads its source, what it prints as it starts, the keys in that, its settings.
CONSUMERS = {
    "variable": (o.env("db", "a"), "$DB_A", "db", "a", None),
    "other-key": (o.env("db", "b"), "$DB_B", "db", "b", None),
    "optional": (o.env("db", "b", optional=True), "$DB_B", "db", "b", None),
    "held": (o.env_from("db"), "$a$b", "db", "ab", HELD),
    "sub-path": (o.volume("db", mounts=[{"subPath": "a"}]), SUB_PATH, "db", "a", HELD),
    "volume": (o.volume("db"), FILE + FILE.replace("/a", "/b"), "db", "ab", None),
    "projected": (
        o.projected("db", items=[{"key": "a", "path": "a"}]),
        "$(cat /projected-db/0/a)",
        "db",
        "a",
        OFF,
    ),
    "init": (o.env("db", "a"), "$DB_A", "db", "a", OFF),
    "snapshot": (o.env("db", "a"), "$DB_A", "db", "a", HELD | o.ours(snapshot="all")),
    "job": (o.env("db", "a"), "$DB_A", "db", "a", None),
    "bare": (o.env("db", "a"), "$DB_A", "db", "a", None),
    "conf": (o.env("conf", "a", "configMap"), "$CONF_A", "conf", "a", None),
    "copied": (o.env("fixed", "a"), "$FIXED_A", "fixed", "a", None),
    "uncopied": (o.env("fixed", "a"), "$FIXED_A", "fixed", "a", o.ours(snapshot="none")),
}
# Every other consumer reads variables.
FORMS = {"sub-path": "subPath", "volume": "volume", "projected": "volume"}
SOURCES = ("secret/db", "configmap/conf", "secret/fixed")


@pytest.fixture
def restamp(chart):
    return chart.install(snapshots={"configMaps": True, "secrets": True, "grace": "2s"})


def consumer(name, number=""):
    fragment, value, _, _, settings = CONSUMERS[name]
    kind, script = "Job" if name == "job" else "Deployment", f'echo "read:{value}"'
    obj = busybox(f"{name}{number}", fragment, script=script, annotations=settings, kind=kind)
    template = o.template_of(obj)
    template["metadata"]["labels"]["consumer"] = name
    if name == "init":
        (app,) = template["spec"]["containers"]
        template["spec"]["initContainers"] = [
            app | {"name": "init", "command": ["sh", "-c", script]}
        ]
        del app["env"]
    if name == "bare":
        return template | {"kind": "Pod", "metadata": template["metadata"] | obj["metadata"]}
    return obj


class History:
    def __init__(self, ns, restamp, seed):
        self.ns, self.restamp, self.random = ns, restamp, random.Random(seed)
        self.values = (f"v{number}." for number in itertools.count())
        self.live = {"db": {"a": "a.", "b": "b."}, "conf": {"a": "c."}, "fixed": {"a": "f."}}
        self.where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
        # By form of reference: the answers with their truth, and the causes of `unknown`.
        self.tally, self.causes = defaultdict(Counter), defaultdict(Counter)
        self.wrong, self.is_down = [], False

    def begin(self):
        ns, live = self.ns, self.live
        time.sleep(MARGIN + 1)  # no container's window reaches back before the installation
        ns.create(o.secret("db", **live["db"]), o.config_map("conf", **live["conf"]))
        ns.create(o.secret("fixed", **live["fixed"]) | {"immutable": True})
        wait_for(lambda: ns.exists("default", "ServiceAccount"), "the service account")
        ns.create(*map(consumer, CONSUMERS))
        for name in CONSUMERS.keys() - {"job", "bare"}:
            wait_pods(ns, name)

    def edit(self):
        self._set(self.random.choice("aab"), next(self.values))

    def edit_and_reverse(self):
        """The Secret ends as it began, and some containers start on the value in between."""
        before = self.live["db"]["a"]
        self._set("a", next(self.values))
        self.random.choice((self.evict, self.restart_containers))()
        self.start_job_and_pod()
        self.pause()
        self._set("a", before)

    def reverse_in_an_outage(self):
        """No replica sees the value in between."""
        if was_up := not self.is_down:
            self.toggle_outage()
        self.edit_and_reverse()
        if was_up:
            self.toggle_outage()

    def remove_key(self):
        """Until an edit brings it back. A removal leaves no time in managedFields."""
        self.live["db"]["b"] = ""
        self.ns.kubectl("patch", "secret/db", "--type=merge", '--patch={"data": {"b": null}}')

    def edit_config_map(self):
        self.live["conf"]["a"] = next(self.values)
        self.ns.set_config_map("conf", **self.live["conf"])

    def recreate_immutable(self):
        self.live["fixed"]["a"] = next(self.values)
        self.ns.delete("fixed", "Secret")
        self.ns.create(o.secret("fixed", **self.live["fixed"]) | {"immutable": True})

    def evict(self):
        for name in self._some_pods():
            eviction = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
            self.ns.http.post(self.ns.path("Pod", f"{name}/eviction"), json=eviction)

    def restart_containers(self):
        for name in self._some_pods():
            self.ns.kubectl("exec", name, "--container=app", "--", "kill", "1", check=False)

    def start_job_and_pod(self):
        number = f"-{next(self.values).rstrip('.')}"
        self.ns.create(consumer("job", number), consumer("bare", number))

    def roll_consumers(self):
        if not self.is_down:
            done = restamp_main("roll", "--users-of=secret/db", *self.where, code=None)
            printed = done.stdout + done.stderr
            # A workload that needs a removed key is not rolled.
            is_blocked = "other-key not rolled: blocked" in printed and not self.live["db"]["b"]
            assert done.returncode == is_blocked, printed

    def toggle_outage(self):
        self.is_down = not self.is_down
        self.restamp.home.kubectl(
            "scale", "deployment/restamp", f"--replicas={0 if self.is_down else 2}"
        )
        if self.is_down:
            wait_for(lambda: not self.restamp.pods(), "the replicas to go")
        else:
            self.restamp.wait_ready()

    def pause(self):
        """Part of the history, not a wait: starts must fall on both sides of the margin."""
        time.sleep(self.random.uniform(0, 1.5 * MARGIN))

    def check(self):
        """Only containers that are the same before and after count."""

        def answers(source):
            return items(restamp_main("status", source, "-ojson", *self.where))

        before = self._containers()
        said = [item for source in SOURCES for item in answers(source)]
        read = {(item["pod"], item["container"]): self._read(item) for item in said}
        after = self._containers()
        assert {key for key in before if before[key] == after.get(key)} <= read.keys(), (
            "a reader is left out"
        )
        for item in said:
            key = item["pod"], item["container"]
            if key in before and before[key] == after.get(key) and read[key] is not None:
                name = before[key][0]
                _, _, source, keys, _ = CONSUMERS[name]
                truth = "new" if read[key] == "".join(self.live[source][k] for k in keys) else "old"
                form = FORMS.get(name, "variable")
                self.tally[form][item["has"], truth] += 1
                if item["has"] == "unknown":
                    cause = re.sub(r",? at \S+Z", "", item["evidence"])
                    self.causes[form]["restamp is down: " * self.is_down + cause] += 1
                elif item["has"] != truth:
                    self.wrong.append((name, read[key], item))

    def print_tally(self):
        for form, tally in sorted(self.tally.items()):
            unknown = self.causes[form].total()
            print(f"\n{form}: {tally.total()} answers, {unknown / tally.total():.0%} unknown")
            for (has, truth), count in sorted(tally.items()):
                print(f"{count:5} {has}, truly {truth}")
            for cause, count in self.causes[form].most_common():
                print(f"{count:5} unknown because {cause}")

    def _set(self, key, value):
        self.live["db"][key] = value
        self.ns.set_secret("db", **{key: value})

    def _read(self, item):
        log = self.ns.http.get(
            self.ns.path("Pod", f"{item['pod']}/log"), params={"container": item["container"]}
        )
        printed = re.fullmatch(r"read:(.*)\n", log.text)
        return printed[1] if log.is_success and printed else None

    def _containers(self):
        """Those that read a source and have started, with their consumer and which start it is."""
        return {
            (pod["metadata"]["name"], status["name"]): (name, status["containerID"])
            for pod in self.ns.all("Pod", fieldSelector="status.phase=Running")
            for name in [pod["metadata"]["labels"]["consumer"]]
            for status in pod["status"][
                "initContainerStatuses" if name == "init" else "containerStatuses"
            ]
            if "waiting" not in status["state"] and "containerID" in status
        }

    def _some_pods(self):
        pods = self.ns.all("Pod", fieldSelector="status.phase=Running")
        chosen = self.random.sample(sorted(CONSUMERS), 4)
        return [
            p["metadata"]["name"] for p in pods if p["metadata"]["labels"]["consumer"] in chosen
        ]


@pytest.mark.timeout(1500)
def test_no_answer_is_wrong_over_a_random_history(ns, restamp):
    history = History(ns, restamp, int(os.environ.get("GROUND_TRUTH_SEED", "1")))
    history.begin()
    steps = [history.edit] * 3 + [history.evict, history.restart_containers] * 2
    steps += [history.edit_config_map, history.recreate_immutable, history.start_job_and_pod]
    steps += [history.roll_consumers, history.toggle_outage, history.toggle_outage]
    steps += [history.edit_and_reverse, history.reverse_in_an_outage, history.remove_key]
    for _ in range(int(os.environ.get("GROUND_TRUTH_ROUNDS", "1"))):
        for step in history.random.sample(steps, len(steps)):
            step()
            history.pause()
            history.check()
    history.print_tally()
    assert history.wrong == []
    assert all(history.tally["variable"][has, has] for has in ("new", "old"))


def test_after_a_plain_rotation_every_new_pod_is_new_and_the_old_value_may_go(ns):
    ns.create(
        o.secret("db", a="1.", b="1."),
        consumer("variable"),
        consumer("other-key"),
        consumer("volume"),
    )
    for name in ("variable", "other-key", "volume"):
        wait_pods(ns, name)
    ns.set_secret("db", a="2.")
    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    assert "Safe to revoke" in restamp_cli("wait", "secret/db", "--timeout=2m", *where).stdout
    said = items(restamp_cli("status", "secret/db", "-ojson", "--exit-code", *where))
    assert [item["evidence"] for item in said] == [
        "its template was stamped with the live content"
    ] * 3
    for name, value in (("variable", "2."), ("other-key", "1."), ("volume", "2.1.")):
        (pod,) = wait_pods(ns, name)
        assert ns.kubectl("logs", pod["metadata"]["name"]).stdout.strip() == f"read:{value}"
