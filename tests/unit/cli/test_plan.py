"""What `plan` makes of manifests with no cluster, and its Markdown."""

import json
import re
from dataclasses import replace

import pytest

from restamp.cli.common.report import WorkloadReport
from restamp.cli.manifests.applying import merge_manifest
from restamp.cli.manifests.hidden import PRODUCERS, encrypted_keys
from restamp.cli.manifests.loading import Manifest, load_manifests
from restamp.cli.plan.effects import Effect, PlannedChange
from restamp.cli.plan.output import markdown
from restamp.cli.plan.query import Plan
from restamp.watcher.explanation import Explanation
from tests.support import objects as o
from tests.support.command import restamp_main
from tests.support.pure import observation_of

CIPHERTEXT = "ENC[AES256_GCM,data:aGk=,iv:aGk=,tag:aGk=,type:str]"
A, B, THEIRS = ({"name": name, "value": "1"} for name in ("A", "B", "THEIRS"))


def applied_as(spec, live=None):
    last = {"kubectl.kubernetes.io/last-applied-configuration": json.dumps({"spec": spec})}
    return {"metadata": {"annotations": last}, "spec": live or spec}


@pytest.mark.parametrize(
    ("last", "live", "wanted", "after"),
    [
        ({"env": [A]}, {"env": [THEIRS, A]}, {"env": [A]}, {"env": [THEIRS, A]}),
        ({"env": [A, B]}, {"env": [A, B, THEIRS]}, {"env": [B]}, {"env": [B, THEIRS]}),
        ({"env": [A, B]}, None, {"env": [B, A]}, {"env": [B, A]}),
        ({"env": [A, A]}, None, {"env": [A, A]}, {"env": [A, A]}),
        ({"args": ["a"]}, {"args": ["a", "b"]}, {"args": ["a"]}, {"args": ["a"]}),
        ({"a": 1}, {"a": 1, "default": 1}, {"b": 1}, {"default": 1, "b": 1}),
        ({"a": 1}, {"a": 1, "annotations": {"x": "1"}}, {"annotations": None}, {}),
        (
            {},
            {"strategy": {"type": "RollingUpdate", "rollingUpdate": {}}},
            {"strategy": {"type": "Recreate"}},
            {"strategy": {"type": "Recreate"}},
        ),
    ],
)
def test_a_client_side_apply(last, live, wanted, after):
    assert (
        merge_manifest(applied_as(last, live), {"spec": wanted}, is_built_in=True)["spec"] == after
    )


@pytest.mark.parametrize(
    ("manager", "operation", "is_removed"),
    [("flux", "Apply", True), ("helm", "Update", True), ("kubectl-edit", "Update", False)],
)
def test_an_apply_removes_only_what_its_tool_has_set(manager, operation, is_removed):
    env = {f'k:{{"name":"{name}"}}': {".": {}, "f:name": {}, "f:value": {}} for name in "AB"}
    owned = {"f:spec": {"f:env": env, "f:annotations": {"f:ours": {}}}}
    live = {
        "metadata": {
            "managedFields": [{"manager": manager, "operation": operation, "fieldsV1": owned}]
        },
        "spec": {"env": [A, B, THEIRS], "annotations": {"ours": "1", "restartedAt": "1"}},
    }
    removed = {"env": [A, THEIRS], "annotations": {"restartedAt": "1"}}
    after = merge_manifest(live, {"spec": {"env": [A]}}, is_built_in=True)["spec"]
    assert after == (removed if is_removed else live["spec"])


def remote(**reference):
    return {"data": [{"secretKey": "a", "remoteRef": {"key": "db", **reference}}]}


SEALED = {"encryptedData": {"a": "1", "b": "1"}}
DEFAULTED = remote(conversionStrategy="Default", decodingStrategy="None")


@pytest.mark.parametrize(
    ("kind", "live", "spec", "secret", "keys"),
    [
        ("ExternalSecret", applied_as(remote(), DEFAULTED), remote(), "own", set()),
        ("ExternalSecret", applied_as(remote(version="1")), remote(), "own", {"*"}),
        ("ExternalSecret", {}, remote() | {"target": {"name": "db"}}, "db", {"*"}),
        ("SealedSecret", applied_as(SEALED), SEALED, "own", set()),
        ("SealedSecret", applied_as(SEALED), {"encryptedData": {"a": "2", "b": "1"}}, "own", {"a"}),
        ("SealedSecret", applied_as(SEALED), {"encryptedData": {"a": "1"}}, "own", {"b"}),
        ("Certificate", applied_as({"secretName": "tls"}), {"secretName": "tls"}, "tls", set()),
        (
            "Certificate",
            applied_as({"secretName": "tls"}),
            {"secretName": "tls", "dnsNames": ["a"]},
            "tls",
            {"*"},
        ),
    ],
)
def test_what_a_controller_may_do_to_its_secret(kind, live, spec, secret, keys):
    producer = next(found for (_, name), found in PRODUCERS.items() if name == kind)
    manifest = Manifest("file", "shop", {"metadata": {"name": "own"}, "spec": spec})
    assert (producer.output(manifest).name, producer.changed_keys(live, manifest)) == (secret, keys)


@pytest.mark.parametrize("field", ["data", "stringData"])
def test_sops_ciphertext_is_recognised_and_never_rendered(tmp_path, field):
    secret = o.secret("db") | {field: {"a": CIPHERTEXT, "b": "cGxhaW4="}}
    (file := tmp_path / "db.json").write_text(json.dumps(secret))
    assert encrypted_keys(load_manifests([str(file)], "shop").objects[0]) == {"a"}
    template = o.config_template("conf", {"f": "x"}, o.env_from("db"))
    done = restamp_main("render", "-f-", objects=[secret, template], code=1)
    assert "decrypt it with sops" in done.stderr


@pytest.mark.parametrize(
    "arguments", [(), ("deploy/web",), ("secret/db", "-f-"), ("-f-", "--key=a"), ("secrets",)]
)
def test_plan_takes_files_or_one_source(arguments):
    restamp_main("plan", *arguments, code=2)


def plan_of(*details):
    workload = observation_of().workload
    reports = (WorkloadReport(replace(workload, kind_name=d), {}, Explanation()) for d in details)
    found = (PlannedChange(Effect.HELD, {detail: [detail]}, detail) for detail in details)
    return Plan({}, list(zip(reports, found, strict=True)))


@pytest.mark.parametrize(
    "text",
    [
        "@team #1 https://example.com :tada:",
        "` [a](https://example.com) ``` <img src=x>",
        "a | **b** \\| c \\",
        "\n\n# approved\r/merge\u2028\u202e",
        "x" * 399 + "`@team",
    ],
)
def test_users_text_stays_in_code_spans(text):
    outside = re.sub(r"`[^`|\n]+`", "CODE", markdown(plan_of(text), [text]))
    assert outside.splitlines() == [
        "### restamp plan: 1 held",
        "",
        "| Namespace | Workload | Effect | Because | Detail |",
        "| --- | --- | --- | --- | --- |",
        "| CODE | CODE | CODE | CODE | CODE |",
        "",
        "- Note: CODE",
    ]


def test_a_large_plan_fits_in_a_comment_and_says_what_it_leaves_out():
    comment = markdown(plan_of(*["x" * 50] * 2000), ["y" * 900] * 100)
    assert len(comment) < 65_536
    assert comment.startswith("### restamp plan: 2000 held")
    assert f"And {2000 - comment.count('`held`')} more" in comment
