"""Manifests written for Reloader or Wave, unchanged."""

import pytest

from restamp.demo.processes import wait_for
from tests.support import objects as o

AUTO = "reloader.stakater.com/auto"
SEARCH = "reloader.stakater.com/search"
MATCH = "reloader.stakater.com/match"
SECRET_AUTO, MAP_AUTO = f"secret.{AUTO}", f"configmap.{AUTO}"
SECRETS = "secret.reloader.stakater.com/reload"
MAPS = "configmap.reloader.stakater.com/reload"
NO_SECRETS = "secrets.exclude.reloader.stakater.com/reload"
NO_MAPS = "configmaps.exclude.reloader.stakater.com/reload"
WAVE = "wave.pusher.com/update-on-config-change"
WAVE_MARK = "wave.pusher.com/update-deployment-on-config-change"

USES = [o.env_from(name) for name in ("db", "marked", "ignored")] + [
    o.env_from("conf", "configMap")
]
ALL = "conf db marked"

# The namespace's label, the workload's annotations, its template's, and what it then watches.
ROWS = [
    *(("annotated", {AUTO: true}, {}, ALL) for true in ("1", "t", "T", "true", "TRUE", "True")),
    ("annotated", {AUTO: "yes"}, {}, None),
    ("annotated", {SECRET_AUTO: "true"}, {}, "db marked"),
    ("annotated", {MAP_AUTO: "true"}, {}, "conf"),
    ("annotated", {AUTO: "true", SECRET_AUTO: "false"}, {}, ALL),
    ("annotated", {SECRETS: " api-[0-9] , db"}, {}, "api-1 db"),
    ("annotated", {SECRETS: "api|zzz"}, {}, "api-1 api-x"),
    ("annotated", {SECRETS: "api"}, {}, ""),
    ("annotated", {SECRETS: "(,api-x"}, {}, "api-x"),
    ("annotated", {SECRETS: "ignored"}, {}, ""),
    ("annotated", {MAPS: "conf", AUTO: "false"}, {}, "conf"),
    ("annotated", {SEARCH: "true"}, {}, "marked"),
    ("annotated", {SEARCH: "True"}, {}, None),
    ("annotated", {AUTO: "true", NO_SECRETS: "db, m.*", NO_MAPS: "conf"}, {}, "marked"),
    ("annotated", {SECRETS: "api-.*", NO_SECRETS: "api-1"}, {}, "api-x"),
    ("annotated", {}, {AUTO: "true", NO_SECRETS: "db"}, "conf marked"),
    ("annotated", {SECRETS: ""}, {AUTO: "true"}, "conf"),
    ("annotated", {AUTO: ""}, {AUTO: "true"}, None),
    ("true", {AUTO: ""}, {}, ALL),
    ("true", {AUTO: "false"}, {}, None),
    ("true", {SECRET_AUTO: "false"}, {}, "conf"),
    ("true", {SEARCH: "true", NO_MAPS: "conf"}, {}, "db marked"),
    ("annotated", {WAVE: "true"}, {}, ALL),
    ("annotated", {}, {WAVE: "true"}, None),
    ("annotated", {"wave.pusher.com/extra-secrets": "api-1"}, {}, None),
    ("annotated", {WAVE: "true", "wave.pusher.com/extra-secrets": "api-1"}, {}, f"api-1 {ALL}"),
    ("annotated", {WAVE: "true", "wave.pusher.com/include-configmaps": "conf"}, {}, "conf"),
    ("annotated", {WAVE: "true", "wave.pusher.com/exclude-secrets": "db"}, {}, "conf marked"),
    ("true", {WAVE: "only-annotated"}, {}, "conf"),
    ("true", {WAVE: "false"}, {}, None),
    ("annotated", {AUTO: "true", WAVE: "true", **o.ours(enabled="false")}, {}, None),
    ("annotated", {AUTO: "false", **o.ours(enabled="true")}, {}, ALL),
    ("annotated", {AUTO: "true", **o.ours(enabled="only-annotated")}, {}, ""),
    ("annotated", {AUTO: "true", SECRETS: "api-1", **o.ours(include_secrets="db")}, {}, "db"),
    ("annotated", {SECRETS: "db,api-1", **o.ours(exclude_secrets="db")}, {}, "api-1"),
    ("annotated", {MAP_AUTO: "1", NO_SECRETS: "db", **o.ours(extra_secrets="db")}, {}, "conf db"),
]


@pytest.mark.parametrize("mode", ["annotated", "true"])
def test_precedence(restamp, new_namespace, mode):
    ns = new_namespace(mode)
    ns.create(*(o.secret(name, a="1") for name in ("db", "api-1", "api-x")))
    ns.create(o.secret("marked", {MATCH: "true"}, a="1"))
    ns.create(o.secret("ignored", {"reloader.stakater.com/ignore": "true", MATCH: "true"}, a="1"))
    ns.create(o.config_map("conf", {WAVE_MARK: "true"}, a="1"))
    rows = {f"row-{number}": row[1:] for number, row in enumerate(ROWS) if row[0] == mode}
    for name, (own, on_template, expected) in rows.items():
        obj = o.workload(name, *USES, annotations=own, replicas=0)
        o.template_of(obj)["metadata"]["annotations"] = on_template
        ns.create(obj)
        watched = " ".join(sorted(source.split("/")[1] for source in ns.watched(name)))
        assert (watched if ns.record(name) else None) == expected, (own, on_template)

    ns.set_secret("db", a="2")
    ns.expect(**{name: int("db" in (row[2] or "")) for name, row in rows.items()})


def test_a_pattern_that_would_hang_a_backtracking_engine_is_harmless(ns):
    ns.create(o.secret("a" * 200 + "b", a="1"))
    ns.create(o.workload("web", annotations={SECRETS: "(a+)+,(a|aa)*c"}))
    assert (ns.record("web")["sources"], ns.warnings) == ({}, [])


@pytest.mark.parametrize(
    ("kind", "annotations", "words"),
    [
        ("Job", {AUTO: "true"}, "a Job is not recreated"),
        ("CronJob", {AUTO: "true"}, "starts no Job when a CronJob's config changes"),
        ("Deployment", {f"secretproviderclass.{AUTO}": "true"}, "enableCSIIntegration"),
        ("Deployment", {SECRETS: "(?=x)"}, 'skipped "(?=x)", which is not an RE2 pattern'),
        ("Deployment", {WAVE: "True"}, "is not exactly"),
    ],
)
def test_what_is_not_honoured_gets_a_warning(restamp, new_namespace, kind, annotations, words):
    ns = new_namespace("annotated")
    ns.create(o.secret("db", a="1"), o.workload("plain", o.env_from("db"), kind=kind))
    assert ns.warnings == []
    created = ns.create(o.workload("web", o.env_from("db"), kind=kind, annotations=annotations))
    (warning,) = ns.warnings
    assert words in warning
    assert bool(o.stamp_of(created)) == (kind == "CronJob")


def test_moving_over_leaves_the_peers_markers_and_rolls_nothing(start, new_namespace):
    ns = new_namespace(mode=None)
    marker = {"env": [{"name": "STAKATER_DB_SECRET", "value": "abc"}]}
    reloaded = o.workload("reloaded", o.env_from("db"), marker, annotations={AUTO: "true"})
    waved = o.workload("waved", o.env_from("db"), annotations={WAVE: "true"})
    o.template_of(waved)["metadata"]["annotations"] = {"wave.pusher.com/config-hash": "abc"}
    ns.create(o.secret("db", a="1"), o.workload("plain", o.env_from("db")), reloaded, waved)
    before = [o.template_of(ns.get(name)) for name in ("reloaded", "waved")]
    system = ns.within("kube-system")
    system.create(reloaded)

    start("--default-mode=annotated")

    ns.wait_recorded("reloaded")
    ns.wait_recorded("waved")
    assert [o.template_of(ns.get(name)) for name in ("reloaded", "waved")] == before
    ns.set_secret("db", a="2")
    ns.expect(reloaded=1, waved=1, plain=0)
    assert system.record("reloaded") is None
    system.delete("reloaded")


def test_renamed_annotations(start, new_namespace):
    flags = ["auto", "configmap", "secret", "configmap-auto", "secret-auto", "auto-search"]
    start(*(f"--{f}-annotation=my.co/{f}" for f in (*flags, "search-match", "ignore")))
    ns = new_namespace("annotated")
    ns.create(o.secret("db", a="1"), o.config_map("conf", a="1"))
    ns.create(o.secret("marked", {"my.co/search-match": "true"}, a="1"))
    ns.create(o.secret("ignored", {"my.co/ignore": "true"}, a="1"))
    for flag in flags:
        value = {"configmap": "conf", "secret": "db"}.get(flag, "true")
        ns.create(o.workload(flag, *USES, annotations={f"my.co/{flag}": value}))
    ns.create(o.workload("old-name", *USES, annotations={AUTO: "true"}))
    assert [len(ns.watched(name)) for name in (*flags, "old-name")] == [3, 1, 1, 1, 2, 1, 0]


def test_flags_that_narrow_the_scope(start, proxy, new_namespace):
    inside, ignored, unlisted = (new_namespace(labels={"team": "a"}) for _ in range(3))
    unselected = new_namespace(labels={"team": "b"})
    start(
        f"--namespaces={inside.name},{ignored.name},{unselected.name}",
        f"--namespaces-to-ignore={ignored.name}",
        "--namespace-selector=team in (a, c)",
        "--resource-label-selector=reload=yes",
        "--resources-to-ignore=configMaps",
        "--ignored-workload-types=jobs,cronjobs",
        kubeconfig=proxy.kubeconfig(),
    )
    uses = (o.env_from("db"), o.env_from("unlabelled"), o.env_from("conf", "configMap"))
    for ns in (ignored, unlisted, unselected, inside):
        ns.create(o.secret("db", labels={"reload": "yes"}, a="1"), o.secret("unlabelled", a="1"))
        ns.create(o.workload("web", *uses), o.workload("cron", *uses, kind="CronJob"))
        assert ns.watched("web") == ({"Secret/db"} if ns is inside else set())
        assert ns.record("cron", "CronJob") is None
    inside.set_secret("db", a="2")
    inside.wait_rollouts("web", 1)
    paths = " ".join(path for _, path, _, _ in proxy.requests)
    assert not [word for word in ("configmaps", "cronjobs", unlisted.name) if word in paths]


def test_waves_cross_namespace_sources_work_with_the_waiver(start, space, new_namespace):
    start("--allow-cross-namespace")
    other = new_namespace(mode=None)
    extra = {WAVE: "true", "wave.pusher.com/extra-configmaps": f"{other.name}/shared"}
    space.create(o.workload("web", annotations=extra))
    other.create(o.config_map("shared", a="1"))
    space.wait_rollouts("web", 1)
    other.set_config_map("shared", a="2")
    wait_for(lambda: len(space.events("web", "ConfigChanged")) == 2, "both Events")
    space.expect(web=2)


def test_a_namespaces_default_does_not_replace_what_the_workload_asks_for(restamp, new_namespace):
    ns = new_namespace("annotated", o.ours(include_configmaps="common"))
    ns.create(o.secret("db", a="1"), o.workload("web", annotations={SECRETS: "db"}))
    assert ns.watched("web") == {"Secret/db"}
