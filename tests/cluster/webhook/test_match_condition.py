"""The writes that the API server keeps from the webhook are ones that it would leave alone."""

import copy
import json
import random
import signal
from contextlib import ExitStack

import pytest

from restamp.model.installation import RELOADER_NAMES
from restamp.model.objects import patched
from restamp.model.options import WorkloadOptions, settings_of
from restamp.server.features import about_workload
from restamp.server.settings import Settings
from restamp.stamp.decision import decide, needs_inputs
from restamp.stamp.write import Write
from restamp.webhook.registration import matters
from tests.support import objects as o
from tests.support.api import Api, metric, unique
from tests.support.control_plane import ControlPlane
from tests.support.crds import install_crd
from tests.support.kinds import KINDS
from tests.support.servers import OtherWebhook

SETTINGS = Settings(
    extra_kinds="example.com/v1/widgets:spec.workers.pod", auto_annotation="my.co/auto"
)
INSTALL, TABLE = SETTINGS.install(), {kind.resource: kind for kind in SETTINGS.kinds()}
NAMES = [name for name, kind in KINDS.items() if kind.plural in TABLE]
RECORD = json.dumps({"v": 1, "key": "00000000", "sources": {"Secret/db": "0" * 20}})
COPIES = "restamp.dev/snapshots"
READ = [
    *settings_of(WorkloadOptions),
    *RELOADER_NAMES.values(),
    *(o.RECORD, o.CAUSE, "my.co/auto", "app.kubernetes.io/name", "restamp.io/hold"),
    "reloader.stakater.com/rollout-strategy",
    "secrets.exclude.reloader.stakater.com/reload",
    "secretproviderclass.reloader.stakater.com/auto",
    *(f"wave.pusher.com/{name}" for name in ("update-on-config-change", "extra-secrets")),
]
# The rest of READ only ever gives a warning.
DECISIVE = [o.RECORD, o.CAUSE, "restamp.dev/enabled", "restamp.dev/exclude-secrets"]
UNREAD = ["team", "argocd.argoproj.io/sync-wave", "kustomize.toolkit.fluxcd.io/name"]
VALUES = ["true", "false", "restamp", "restart", "db", "evict"]
MANAGERS = [None, "kubectl-replace", "kustomize-controller"] * 4 + ["restamp", "restamp-roll"]


def put(holder, field, key, value):
    found = holder.setdefault("metadata", {}).setdefault(field, {})
    found.pop(key, None) if key in found else found.update({key: value})


def edit(obj, dice):
    spec, template = obj["spec"], o.template_of(obj)
    key = dice.choice(dice.choice([READ, DECISIVE, UNREAD, UNREAD]))
    owner = {"apiVersion": "flagger.app/v1", "kind": "Canary", "name": "a", "uid": "1"}
    edits = [
        *[lambda: put(obj, "annotations", key, dice.choice([*VALUES, "db[a]"]))] * 6,
        *[lambda: put(obj, "labels", key, dice.choice(VALUES))] * 2,
        lambda: put(obj, "annotations", "large", "é" * dice.choice([100_000, 129_500])),
        lambda: put(template, "annotations", dice.choice([o.STAMP, COPIES, key]), "2" * 20),
        lambda: put(spec.get("jobTemplate", {}), "annotations", key, "true"),
        lambda: template["spec"]["containers"][0].update(image="app:2"),
        lambda: obj["metadata"].update(ownerReferences=[owner | {"controller": True}]),
        lambda: spec.update(replicas=dice.randrange(9)),
        lambda: spec.update(paused=True, suspend=True),
        lambda: spec.update(workloadRef={"kind": dice.choice(["Deployment", "a"]), "name": "a"}),
        lambda: spec.update(updateStrategy={"type": "OnDelete"}),
        lambda: spec.update(updateStrategy={"podUpdatePolicy": "InPlaceOnly"}),
    ]
    dice.choice(edits)()


def stored(kind, number, dice):
    """As the webhook may have left it."""
    own = {o.RECORD: RECORD, o.CAUSE: "restamp: Secret/db changed"}
    obj = o.workload(f"web-{number}", o.env_from("db"), kind=kind, annotations=own)
    o.template_of(obj)["metadata"]["annotations"] = {o.STAMP: "1" * 20, COPIES: "{}"}
    for _ in range(number):
        edit(obj, dice)
    row = TABLE[KINDS[kind].plural]
    while patch := decide(Write(row, "a", obj, obj, INSTALL, "someone"), None).patch:
        obj = patched(obj, patch)
    return obj


def assert_left_alone(request):
    kind, manager = TABLE[request["resource"]["resource"]], request["options"].get("fieldManager")
    old, new = request["oldObject"], request["object"]
    write, before = (Write(kind, "a", old, obj, INSTALL, manager or "") for obj in (new, old))
    assert not needs_inputs(write)
    assert decide(write, None) == ([], [])
    given, earlier = (about_workload(w.workload, INSTALL) for w in (write, before))
    assert set(given) <= set(earlier)


@pytest.fixture(scope="module")
def observed():
    """A namespace, the requests that admission has for it, and those that the condition passes."""
    every, passed = [], []

    def noting(requests):
        async def note(request):
            requests.append(request)

        return note

    # Its own, since other tests rely on kinds that are not installed yet.
    with ControlPlane(controllers="") as plane, ExitStack() as stack:
        cluster = Api.connect(plane)
        stack.enter_context(cluster.http)
        for name in NAMES:
            if KINDS[name].group not in ("apps", "batch"):
                install_crd(cluster, name)
        space, anything = cluster.within("default"), ["*"]
        rule = {"apiGroups": anything, "apiVersions": anything, "operations": ["CREATE", "UPDATE"]}
        rules = [rule | {"resources": list(TABLE)}]
        conditions = [{"name": "matters", "expression": matters(INSTALL, SETTINGS.kinds())}]
        stack.enter_context(OtherWebhook(space, noting(every), rules=rules))
        stack.enter_context(
            OtherWebhook(space, noting(passed), rules=rules, matchConditions=conditions)
        )
        yield space, every, passed


def reaches(observed, obj, manager=None):
    """Whether this update passes the condition. If not, the webhook must have nothing to do."""
    space, every, passed = observed
    every.clear()
    passed.clear()
    params = {"dryRun": "All", "fieldValidation": "Ignore", "fieldManager": manager or ""}
    space.http.put(space.path(obj["kind"], obj["metadata"]["name"]), json=obj, params=params)
    assert every
    if not passed:
        assert_left_alone(every[0])
    return bool(passed)


@pytest.mark.parametrize("kind", NAMES)
def test_every_skipped_write_is_one_that_the_webhook_would_leave_alone(observed, kind):
    dice, results = random.Random(kind), []
    for number in range(5):
        before = observed[0].create(stored(kind, number, dice), fieldValidation="Ignore")
        for _ in range(30):
            obj = copy.deepcopy(before)
            for _ in range(dice.choice([1, 1, 2])):
                edit(obj, dice)
            results.append(reaches(observed, obj, dice.choice(MANAGERS)))
    assert 20 < sum(results) < len(results) - 20


@pytest.mark.parametrize("key", READ)
@pytest.mark.parametrize("field", ["annotations", "labels"])
def test_every_dialects_settings_reach_it(observed, field, key):
    if not observed[0].exists("plain", "Deployment"):
        observed[0].create(o.workload("plain"))
    put(obj := o.workload("plain"), field, key, "true")
    assert reaches(observed, obj)


@pytest.mark.parametrize("odd", [None, "text", [], {"metadata": {"annotations": None}}], ids=str)
@pytest.mark.parametrize("field", ["template", "workers", "workloadRef", "updateStrategy"])
@pytest.mark.parametrize("kind", ["Rollout", "CloneSet", "Widget"])
def test_no_shape_that_an_open_schema_allows_hides_a_setting(observed, kind, field, odd):
    obj = o.workload(unique("odd"), kind=kind)
    obj["spec"][field] = odd
    put(obj := observed[0].create(obj), "annotations", "restamp.dev/enabled", "false")
    assert reaches(observed, obj)


def test_thousands_of_annotations_do_not_pass_the_budget_for_cel(observed):
    many = {f"a{number}": "" for number in range(15_000)}
    observed[0].create(o.workload("many", annotations=many))
    assert reaches(observed, o.workload("many", annotations=many | o.ours(enabled="false")))


def test_routine_writes_do_not_wait_for_a_hung_restamp(start, space):
    replica, web = start(), o.workload("web", o.env_from("db"), annotations=o.ours(settle="1s"))
    space.create(o.secret("db", a="1"))
    space.kubectl("apply", "-f-", objects=[web])
    space.apply(web | {"metadata": {"name": "flux"}})

    def failed_calls():
        lines = space.http.get("/metrics").text.splitlines()
        return [line for line in lines if line.startswith("apiserver_admission_webhook_fail_open")]

    before, admitted = failed_calls(), metric(replica, "restamp_admissions_total")
    replica.process.popen.send_signal(signal.SIGSTOP)
    try:
        web["spec"]["replicas"], web["metadata"]["labels"] = 3, {"chart": "web-2"}
        space.kubectl("apply", "-f-", objects=[web])
        space.kubectl("rollout", "pause", "deployment/web")
        space.apply(web | {"metadata": {"name": "flux"}})
    finally:
        replica.process.popen.send_signal(signal.SIGCONT)
    assert (failed_calls(), metric(replica, "restamp_admissions_total")) == (before, admitted)
    assert [space.get(name)["spec"]["replicas"] for name in ("web", "flux")] == [3, 3]
