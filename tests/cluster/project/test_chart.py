"""The chart, against the server that it configures and the API server that takes it."""

from functools import partial

import pytest
import yaml

from restamp.demo.binaries import kubernetes_version, program
from restamp.demo.processes import run, wait_for
from restamp.errors import UserError
from restamp.webhook.registration import webhooks
from tests.cluster.chart import arguments, one, settings_of
from tests.support import objects as o
from tests.support.api import plural_of, unique
from tests.support.command import restamp_main
from tests.support.crds import STATUS_CRDS, STATUS_KINDS, install_template_crd, remove_status_crds
from tests.support.release import CURRENT, unpack_release
from tests.support.secrets_store import volume
from tools.generate import ROOT
from tools.manifests import render

DIGEST = "sha256:" + "0a" * 32
ZONES = {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule"}
OTHERS = {"matchLabels": {"app": "other"}}
EVERYTHING = {
    "defaultMode": "annotated",
    "allowCrossNamespace": True,
    "rate": 0,
    "evictPods": True,
    "snapshots": {"secrets": True},
    "notifications": {"secretName": "chat"},
    "extraKinds": [
        {
            "group": "example.com",
            "version": "v1",
            "resource": "widgets",
            "templatePath": "spec.pod",
        },
        {"group": "apps.kruise.io", "version": "v1beta1", "resource": "clonesets"},
    ],
    "annotationNames": {"auto": "my.co/auto", "searchMatch": "my.co/match"},
    "namespaces": ["kube-public", "default"],
    "namespacesToIgnore": ["x"],
    "namespaceSelector": {
        "matchLabels": {"team": "a"},
        "matchExpressions": [
            {"key": "tier", "operator": "NotIn", "values": ["1", "2"]},
            {"key": "frozen", "operator": "DoesNotExist"},
        ],
    },
    "resourceLabelSelector": "a in (b,c)",
    "resourcesToIgnore": ["configmaps"],
    "ignoredWorkloadTypes": ["cronjobs"],
    "certificates": {"secretName": "mine", "clientCaConfigMap": "callers"},
    "imagePullSecrets": [{"name": "registry"}],
    "nodeSelector": {"a": "b"},
    "tolerations": [{"operator": "Exists"}],
    "affinity": {"podAntiAffinity": {}},
    "priorityClassName": "system-cluster-critical",
    "extraLabels": {"team": "a"},
    "extraEnv": [{"name": "A", "value": "b"}],
    "image": {"repository": "registry.example/restamp", "digest": DIGEST},
    "logFormat": "text",
    "podSecurityContext": {"runAsUser": 1000850000, "fsGroup": 2000},
    "containerSecurityContext": {
        "readOnlyRootFilesystem": False,
        "capabilities": {"add": ["KILL"]},
    },
    "serviceAccount": {"annotations": {"example.com/role": "reader"}},
    "topologySpreadConstraints": [ZONES, ZONES | {"topologyKey": "rack", "labelSelector": OTHERS}],
    "extraArgs": ["--notify-proxy=http://proxy.example:3128"],
    "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
    "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
    "hostNetwork": True,
    "port": 10260,
    "networkPolicy": {"enabled": True, "apiServerFrom": [{"ipBlock": {"cidr": "192.0.2.0/24"}}]},
}


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
@pytest.mark.parametrize("values", [{}, EVERYTHING, {"ignoredWorkloadTypes": ["jobs"]}])
def test_the_chart_registers_what_the_server_would_and_is_accepted(cluster, values, helm):
    # A create of the CRDs would fail if another test has installed them.
    objects = render(values | {"statusDefinitions": False}, "default", helm)
    settings = settings_of(objects)
    service = {"service": {"name": "restamp", "namespace": "default"}}
    jobs = "jobs" not in settings.ignored_workload_types
    expected = webhooks(settings.install(), settings.kinds(), service, jobs, "snapshots" in values)
    assert one(objects, "MutatingWebhookConfiguration")["webhooks"] == expected
    one(objects, "MutatingWebhookConfiguration")["metadata"]["name"] = "probe"
    cluster.kubectl("create", "--dry-run=server", "--validate=strict", "-f-", objects=objects)


def test_a_built_in_kind_that_is_listed_again_keeps_its_template_path():
    again = render({"extraKinds": [{"group": "batch", "version": "v1", "resource": "cronjobs"}]})
    assert settings_of(again).kinds() == settings_of(plain := render()).kinds()
    assert one(again, "MutatingWebhookConfiguration") == one(plain, "MutatingWebhookConfiguration")


def test_values_reach_the_pod():
    objects = render(EVERYTHING | {"serviceMonitor": {"enabled": True, "labels": {"release": "p"}}})
    pod = o.template_of(one(objects, "Deployment"))["spec"]
    for field in ("imagePullSecrets", "nodeSelector", "tolerations", "affinity", "hostNetwork"):
        assert pod[field] == EVERYTHING[field]
    own = [obj for obj in objects if obj["kind"] != "CustomResourceDefinition"]
    assert all(obj["metadata"]["labels"]["team"] == "a" for obj in own)
    assert one(objects, "ServiceMonitor")["metadata"]["labels"]["release"] == "p"
    settings = settings_of(objects)
    assert (settings.port, settings.rate, settings.auto_annotation) == (10260, 0, "my.co/auto")
    assert settings.kinds()[-1].template_path == ("spec", "pod")


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_the_usual_values_add_to_what_the_chart_has(helm):
    objects = render(EVERYTHING, helm=helm)
    deployment = one(objects, "Deployment")
    pod = o.template_of(deployment)["spec"]
    (container,) = pod["containers"]
    assert container["image"] == f"registry.example/restamp@{DIGEST}"
    usual = {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}}
    assert pod["securityContext"] == usual | EVERYTHING["podSecurityContext"]
    assert container["securityContext"] == {
        "allowPrivilegeEscalation": False,
        "readOnlyRootFilesystem": False,
        "capabilities": {"drop": ["ALL"], "add": ["KILL"]},
    }
    selectors = [spread["labelSelector"] for spread in pod["topologySpreadConstraints"]]
    assert selectors == [deployment["spec"]["selector"], OTHERS]
    for listed in (pod["volumes"], container["volumeMounts"]):
        assert [item["name"] for item in listed] == ["notifications", "tls", "client-ca", "ca"]
    assert o.annotations_of(one(objects, "ServiceAccount")) == {"example.com/role": "reader"}
    settings = settings_of(objects)
    assert (settings.log_format, bool(settings.notify_proxy)) == ("text", True)


def test_a_tag_stays_beside_a_digest():
    deployment = one(render({"image": {"tag": "7", "digest": DIGEST}}), "Deployment")
    assert o.template_of(deployment)["spec"]["containers"][0]["image"] == f"restamp:7@{DIGEST}"


def test_the_releases_values_give_the_same_pod_and_permissions(tmp_path):
    def pod_and_rules(objects):
        return o.template_of(one(objects, "Deployment")), [obj.get("rules") for obj in objects]

    reused = CURRENT.render({}, unpack_release(tmp_path), "default")
    assert pod_and_rules(reused) == pod_and_rules(CURRENT.render({}, CURRENT, "default"))


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"setle": "1s"}, "setle"),
        ({"settle": "2"}, "settle"),
        ({"image": {"digest": "0a1b"}}, "digest"),
        ({"extraArgs": ["--default-mode=true"]}, "the chart sets --default-mode"),
        ({"extraArgs": ["--evict-pods"]}, "the chart sets --evict-pods"),
        ({"extraArgs": ["--auto-annotation", "my.co/auto"]}, "annotationNames"),
        ({"extraArgs": ["--webhook-url=https://chat.example"]}, "notifications.secretName"),
        ({"defaults": {"workload": {"stages": "1"}}}, "stages"),
        ({"networkPolicy": {"enabled": True}}, "apiServerFrom must say"),
    ],
)
def test_wrong_values_are_refused(values, words):
    with pytest.raises(UserError, match=words):
        render(values)


def test_the_example_guards_reach_the_server():
    values = yaml.safe_load((ROOT / "manifests/examples/guarded.values.yaml").read_text())
    install = settings_of(render(values)).install()
    assert install.source_defaults.stages.sizes(20) == [1, 2, 20]
    assert (install.workload_defaults.bake, install.workload_defaults.on_failure) == (
        120,
        "rollback",
    )


@pytest.mark.parametrize("name", ["cert-manager", "own-certificate"])
def test_the_set_ups_in_certs_render(name):
    settings = settings_of(render(yaml.safe_load((ROOT / f"certs/{name}.values.yaml").read_text())))
    assert settings.tls_cert_file
    assert bool(settings.tls_ca_file) == (name == "own-certificate")


def test_kustomize_builds_the_plain_install():
    built = yaml.safe_load_all(run([program("kustomize"), "build", ROOT / "manifests/kustomize"]))
    plain = yaml.safe_load_all((ROOT / "manifests/install.yaml").read_text())

    def by_name(objects):
        return {(obj["kind"], obj["metadata"]["name"]): obj for obj in objects}

    assert by_name(built) == by_name(plain)


@pytest.fixture
def install(start, cluster, plane, new_namespace):
    """The chart's RBAC, flags and registration, with a local process in place of the pods."""
    granted = []

    def install(**values):
        own, name = new_namespace(mode=None), unique("restamp")
        values |= {"name": name, "settle": "100ms", "shutdownDelay": 0}
        objects = render(values, own.name, kubernetes=kubernetes_version())
        kinds = ("ValidatingAdmissionPolicy", "ValidatingAdmissionPolicyBinding")
        kinds += ("ServiceAccount", "Role", "RoleBinding", "ClusterRole", "ClusterRoleBinding")
        granted.extend(rbac := [obj for obj in objects if obj["kind"] in kinds])
        cluster.kubectl("apply", "-f-", objects=rbac)
        cluster.create(one(objects, "MutatingWebhookConfiguration"))
        token = own.kubectl("create", "token", name).stdout.strip()
        flags = [flag for flag in arguments(objects) if "port=" not in flag]
        replica = start(*flags, usual=(), kubeconfig=plane.write_kubeconfig(name, token))

        def may(*request):
            who = f"--as=system:serviceaccount:{own.name}:{name}"
            return not cluster.kubectl("auth", "can-i", who, *request, check=False).returncode

        return replica, may, name

    yield install
    cluster.kubectl("delete", "--wait=false", "-f-", objects=granted)


def test_the_default_permissions_are_enough_and_no_more(install, space):
    replica, may, name = install()
    space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    space.wait_recorded("web")
    space.set_secret("db", a="2")
    space.wait_event("web", "ConfigChanged")
    assert "forbidden" not in replica.log.read_text()

    where = f"--namespace={space.name}"
    for verb in ("create", "update", "patch", "delete"):
        assert not any(may(verb, resource, where) for resource in ("secrets", "configmaps"))
    assert not any(may("delete", resource, where) for resource in ("deployments", "jobs", "pods"))
    assert not may("patch", "pods", where)
    assert not may("get", "pods", where)
    assert may("get", "jobs", where)
    assert may("patch", "cronjobs", "--subresource=status", where)
    assert may("update", f"mutatingwebhookconfigurations/{name}")
    assert not may("update", "mutatingwebhookconfigurations/other")
    assert not may("create", "mutatingwebhookconfigurations")


@pytest.mark.parametrize("is_scoped", [False, True])
def test_only_restamp_writes_status_objects_and_the_usual_roles_read_them(
    install, space, new_namespace, is_scoped
):
    _, may, _ = install(namespaces=[space.name] if is_scoped else [])
    reads, writes = {"get", "list", "watch"}, {"create", "update", "delete"}
    every = reads | writes | {"patch", "deletecollection"}
    for role in ("view", "edit", "admin"):
        space.kubectl("create", "rolebinding", role, f"--clusterrole={role}", f"--user={role}")
    for plural in map(plural_of, STATUS_KINDS):
        for role in ("view", "edit", "admin"):
            allows = partial(space.allows, role, group="restamp.dev", resource=plural)
            wait_for(partial(allows, "get"), f"the {role} role to have it")
            assert set(filter(allows, every)) == reads
    install_template_crd(space)
    space.kubectl("api-resources")  # can-i finds a resource's group in kubectl's cache
    for resource in STATUS_CRDS:
        assert {v for v in every if may(v, resource, f"--namespace={space.name}")} == reads | writes
        assert may("list", resource, f"--namespace={new_namespace().name}") != is_scoped
    assert not may("create", "customresourcedefinitions")


def test_without_status_objects_it_still_rolls_and_doctor_says_what_is_lost(
    install, cluster, space
):
    remove_status_crds(cluster)
    replica, _, name = install(namespaces=[space.name])
    assert replica.log.read_text().count("may not apply the status definitions") == 1
    space.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    space.wait_recorded("web")
    space.set_secret("db", a="2")
    space.expect(web=1)

    def doctor():
        where = (f"--kubeconfig={space.plane.kubeconfig}", "-n", space.name)
        return " ".join(restamp_main("doctor", *where).stdout.split())

    assert all(words in doctor() for words in ("a restart forgets", "statusDefinitions"))
    install_template_crd(cluster)
    wait_for(lambda: "a restart forgets" not in doctor(), "doctor to see the CRDs")
    role = space.get(name, "Role")
    role["rules"] = [rule for rule in role["rules"] if "sourcestatuses" not in rule["resources"]]
    space.replace(role)
    wait_for(lambda: "grant sourcestatuses" in doctor(), "doctor to miss the permission")


def test_without_create_jobs_everything_names_that_value(install, space):
    replica, may, _ = install(createJobs=False)
    assert not any(may(verb, "jobs", f"--namespace={space.name}") for verb in ("create", "get"))
    assert "createJobs" in replica.log.read_text()
    asks = o.ours(run_on_change="true")
    cron_job = o.workload("sync", o.env_from("db"), kind="CronJob", annotations=asks)
    space.create(o.secret("db", a="1"), cron_job)
    (warning,) = space.warnings
    assert "createJobs" in warning
    space.set_secret("db", a="2")
    assert "createJobs" in space.wait_event("sync", "JobNotStarted")[0]
    where = (f"--kubeconfig={space.plane.kubeconfig}", "-n", space.name)
    assert "createJobs" in restamp_main("status", *where).stdout
    said = restamp_main("doctor", *where).stdout
    assert ("createJobs" in said, "trackJobs" in said) == (True, False)


def test_csi_integration_grants_what_the_server_checks_at_start(install, space):
    _, may, _ = install(enableCSIIntegration=True)
    assert may("watch", "pods", f"--namespace={space.name}")
    assert not may("get", "pods", f"--namespace={space.name}")
    space.create(o.workload("web", volume("vault"), annotations=o.ours(csi="true")))
    assert "SecretProviderClass/vault is missing" in space.wait_event("web", "SourceMissing")[0]


def test_two_scoped_installations_need_only_roles_and_leave_each_other_alone(
    install, new_namespace
):
    spaces = [new_namespace(), new_namespace()]
    installed = [install(namespaces=[ns.name], trackJobs=ns is spaces[0]) for ns in spaces]
    for ns in spaces:
        ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db")))
    assert len({ns.wait_recorded("web")["key"] for ns in spaces}) == 2
    _, may, _ = installed[0]
    assert not may("get", "secrets", f"--namespace={spaces[1].name}")
    assert not may("list", "namespaces")
    doctor = ("doctor", f"--kubeconfig={spaces[0].plane.kubeconfig}", "-n")
    assert ["trackJobs" in restamp_main(*doctor, ns.name).stdout for ns in spaces] == [False, True]

    spaces[0].set_secret("db", a="2")
    spaces[0].expect(web=1)
    spaces[1].expect(web=0)
    installed[0][0].process.stop()
    spaces[1].set_secret("db", a="2")
    spaces[1].expect(web=1)

    spaces[1].label("false")
    wait_for(lambda: spaces[1].record("web") is None, "the polled label to count")
    assert "readOwnNamespace" not in restamp_main(*doctor, spaces[1].name).stdout


def test_outputs_need_the_switch_and_templates_need_someone_who_can_read_secrets(install, space):
    install_template_crd(space)
    replica, _, _ = install()
    space.create(o.secret("db", a="1"), o.config_template("out", {"f": "$(a)"}, o.env_from("db")))
    assert "configTemplates.enabled" in space.wait_event("out", "Disabled")[0]
    replica.process.stop()
    install(configTemplates={"enabled": True})
    wait_for(lambda: space.exists("out", "Secret"), "the output")

    def tries(user, fragment):
        template = o.config_template("probe", {"f": "$(a)"}, fragment)
        command = ("create", f"--as={user}", "--dry-run=server", "-f-")
        return space.kubectl(*command, objects=[template], check=False).stderr

    space.kubectl("create", "role", "writer", "--verb=create", "--resource=configtemplates")
    for user, role in {"edit": "clusterrole", "view": "clusterrole", "writer": "role"}.items():
        space.kubectl("create", "rolebinding", user, f"--{role}={user}", f"--user={user}")
    wait_for(lambda: not tries("edit", o.env_from("db")), "the edit role to have it")
    assert "forbidden" in tries("view", o.env_from("conf", "configMap"))
    wait_for(lambda: not tries("writer", o.env_from("conf", "configMap")), "the writer's role")
    if not kubernetes_version().startswith("1.29"):
        wait_for(lambda: "only if its author may get" in tries("writer", o.env("db", "a")), "it")
    space.delete("out", "ConfigTemplate")
