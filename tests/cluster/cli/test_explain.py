"""`restamp explain`, for someone with the edit role in one namespace."""

import json

from tests.cluster.cli.workloads import uses
from tests.support import objects as o
from tests.support.command import items


def test_explain_says_which_rule_decided_and_who_uses_a_source(ns, cli):
    sidecar = {"containers": [{"name": "config-reloader", "image": "r:1"}]}
    fragments = (o.env("db", "a"), o.volume("conf", "configMap"), o.volume("tls"), sidecar)
    settings = o.ours(exclude_configmaps="conf", wach="all")
    ns.create(o.secret("db", a="1"), o.secret("tls", o.ours(ignore="true")), o.config_map("conf"))
    ns.create(o.workload("web", *fragments, annotations=settings, strategy={"type": "Recreate"}))
    ns.create(uses("off", annotations=o.ours(enabled="false")), o.workload("other"))
    ns.set_secret("db", a="2")
    ns.wait_rollouts("web", 1)

    (web,) = items(cli("explain", "deploy/web", "-ojson"))
    assert [(s["name"], s["watched"], s["keys"], s["why"]) for s in web["sources"]] == [
        ("conf", False, None, "excluded by restamp.dev/exclude-configmaps"),
        ("db", True, ["a"], "selected by the namespace"),
        ("tls", False, None, "it has restamp.dev/ignore"),
    ]
    text = cli("explain", "deploy/web").stdout
    for words in ("for Secret/db", "env[a]", "reload sidecar", "Recreate", "restamp.dev/watch?"):
        assert words in text
    consumers = items(cli("explain", "secret/db", "-ojson"))
    assert [(consumer["name"], consumer["watched"]) for consumer in consumers] == [
        ("off", False),
        ("web", True),
    ]


def test_the_reply_to_a_probe_is_never_stored(ns):
    ns.create(o.secret("db", a="1"), uses("web"))
    assert "health" not in json.dumps(
        ns.patch("web", {}, fieldManager="restamp-probe")["metadata"]["annotations"]
    )
