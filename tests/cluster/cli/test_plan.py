"""What `plan` predicts is what applying the same files does."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from restamp.demo.processes import wait_for
from tests.cluster.cli.workloads import HOLD, uses
from tests.support import objects as o
from tests.support.changes import objects_of, random_change
from tests.support.command import LISTS_OTHER_KINDS, as_role, items, restamp_main
from tests.support.crds import OPEN, install_template_crd
from tests.support.helm import release_of
from tests.support.pages import code_blocks
from tests.support.release import CURRENT
from tools.generate import ROOT

CORPUS = Path(os.environ.get("RESTAMP_CORPUS", ROOT.parent / "shared/corpus"))
CORPUS = CORPUS / "kube-prometheus"
SEED = os.environ.get("PLAN_SEED", "0")
MODES = ["--server-side=false", "--server-side"]
# Long enough for kubectl to write a workload after its source, also on a busy machine.
SETTLE = o.ours(settle="1500ms")
KINDS = ("Deployment", "StatefulSet", "DaemonSet")
BLOCKS = {block.heading: block.text for block in code_blocks(ROOT / "docs/pull-requests.md")}
WORKFLOW, RBAC = BLOCKS["The pipeline"], BLOCKS["The identity"]


def plan(ns, *arguments, kubeconfig=None, **options):
    where = (f"--kubeconfig={kubeconfig or ns.plane.kubeconfig}", "-n", ns.name)
    return restamp_main("plan", *arguments, *where, **options)


def effects(ns, objects, *arguments, **options):
    done = plan(ns, "-f-", "-ojson", *arguments, objects=objects, **options)
    return {item["name"]: item["effect"] for item in items(done)}


def revisions(ns):
    """How many templates each workload has had, once its controller has seen the last."""

    def observed():
        found = [obj for kind in KINDS for obj in ns.all(kind)]
        seen = [obj["status"].get("observedGeneration") for obj in found]
        return seen == [obj["metadata"]["generation"] for obj in found] and found

    counts = {obj["metadata"]["name"]: 0 for obj in wait_for(observed, "the controllers")}
    for obj in (*ns.all("ReplicaSet"), *ns.all("ControllerRevision")):
        if (owner := obj["metadata"]["ownerReferences"][0]["name"]) in counts:
            counts[owner] += 1
    return counts


def apply(ns, objects, mode=MODES[0]):
    """The rollouts that follow, by workload."""
    before = revisions(ns) if any(ns.all(kind) for kind in KINDS) else {}
    if mode in MODES:
        ns.kubectl("apply", mode, "-f-", objects=objects)
    else:
        release_of(ns, mode, objects)
    if before:
        ns.barrier()
    return {name: n - before[name] for name, n in revisions(ns).items() if before.get(name, n) != n}


def pipelines_identity(ns, rbac=RBAC):
    """A kubeconfig with the page's RBAC, and nothing else."""
    account, role, binding = yaml.safe_load_all(rbac.replace("shop", ns.name))
    # As the page says, for the kinds that other tests may have installed.
    role["rules"] += LISTS_OTHER_KINDS
    ns.kubectl("apply", "-f-", objects=[account, role, binding])
    who = f"--as=system:serviceaccount:{ns.name}:restamp-plan"
    can_list = ("auth", "can-i", "list", "deployments", who)
    wait_for(lambda: ns.kubectl(*can_list, check=False).returncode == 0, "the role")
    token = ns.kubectl("create", "token", "restamp-plan").stdout.strip()
    return ns.plane.write_kubeconfig(f"{ns.name}-plan", token)


def as_another_manager(ns, objects, names):
    """It applies a key of its own to these sources, and an annotation to their workloads."""
    for obj in (obj for obj in objects if obj["metadata"]["name"] in names):
        metadata = {"name": obj["metadata"]["name"], "annotations": {"example.com/theirs": "1"}}
        part = {"apiVersion": obj["apiVersion"], "kind": obj["kind"], "metadata": metadata}
        ns.apply(part | ({"data": {"theirs": "MQ=="}} if "data" in obj else {}))


@pytest.mark.slow
@pytest.mark.parametrize("mode", [*MODES, "helm3", "helm4"])
def test_random_changes(restamp, new_namespace, mode):
    # Helm writes all 30 sources before the first workload.
    ns = new_namespace(annotations=o.ours(settle="6s") if "helm" in mode else SETTLE)
    cases = {f"w{n}": random_change(f"{SEED} {mode} {n}") for n in range(30)}
    old, new = (
        [obj for name, sides in cases.items() for obj in objects_of(name, sides[side])]
        for side in (0, 1)
    )
    apply(ns, old, mode)
    # Not those whose source is renamed or is read whole, where its key would be a change itself.
    shared = [name for name, sides in cases.items() if sides[0]["use"] in ("a", "optional b")]
    as_another_manager(ns, old, shared[::2])
    reader = pipelines_identity(ns)
    assert effects(ns, old) == {}
    predicted, read_only = effects(ns, new), effects(ns, new, kubeconfig=reader)

    rollouts = apply(ns, new, mode)

    where = (f"--kubeconfig={ns.plane.kubeconfig}", "-n", ns.name)
    states = {i["name"]: i["status"] for i in items(restamp_main("status", "-ojson", *where))}
    for name, (before, after) in cases.items():
        effect, count, state = predicted.get(name), rollouts.get(name, 0), states[name]
        told = f"{name}: {effect}, {count} rollouts, {state}\n{before}\n{after}"
        if effect == "may-roll":
            assert (mode, after["source"], after["data"]) == ("helm3", "secret", "a1"), told
            continue
        if effect == "blocked":
            assert after["data"] == "a1", told
            assert state in ("blocked", "unmanaged") or after["settings"] == "only a", told
            continue
        assert count == (effect in ("roll", "stamped-not-rolled")), told
        assert (effect == "stamped-not-rolled") == (after["kind"] == "OnDelete" and count == 1), (
            told
        )
        for word in ("held", "would-roll"):
            assert (effect == word) == (state == word), told
        if not count and state not in ("held", "would-roll"):
            was, now = (side["settings"] == "off" for side in (before, after))
            assert effect == (None if was == now else "opts-out" if now else "opts-in"), told
        if after["source"] == "configMap":
            assert read_only.get(name) in (effect, effect or "may-roll"), told
        elif effect == "roll":
            assert read_only.get(name) in ("roll", "may-roll"), told
    assert {"roll", "held"} <= {*predicted.values()}


def test_a_namespace_and_a_template_in_the_files(restamp, cluster, new_namespace):
    install_template_crd(cluster)
    ns = new_namespace(annotations=SETTLE)

    def files(text, label="true", **settings):
        metadata = {"name": ns.name, "annotations": SETTLE | o.ours(**settings)}
        metadata["labels"] = {"restamp.dev/enabled": label}
        return [
            {"apiVersion": "v1", "kind": "Namespace", "metadata": metadata},
            o.config_template("conf", {"a": text}),
            o.workload("web", o.env_from("conf", "configMap")),
        ]

    assert effects(ns, files("1")) == {"web": "created"}
    apply(ns, [*files("1")[:2], o.workload("bystander")])
    apply(ns, files("1"))
    assert effects(ns, files("1", "false")) == {"web": "opts-out", "bystander": "opts-out"}
    assert effects(ns, files("2", freeze="true")) == {"web": "held"}
    ns.kubectl("apply", "-f-", objects=files("2", freeze="true"))
    ns.wait_event("web", "Frozen")
    assert effects(ns, files("2", freeze="true")) == {}
    assert effects(ns, files("2")) == {"web": "roll"}
    assert apply(ns, files("2")) == {"web": 1}


def external_secret(key):
    spec = {"data": [{"secretKey": "password", "remoteRef": {"key": key}}]}
    head = {"apiVersion": "external-secrets.io/v1", "kind": "ExternalSecret"}
    return head | {"metadata": {"name": "from-vault"}, "spec": spec | {"target": {"name": "db"}}}


def install_external_secrets(cluster):
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": OPEN}}
    names = {"kind": "ExternalSecret", "plural": "externalsecrets"}
    spec = {"group": "external-secrets.io", "scope": "Namespaced", "names": names}
    cluster.apply(
        {
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": "externalsecrets.external-secrets.io"},
            "spec": spec | {"versions": [version]},
        }
    )
    path = "/apis/external-secrets.io/v1/externalsecrets"
    wait_for(lambda: cluster.http.get(path).is_success, "ExternalSecret to be served")


@pytest.mark.slow
def test_the_pages_pipeline_works_with_the_pages_rbac(ns, cluster, tmp_path):
    install_template_crd(cluster)
    install_external_secrets(cluster)

    def files(version):
        return [
            o.config_map(f"web-{version}", password=f"hunter{version}"),
            o.config_map("same", a="1"),
            external_secret(f"prod/db/{version}"),
            o.workload("web", o.env_from(f"web-{version}", "configMap")),
            o.workload("api", o.env("db", "password")),
            o.workload("quiet", o.env_from("same", "configMap")),
            *[o.workload("new", o.env_from("db"))] * (version == 2),
        ]

    ns.create(o.secret("db", password="hunter"))
    apply(ns, files(1))
    reader = pipelines_identity(ns)
    assert effects(ns, files(1), "--exit-code", kubeconfig=reader) == {}
    unchanged = [o.secret("token", a="1"), o.workload("calm", o.env_from("token"))]
    apply(ns, unchanged)
    for version, folder in ((1, "base/overlays/prod"), (2, "overlays/prod")):
        (overlay := tmp_path / folder).mkdir(parents=True)
        (overlay / "all.yaml").write_text(yaml.safe_dump_all(files(version) + unchanged))
        (overlay / "kustomization.yaml").write_text("resources: [all.yaml]")
    script = yaml.safe_load(WORKFLOW)["jobs"]["plan"]["steps"][2]["run"].replace("shop", ns.name)
    programs = (Path(program).parent for program in (sys.executable, ns.plane.kubectl_command()[0]))
    variables = CURRENT.environment | {
        "PATH": os.pathsep.join((*map(str, programs), os.environ["PATH"])),
        "RUNNER_TEMP": str(tmp_path),
        "PLAN_KUBECONFIG": Path(reader).read_text(),
    }

    subprocess.run(
        ["bash", "-eo", "pipefail", "-c", script], cwd=tmp_path, env=variables, check=True
    )

    comment = (tmp_path / "plan.md").read_text()
    assert comment.startswith("### restamp plan: 1 roll, 1 may-roll, 1 created\n")
    assert "| `deployment/api` | `may-roll` | `Secret/db[password]` |" in comment
    assert "hunter" not in comment
    refused = set(re.findall(r"you may not (\w+ \w+)", comment))
    assert "list secrets" in refused
    assert not refused & {
        "read restamp",
        "read ConfigMaps",
        "read namespace",
        "read externalsecrets",
    }
    assert not refused & {"list configmaps", "list configtemplates", "list cronjobs"}
    rotated = plan(ns, "secret/db", "--key=password", "-ojson", kubeconfig=reader)
    assert [(item["name"], item["effect"]) for item in items(rotated)] == [("api", "roll")]
    assert "forbidden" in plan(ns, "-f-", "-A", objects=files(2), kubeconfig=reader, code=1).stderr


def test_manifests_that_kubernetes_would_refuse(ns):
    ns.create(o.workload("web"))
    selects_others = o.workload("web", selector={"matchLabels": {"app": "hunter2"}})
    invalid = plan(ns, "-f-", "-omarkdown", objects=[selects_others])
    assert "`may-roll`" in invalid.stdout
    assert "would refuse its manifest" in invalid.stdout
    assert "hunter2" not in invalid.stdout + invalid.stderr
    deep = json.loads('{"a":' * 500 + "1" + "}" * 500)
    for more, words in (({"annotations": o.ours(hold=True)}, "in quotes"), (deep, "too deeply")):
        assert words in plan(ns, "-f-", objects=[o.workload("web", **more)], code=1).stderr
    assert "2 times; the last counts" in plan(ns, "-f-", objects=[o.workload("web")] * 2).stderr


def test_what_a_plan_cannot_judge_is_no_all_clear(ns):
    def of(version, kind, name="web"):
        return {"apiVersion": version, "kind": kind, "metadata": {"name": name}}

    same = o.config_map("same", a="1")
    ns.create(same)
    for other, why in (
        (of("helm.toolkit.fluxcd.io/v2", "HelmRelease"), "pipe in helm template"),
        (of("kustomize.config.k8s.io/v1beta1", "Kustomization"), "give its folder with -k"),
        (of("argoproj.io/v1alpha1", "Application"), "Application is not built"),
        (of("v1", "Secret", "ENC[AES256_GCM,data:aGk=]"), "SOPS has encrypted"),
        (of("v1", None), "lacks kind"),
    ):
        for output in ("table", "markdown", "json"):
            done = plan(ns, "-f-", "-o", output, "--exit-code", objects=[same, other], code=4)
            assert "would roll" not in done.stdout
            assert (why if output == "json" else "incomplete") in done.stdout
    others = [of("v1", "Service"), of("networking.k8s.io/v1", "Ingress"), of("a.io/v1", "Vault")]
    done = plan(ns, "-f-", "--exit-code", objects=others)
    assert done.stdout == "Nothing would roll.\n"
    assert done.stderr == "note: what a controller makes of Vault is not in this plan\n"


def test_workloads_that_may_not_be_listed_are_no_all_clear(ns, cluster):
    install_template_crd(cluster)
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), kind="StatefulSet"))
    reader = pipelines_identity(ns, RBAC.replace("statefulsets, ", ""))
    done = plan(ns, "secret/db", "--exit-code", "-ojson", kubeconfig=reader, code=4)
    assert json.loads(done.stdout)["gaps"] == [
        "you may not list statefulsets.apps, so this answer leaves them out"
    ]
    restamp_main("status", "--exit-code", f"--kubeconfig={reader}", "-n", ns.name, code=4)


def test_a_source_that_other_namespaces_may_watch_is_no_all_clear(ns):
    ns.create(o.secret(ns.name, o.ours(allow_namespaces="shop"), a="1"))
    assert "incomplete" in plan(ns, f"secret/{ns.name}", "--exit-code", code=4).stdout
    assert "Nothing would roll" in plan(ns, f"secret/{ns.name}", "--exit-code", "-A").stdout


def test_a_pause_that_ends_lets_a_stamped_change_roll(ns):
    apply(ns, [o.secret("db", a="1"), o.workload("web", o.env_from("db"))])
    paused = o.workload("web", o.env_from("db"), paused=True)
    ns.kubectl("apply", "-f-", objects=[paused, o.secret("db", a="2")])
    ns.wait_event("web", "StampedNotRolled")
    resumed = [o.workload("web", o.env_from("db"))]
    assert effects(ns, resumed) == {"web": "roll"}
    assert apply(ns, resumed) == {"web": 1}


def test_a_rotation_in_every_namespace(ns, new_namespace):
    other, name = new_namespace(), ns.name
    ns.create(o.secret(name, a="1", b="1"), o.workload("by-a", o.env(name, "a")))
    other.create(o.secret(name, a="1"), o.workload("whole", o.env_from(name)))

    def consumers(*arguments, **options):
        done = plan(ns, f"secret/{name}", "-ojson", "--exit-code", *arguments, **options)
        return {item["name"]: item["effect"] for item in items(done)}

    assert consumers("--key=b") == {}
    assert consumers(code=4) == {"by-a": "roll"}
    assert consumers("--key=a", "-A", code=4) == {"by-a": "roll", "whole": "roll"}
    assert "has no key c; it has a, b" in plan(ns, f"secret/{name}", "--key=c", code=1).stderr
    assert "is not in namespace" in plan(ns, f"configmap/{name}", code=1).stderr


@pytest.mark.slow
@pytest.mark.skipif(not CORPUS.is_dir(), reason="RESTAMP_CORPUS names no folder of real manifests")
@pytest.mark.parametrize("mode", MODES)
def test_real_manifests(restamp, new_namespace, mode):
    ns = new_namespace(annotations=SETTLE)
    texts = (file.read_text() for file in sorted(CORPUS.glob("*.yaml")))
    documents = (yaml.load(text, yaml.CSafeLoader) for text in texts)
    objects = [obj for document in documents for obj in document.get("items", [document])]
    objects.sort(key=lambda obj: obj["kind"] in KINDS)
    for obj in objects:
        obj["metadata"]["namespace"] = ns.name
    workloads = {obj["metadata"]["name"]: obj for obj in objects if obj["kind"] in KINDS}
    assert effects(ns, objects) == dict.fromkeys(workloads, "created")
    apply(ns, objects, mode)
    reader = pipelines_identity(ns)
    assert effects(ns, objects) == {}
    assert effects(ns, objects, kubeconfig=reader) == {"grafana": "may-roll"}

    changed = json.loads(json.dumps(objects))
    named = {(obj["kind"], obj["metadata"]["name"]): obj for obj in changed}
    named["ConfigMap", "adapter-config"]["data"]["config.yaml"] += "\n# edited"
    named["Deployment", "blackbox-exporter"]["spec"]["replicas"] = 0
    named["Deployment", "kube-state-metrics"]["metadata"]["labels"]["team"] = "a"
    del o.template_of(named["DaemonSet", "node-exporter"])["spec"]["containers"][0]["resources"]
    o.template_of(named["Deployment", "prometheus-operator"])["spec"]["containers"].pop()
    rolls = ["prometheus-adapter", "node-exporter", "prometheus-operator"]
    predicted = effects(ns, changed)
    assert effects(ns, changed, kubeconfig=reader) == predicted | {"grafana": "may-roll"}

    assert apply(ns, changed, mode) == dict.fromkeys(rolls, 1)
    # The DaemonSet has no pods here, since there is no node.
    assert predicted == dict.fromkeys(rolls, "roll") | {"node-exporter": "stamped-not-rolled"}


def test_plan_foretells_what_the_apply_then_does(ns, cli):
    db, conf = o.secret("db", a="hunter2", b="1"), o.config_map("conf", x="1", y="1")
    ns.kubectl("apply", "-f-", objects=[db, conf])
    ns.apply(o.config_map("conf", theirs="1"))
    ns.create(
        o.workload("by-a", o.env("db", "a")),
        o.workload("by-b", o.env("db", "b")),
        uses("held", annotations=HOLD),
        o.workload("loses-y", o.env("conf", "y", "configMap")),
        o.workload("loses-optional", o.env("conf", "y", "configMap", optional=True)),
        uses("waiting", "new"),
        o.workload("by-theirs", o.env("conf", "theirs", "configMap")),
    )
    change = [
        o.secret("db", a="hunter3", b="1"),
        o.config_map("conf", x="1"),
        o.secret("new", k="v"),
    ]
    stored = ns.all("Secret")

    done = cli("plan", "-f-", "-ojson", objects=change)

    assert {item["name"]: (item["effect"], item["causes"]) for item in items(done)} == {
        "by-a": ("roll", {"Secret/db": ["a"]}),
        "held": ("held", {"Secret/db": ["a"]}),
        "loses-y": ("blocked", {"ConfigMap/conf": ["y"]}),
        "loses-optional": ("roll", {"ConfigMap/conf": ["y"]}),
        "waiting": ("starts", {"Secret/new": ["k"]}),
    }
    text = cli("plan", "-f-", objects=change).stdout
    assert not any(value in text + done.stdout for value in ("hunter", "aHVudGVy"))
    assert ns.all("Secret") == stored
    assert "Nothing would roll." in cli("plan", "-f-", objects=[db, conf]).stdout
    blind = as_role(ns, "view")("plan", "-f-", "-ojson", objects=change[:1])
    assert {item["effect"] for item in items(blind)} == {"may-roll", "held"}

    ns.kubectl("apply", "-f-", objects=change)
    rolls = {"by-a": 1, "loses-optional": 1}
    ns.expect(**rolls, **dict.fromkeys(("by-b", "held", "loses-y", "waiting"), 0))
