"""Choosing what triggers a rollout."""

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o

USES = (o.env("db", "a"), o.volume("tls"), o.volume("conf", "configMap"))


def sources(ns):
    ns.create(*(o.secret(name, a="1", b="1") for name in ("db", "tls", "api-1", "api-2")))
    ns.create(o.config_map("conf", a="1"), o.config_map("flags", a="1"))


@pytest.mark.parametrize(
    ("settings", "watched"),
    [
        ({"include_secrets": "tls"}, "Secret/tls"),
        ({"include_configmaps": "flags"}, "ConfigMap/flags"),
        ({"include_secrets": " api-* ,\n db\n"}, "Secret/api-1 Secret/api-2 Secret/db"),
        ({"include_secrets": "", "extra_secrets": "api-1"}, "Secret/api-1"),
        ({"extra_configmaps": "flags"}, "Secret/db Secret/tls ConfigMap/conf ConfigMap/flags"),
        ({"exclude_secrets": "*"}, "ConfigMap/conf"),
        ({"exclude_configmaps": "conf,db"}, "Secret/db Secret/tls"),
        ({"include_secrets": "api-*", "exclude_secrets": "*-2"}, "Secret/api-1"),
        ({"watch": " Static"}, "Secret/db"),
    ],
)
@pytest.mark.parametrize("place", ["workload", "namespace"])
def test_exactly_the_selected_sources_roll(restamp, new_namespace, settings, watched, place):
    given = {place: o.ours(**settings)}
    ns = new_namespace(annotations=given.get("namespace"))
    sources(ns)
    ns.create(o.workload("web", *USES, annotations=given.get("workload"), replicas=0))
    assert (ns.watched("web"), ns.warnings) == (set(watched.split()), [])
    every = [f"{obj['kind']}/{obj['metadata']['name']}" for obj in made(ns)]
    for source in sorted(every, key=lambda source: source in watched.split()):
        ns.patch(source.split("/")[1], {"data": {"a": "bmV3"}}, source.split("/")[0])
    cause = wait_for(lambda: (ns.state("web") or {}).get("rollouts"), "a rollout")[0]["cause"]
    assert {*cause.split(", ")} <= set(watched.split())


def made(ns):
    return [obj | {"kind": kind} for kind in ("Secret", "ConfigMap") for obj in ns.all(kind)]


def test_a_workloads_own_annotation_beats_the_namespaces(restamp, new_namespace):
    ns = new_namespace(annotations=o.ours(watch="static", enabled="false"))
    sources(ns)
    ns.create(o.workload("off", *USES))
    ns.create(o.workload("on", *USES, annotations=o.ours(enabled="true", watch="all")))
    assert (ns.record("off"), len(ns.watched("on"))) == (None, 3)


def test_static_counts_only_the_keys_that_are_never_refreshed(ns):
    mounted = o.volume("conf", "configMap", [{"subPath": "a"}, {}])
    ns.create(o.config_map("conf", a="1", b="1"))
    ns.create(o.workload("web", mounted, annotations=o.ours(watch="static")))
    ns.set_config_map("conf", b="2")
    ns.expect(web=0)
    ns.set_config_map("conf", a="2")
    ns.expect(web=1)


def test_include_keeps_the_pods_keys_and_extra_takes_all(ns):
    sources(ns)
    for verb in ("include", "extra"):
        ns.create(o.workload(verb, *USES, annotations={f"restamp.dev/{verb}-secrets": "db"}))
    ns.set_secret("db", b="2")
    ns.expect(include=0, extra=1)


def test_editing_restamps_annotations_rolls_nothing(ns):
    sources(ns)
    ns.create(o.workload("web", *USES))
    for settings, count in [
        ({"extra_secrets": "db,api-*"}, 5),
        ({"watch": "static", "extra_secrets": None}, 1),
        ({"watch": None, "include_configmaps": "*o*f"}, 1),
        ({"include_configmaps": None}, 3),
    ]:
        before = ns.record("web")
        ns.annotate("web", o.ours(**settings))
        wait_for(lambda before=before: ns.record("web") != before, "the new record")
        assert len(ns.watched("web")) == count
    ns.annotate("tls", o.ours(ignore="true"), "Secret")
    wait_for(lambda: len(ns.watched("web")) == 2, "the ignored source to go")
    ns.expect(web=0)


def test_ignore_beats_everything(ns):
    ns.create(o.secret("db", o.ours(ignore="true", trigger="true"), a="1"))
    ns.create(o.workload("web", o.env_from("db"), annotations=o.ours(extra_secrets="db")))
    ns.set_secret("db", a="2")
    ns.expect(web=0)


def test_a_wildcard_adopts_new_matches_and_remembers_deleted_ones(ns):
    ns.create(o.workload("web", annotations=o.ours(extra_secrets="api-*")))
    ns.create(o.secret("api-1", a="1"))
    wait_for(lambda: ns.watched("web") == {"Secret/api-1"}, "the new match")
    ns.delete("api-1", "Secret")
    ns.expect(web=0)
    ns.create(o.secret("api-1", a="2"))
    ns.expect(web=1)


@pytest.mark.parametrize(
    ("on_workload", "on_secret"),
    [
        (o.ours(enabled="only-annotated"), o.ours(trigger="true")),
        (o.ours(enabled="true", include_secrets="tls"), None),
    ],
    ids=["trigger", "include"],
)
def test_an_operators_stateful_set_rolls_only_for_its_certificate(ns, on_workload, on_secret):
    names = [f"rules-{number}" for number in range(30)]
    operator = ns.create(*(o.config_map(name, a="1") for name in names))["metadata"]
    mounts = [o.volume(name, "configMap") for name in names]
    obj = o.workload("db", o.volume("tls"), *mounts, kind="StatefulSet", annotations=on_workload)
    owner = {"apiVersion": "v1", "kind": "ConfigMap", "controller": True}
    obj["metadata"]["ownerReferences"] = [owner | {key: operator[key] for key in ("name", "uid")}]
    ns.create(o.secret("tls", on_secret, crt="1"), obj)
    for name in names:
        ns.set_config_map(name, a="2")
    ns.expect("StatefulSet", db=0)
    ns.set_secret("tls", crt="2")
    ns.expect("StatefulSet", db=1)


def test_another_namespaces_source_needs_its_owners_consent(ns, new_namespace):
    owner = new_namespace(mode=None)
    owner.create(o.secret("ca", a="1"))
    lists = o.ours(extra_secrets=f"{owner.name}/ca, {owner.name}/absent, {owner.name}/c*")
    ns.create(o.workload("web", annotations=lists))
    refused, absent = ns.warnings
    assert refused.replace("/ca ", "/absent ") == absent
    assert f"restamp.dev/allow-namespaces lacks {ns.name}" in refused
    owner.set_secret("ca", a="2")
    ns.expect(web=0)
    assert ns.watched("web") == set()

    owner.annotate("ca", o.ours(allow_namespaces="other, test-*"), "Secret")
    wait_for(lambda: ns.watched("web") == {f"Secret/{owner.name}/ca"}, "consent to count")
    owner.set_secret("ca", a="3")
    ns.expect(web=1)

    owner.annotate("ca", o.ours(allow_namespaces=None), "Secret")
    wait_for(lambda: not ns.watched("web"), "consent to end")
    ns.expect(web=1)


@pytest.mark.parametrize(
    ("annotations", "words"),
    [
        (o.ours(exlude_secrets="a"), "exlude-secrets; did you mean restamp.dev/exclude-secrets?"),
        ({"restamp.io/enabled": "true"}, "did you mean restamp.dev/enabled?"),
        (
            o.ours(enabled="flase"),
            '"flase" is not one of true, false, only-annotated; did you mean "false"?',
        ),
        (o.ours(enabled="yes"), 'did you mean "true"?'),
        (o.ours(watch="statik"), 'did you mean "static"?'),
        (o.ours(include_secrets="db;tls"), 'skipped "db;tls": write [namespace/]name'),
        (o.ours(trigger="true"), "it belongs on a source"),
    ],
)
def test_a_typo_is_named_with_its_fix_and_the_config_stays_watched(ns, annotations, words):
    ns.create(o.secret("db", a="1"), o.workload("web", o.env_from("db"), annotations=annotations))
    (warning,) = ns.warnings
    assert words in warning
    assert ns.watched("web") == {"Secret/db"}
    assert words in ns.wait_event("web", "SettingIgnored")[0]


def test_typos_on_the_namespace_a_source_and_the_template_are_named_too(restamp, new_namespace):
    ns = new_namespace(annotations=o.ours(wach="static"))
    web = o.workload("web", o.env_from("db"))
    o.template_of(web)["metadata"]["annotations"] = o.ours(setle="1s")
    ns.create(o.secret("db", o.ours(ignored="true"), a="1"), web)
    assert sorted(warning.split(";")[1] for warning in ns.warnings) == [
        " did you mean restamp.dev/ignore?",
        " did you mean restamp.dev/settle?",
        " did you mean restamp.dev/watch?",
    ]
    ns = new_namespace("ture")
    ns.create(o.workload("web"))
    assert 'did you mean "true"?' in ns.warnings[0]
