"""Manifests mean what they mean to kubectl, and a repository holds other files too."""

import json

import pytest

from restamp.cli.manifests.documents import read_documents, write_yaml
from restamp.cli.manifests.loading import load_manifests
from restamp.errors import UserError
from tests.support import objects as o
from tests.support.command import items, restamp_main
from tests.support.yaml_cases import HEAD, READ

WEB = json.dumps(o.workload("web", o.env_from("db")))
CONFIG_MAP = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())


@pytest.mark.parametrize(("text", "value"), READ)
def test_a_value_is_read_as_kubectl_reads_it(text, value):
    ((_, found),) = read_documents("f", (HEAD + text).encode())
    assert found["x"] == value


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (CONFIG_MAP + "data: {a: y}", "data.a is not text"),
        (CONFIG_MAP + "data: {a: 1e3}", "data.a is not text"),
        (CONFIG_MAP + "data: {a: .inf}", "data.a is not text"),
        (CONFIG_MAP + "data: {a: !!binary hi!}", "a.yaml:4: a value does not fit"),
        ('{"apiVersion": "v1",\n// a\n\n"kind": "List"}', "a.yaml:2: .*JSON has no comments"),
        (CONFIG_MAP + "data: {~: a}", "a.yaml:4: a key is not text"),
        (CONFIG_MAP + "data: {<<: 1}", "<< takes a mapping"),
        (CONFIG_MAP + "data: {a: b}\nbinaryData: {a: aGk=}", "data.a is also in binaryData"),
        (CONFIG_MAP.replace("a}", "a, namespace: no}"), "metadata.namespace is not text"),
        (f"{CONFIG_MAP}x: &a 1\n---\n{CONFIG_MAP}x: *a", "a.yaml:9: found undefined alias"),
        pytest.param(f"{HEAD}[&a {'x' * 2**16}{', *a' * 1000}]", "expands too far", id="long"),
        (f"apiVersion: v1\nkind: Lsit\nitems: [{WEB}]", "did you mean List"),
        (f"apiVersion: v1\nkind: list\nitems: [{WEB}]", "did you mean List"),
        (f"apiVersion: v1\nkind: List\nitem: [{WEB}]", "a list named items"),
        (f"apiVersion: v1\nkind: List\nitems: {WEB}", "a list named items"),
    ],
)
def test_what_kubectl_refuses_is_refused_in_a_folder_too(tmp_path, content, words):
    write(tmp_path, {"a.yaml": content, "web.json": WEB})
    with pytest.raises(UserError, match=words):
        load_manifests([str(tmp_path)], "shop")


FOREIGN = {
    "ci.yml": "script: !reference [.setup, script]",
    "stack.yaml": "name: {{ name }}: x",
    "tsconfig.json": '{\n// a comment: here\n"a": 1}',
    "latin.yaml": b"name: gr\xfc\xdfe",
    "chart/Chart.yaml": "apiVersion: v2\nname: chart",
    "chart/templates/a.yaml": "{{- if .Values.a }}\n" + CONFIG_MAP,
}


def test_files_that_are_not_manifests_are_skipped_with_a_note(tmp_path):
    allowed = {"apiVersion": "a.example/v1", "kind": "AllowList", "metadata": {"name": "a"}}
    write(tmp_path, FOREIGN | {"web.json": WEB, "other.json": json.dumps(allowed | {"spec": {}})})
    done = restamp_main("explain", "-R", "-f", tmp_path, "-ojson")
    assert [item["name"] for item in items(done)] == ["web"]
    *noted, _assumed = [line.split(":")[1].strip() for line in done.stderr.splitlines()]
    assert noted == sorted(str(tmp_path / name) for name in FOREIGN)
    restamp_main("explain", "-f", tmp_path / "web.json", "-f", tmp_path / "stack.yaml", code=1)


@pytest.mark.parametrize(
    "data",
    [
        {},
        {"items": []},
        {"items": ["y"], "on": ["a\n\n", "---", "...", None], "last": 1},
        {"items": [{"users": [{"name": "1e3"}, {}]}, [], [[1], 2]], "stage": {"of": [1, 2]}},
    ],
)
def test_yaml_that_is_written_item_by_item_is_one_document(data):
    ((_, found),) = read_documents("f", write_yaml(data).encode())
    assert found == data


def test_what_render_prints_is_read_back_as_text():
    files = {"y": "n", "a": "1e3", "b": "0o17", "c": "", "d": "line\n\n"}
    printed = restamp_main("render", "-f-", objects=[o.config_template("t", files)]).stdout
    assert read_documents("f", printed.encode())[0].value["data"] == files


def test_render_passes_over_no_input_in_silence():
    template = o.config_template("t", {"f": "$(a|default)"}, o.env_from("db", optional=True))
    misspelt = o.secret("db", a="1") | {"kind": "Secert"}
    error = restamp_main("render", "-f-", objects=[template, misspelt], code=1).stderr
    assert "did you mean Secret?" in error
    done = restamp_main("render", "-f-", objects=[template, o.secret("DB", a="1")])
    assert 'Kubernetes refuses the name "DB"' in done.stderr


@pytest.mark.parametrize(
    ("key", "value", "is_wrong"),
    [
        ("reloader.stakater.com/auto", "yes", True),
        ("secret.reloader.stakater.com/auto", "true ", True),
        ("reloader.stakater.com/auto", "True", False),
        ("reloader.stakater.com/auto", "0", False),
        ("reloader.stakater.com/search", "True", True),
        ("reloader.stakater.com/match", "yes", True),
        ("reloader.stakater.com/ignore", "1", True),
        ("reloader.stakater.com/ignore", "false", False),
    ],
)
def test_a_switch_of_reloaders_that_only_looks_true_is_a_mistake(key, value, is_wrong):
    is_mark = key.endswith(("match", "ignore"))
    obj = (o.secret if is_mark else o.workload)("a", annotations={key: value})
    done = restamp_main("explain", "-f-", objects=[obj], code=int(is_wrong))
    assert (f'{key}: "{value}" counts as "false"' in done.stdout + done.stderr) == is_wrong
