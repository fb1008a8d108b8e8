"""`explain -f`, on manifests as people save them."""

import json

import pytest
import yaml

from restamp.cli.manifests.loading import load_manifests
from restamp.errors import UserError
from tests.support import objects as o
from tests.support.command import items, restamp_cli, restamp_main

OBJECTS = [o.secret("db", a="grüße"), o.workload("web", o.env("db", "a"))]
YAML = yaml.safe_dump_all(OBJECTS, allow_unicode=True)
HELM = f"---\n# Source: a.yaml\n---\n# Source: b.yaml\n{YAML}\n---\n"
BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(40))
SECRET = "apiVersion: v1\nkind: Secret\nmetadata: {name: db}\n"


def load(tmp_path, content):
    (tmp_path / "app.yaml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_manifests([str(tmp_path / "app.yaml")], "shop")


@pytest.mark.parametrize(
    "content",
    [
        YAML,
        HELM,
        YAML.replace("\n", "\r\n"),
        YAML.encode("utf-8-sig"),
        YAML.replace("---\n", "---\n\ufeff"),
        YAML.replace("\n", "\r\n").encode("utf-16"),
        YAML.encode("utf-16-be"),
        json.dumps({"apiVersion": "v1", "kind": "List", "items": OBJECTS}, indent="\t"),
        "\n".join(map(json.dumps, OBJECTS)),
        "\n---\n".join(map(json.dumps, OBJECTS)),
        json.dumps(OBJECTS),
        f"Pulled: example/chart:1\n---\n{YAML}",
    ],
    ids=range(12),
)
def test_every_way_of_saving_gives_the_same_objects(tmp_path, content):
    secret, web = load(tmp_path, content).objects
    assert (secret.obj["data"], secret.namespace) == ({"a": "Z3LDvMOfZQ=="}, "shop")
    assert web.obj == OBJECTS[1]


def test_anchors_typed_lists_and_what_yaml_would_take_for_dates(tmp_path):
    content = """
apiVersion: v1
kind: ConfigMapList
items:
- {metadata: {name: a}, data: &shared {day: 2030-01-01, 404: gone, sign: =, at: 12:30}}
- {metadata: {name: b}, data: {<<: *shared, empty: }}
"""
    _, second = load(tmp_path, content).objects
    assert second.obj["data"] == {
        "day": "2030-01-01",
        "404": "gone",
        "sign": "=",
        "at": "12:30",
        "empty": None,
    }


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (SECRET + "stringData:\n  a: hunter2: x\n", "app.yaml:5: mapping values are not allowed"),
        (SECRET + "stringData:\n  a: *hunter2\n", "app.yaml:5: found undefined alias"),
        (SECRET + "stringData:\n  a: !!int hunter2\n", "does not fit its YAML tag"),
        (SECRET + "data: {a: hunter2!}\n", "app.yaml:1: Secret/db: data.a is not base64"),
        (SECRET + "stringData: {pin: 1234}\n", "stringData.pin is not text; put it in quotes"),
        (SECRET + "stringData: {pin:hunter2}\n", "stringData has a key with more than letters"),
        (SECRET + "{{- if x }}\na: b\n", "render it first"),
        (SECRET.encode() + b"# gr\xfc\xdfe hunter2\n", "app.yaml:4: it is not utf-8 text"),
        (SECRET + "a: \x07hunter2\n", "app.yaml:4: control characters"),
        pytest.param(BOMB, "it expands too far", id="bomb"),
        ("a: &a [*a]", "it expands too far"),
        pytest.param("[" * 100_000, "app.yaml:1: .*nest", id="deep"),
        pytest.param('{"a":' * 100_000, "nested too deeply", id="deep-json"),
        pytest.param("#" * (33 << 20), "it is over 32 MiB", id="large"),
        (SECRET + "data:\n\ta: b\n", "indent with spaces"),
        ("just: values", "lacks kind or apiVersion"),
        ("", "is empty"),
    ],
)
def test_what_cannot_be_read_gets_its_place_and_cause_and_no_value(tmp_path, content, words):
    with pytest.raises(UserError, match=words) as caught:
        load(tmp_path, content)
    assert "hunter2" not in str(caught.value)


def test_explain_needs_no_cluster():
    namespace = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "default"}}
    namespace["metadata"] |= {
        "labels": o.ours(enabled="true"),
        "annotations": o.ours(watch="static"),
    }
    web = o.workload("web", o.env("db", "a"), o.volume("conf", "configMap"))
    (found,) = items(restamp_cli("explain", "-f-", "-ojson", objects=[namespace, web]))
    assert [(s["name"], s["watched"]) for s in found["sources"]] == [("conf", False), ("db", True)]


@pytest.mark.parametrize(
    ("obj", "words"),
    [
        (o.workload("web", annotations=o.ours(hodl="true")), "did you mean restamp.dev/hold?"),
        (o.workload("web", annotations=o.ours(enabled=True)), "put it in quotes"),
        (o.workload("web") | {"kind": "Deploymnet"}, "did you mean Deployment?"),
        (o.secret("web", o.ours(max_concurrent="two")), "not a whole number"),
    ],
)
def test_a_bad_annotation_fails_the_command(obj, words):
    error = restamp_main("explain", "-f-", objects=[obj], code=1).stderr
    assert f"error: stdin:1: {obj['kind']}/web: " in error
    assert words in error


def test_the_servers_variables_give_it_extra_kinds():
    variables = {"RESTAMP_EXTRA_KINDS": "example.com/v1/widgets:spec.workers.pod"}
    widget = o.workload("web", o.env_from("db"), kind="Widget")
    assert (
        "Secret/db" in restamp_main("explain", "-f-", objects=[widget], variables=variables).stdout
    )


def in_namespace(name, obj):
    return obj | {"metadata": obj["metadata"] | {"namespace": name}}


@pytest.mark.parametrize(
    ("labels", "mode", "managed", "assumed"),
    [
        (None, None, ["plain", "asks"], "=true for namespace shop (not in the files); --default"),
        (None, "annotated", ["asks"], "=annotated for namespace shop (not in the files)"),
        (None, "False", [], "=false for namespace shop (not in the files)"),
        ({}, None, [], "=false for namespace shop (no label in the files); --default-mode"),
        ({}, "true", ["plain", "asks"], "=true for namespace shop (no label in the files)"),
        (o.ours(enabled="annotated"), "true", ["asks"], None),
    ],
)
def test_explain_says_what_it_assumed_of_a_namespace(labels, mode, managed, assumed):
    objects = [o.workload("plain"), o.workload("asks", annotations=o.ours(enabled="true"))]
    if labels is not None:
        metadata = {"name": "shop", "labels": labels}
        objects.append({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})
    flags = [f"--default-mode={mode}"] if mode else []
    done = restamp_main("explain", "-f-", "-nshop", "-ojson", *flags, objects=objects)
    assert [item["name"] for item in items(done) if item["managed"]] == managed
    said = json.loads(done.stdout)["assumed"]
    assert [assumed in line for line in said] == [True] * bool(assumed)
    assert done.stderr == "".join(f"assumed: {line}\n" for line in said)


def test_a_default_mode_must_be_one_and_needs_files():
    assert "annotated" in restamp_main("explain", "-f-", "--default-mode=yes", code=2).stderr
    assert "with -f" in restamp_main("explain", "deploy", "--default-mode=true", code=2).stderr


@pytest.mark.parametrize(
    ("flags", "consumers"),
    [
        ([], ["a a", "b a", "b b"]),
        (["-na", "-A"], ["a a", "b a", "b b"]),
        (["-na"], ["a a", "b a"]),
    ],
)
def test_the_consumers_of_a_source_in_files_of_several_namespaces(flags, consumers):
    shared = o.secret("db", o.ours(allow_namespaces="b"))
    objects = [
        in_namespace("a", shared),
        in_namespace("a", o.workload("web", o.env_from("db"))),
        in_namespace(
            "b", o.workload("web", o.env_from("db"), annotations=o.ours(extra_secrets="a/db"))
        ),
    ]
    found = items(restamp_main("explain", "secret/db", "-f-", "-ojson", *flags, objects=objects))
    assert [
        f"{consumer['namespace']} {consumer['sourceNamespace']}" for consumer in found
    ] == consumers
