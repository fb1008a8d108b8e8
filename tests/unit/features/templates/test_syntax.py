"""The template syntax, and `restamp render`."""

import base64
import json
import shlex
import subprocess
import tomllib
from urllib.parse import unquote_to_bytes, urlsplit
from xml.etree import ElementTree

import pytest
import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from restamp.features.templates.filters import to_bytes, to_text
from restamp.features.templates.syntax import TemplateError, render_file
from restamp.features.templates.template import read_template, render
from tests.support import objects as o
from tests.support.command import restamp_main

NASTY = st.sampled_from([*"\"'\\\n\r\t <>&#:$`{}[]\x7f\x85\u2028\ufeff", "$(X)", "]]>", "'''"])
TEXT = st.lists(NASTY | st.characters(codec="utf-8"), max_size=12).map("".join)


def rendered(text, value=None):
    return render_file("f", text, {"X": "other"} | ({} if value is None else {"V": value}))


@given(TEXT)
def test_json_yaml_and_toml_parsers_get_the_value_back(value):
    expected = {"a": value, "b": 1}
    assert json.loads(rendered('{"a": $(V|json), "b": 1}', value)) == expected
    assert tomllib.loads(rendered("a = $(V|toml)\nb = 1", value)) == expected
    for loader in (yaml.SafeLoader, yaml.CSafeLoader):
        assert yaml.load(rendered("a: $(V|yaml)\nb: 1", value), loader) == expected


@given(TEXT)
def test_an_xml_parser_gets_the_value_back(value):
    assume(all(c in "\t\n\r" or (c >= " " and c not in "\ufffe\uffff") for c in value))
    element = ElementTree.fromstring(rendered("<a b='$(V|xml)' c=\"$(V|xml)\">$(V|xml)</a>", value))
    assert (element.text or "", element.attrib) == (value, {"b": value, "c": value})


@given(st.binary(max_size=20) | TEXT.map(str.encode))
def test_url_and_base64_carry_any_bytes(raw):
    url = urlsplit(rendered("db://me:$(V|url)@host/x", to_text(raw)))
    assert (unquote_to_bytes(url.password), url.hostname) == (raw, "host")
    assert base64.b64decode(rendered("$(V|base64)", to_text(raw))) == raw
    assert to_bytes(rendered("$(V)", to_text(raw))) == raw


@settings(max_examples=min(40, settings().max_examples))
@given(TEXT.filter(lambda value: "\0" not in value))
@example("")
def test_a_real_shell_gets_the_value_back(value):
    script = rendered("printf %s $(V|shell)", value)
    assert shlex.split(script) == ["printf", "%s", value]
    assert subprocess.run(["sh", "-c", script], capture_output=True).stdout == value.encode()


@given(st.lists(st.text("ab :#-", max_size=6), max_size=4))
def test_indent_keeps_lines_inside_a_yaml_block(lines):
    value = "\n".join(["first", *lines, "last"])
    for reference in ("$(V|indent)", "$(V|indent:4)"):
        parsed = yaml.safe_load(rendered(f"a:\n  b: |-\n    {reference}\nc: 1", value))
        assert parsed == {"a": {"b": value}, "c": 1}


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("$$(V) $$$(V) $V ${V} $", "$(V) $$(X) $V ${V} $"),
        ("$( V | base64 | json )", '"JChYKQ=="'),
        ("$(V|default:x) $(NO|default:x y) [$(NO|default)]", "$(X) x y []"),
        ('$(NO|default:"a|b)\\n"|json)', '"a|b)\\n"'),
    ],
)
def test_the_syntax(text, result):
    assert rendered(text, "$(X)") == result


@pytest.mark.parametrize(
    ("text", "value", "words"),
    [
        ("a\nb $(NO)", "hunter2", 'f:2: "NO" is not a variable'),
        ("$(NO|json|default:x)", "hunter2", "as its first filter"),
        ("$(V|jsn)", "hunter2", "did you mean json"),
        ("$(V\n)", "hunter2", "f:1: this .* is not closed"),
        ("$(V|json:1)", "hunter2", "takes no argument"),
        ("$(V|indent:wide)", "hunter2", "number of columns"),
        ("$(V|json)", "hunter2\udcff", "not UTF-8 text"),
        ("$(V|xml)", "hunter2\x01", "control character"),
        ("$(V|shell)", "hunter2\0", "NUL"),
        pytest.param("$(V|indent:99)", "hunter2" + "\n" * 10**6, "over 1 MiB", id="indent"),
        pytest.param("$(V)" * 1000, "hunter2" * 1000, "over 1 MiB", id="large"),
    ],
)
def test_an_error_has_file_and_line_and_no_value(text, value, words):
    with pytest.raises(TemplateError, match=words) as caught:
        rendered(text, value)
    assert "hunter2" not in str(caught.value)


def test_variables_behave_as_a_containers():
    first = {"envFrom": [{"configMapRef": {"name": "a"}}, {"configMapRef": {"name": "b"}}]}
    prefixed = {"envFrom": [{"prefix": "P_", "configMapRef": {"name": "a"}}]}
    plain = [{"name": "y", "value": "$(x)/$(y)/$(later)/$$(x)"}, {"name": "later"}]
    plain.append({"name": "ns", "valueFrom": {"fieldRef": {"fieldPath": "metadata.namespace"}}})
    optional = (
        o.env("gone", "k", "configMap", optional=True),
        o.env_from("gone", "configMap", optional=True),
    )
    files = {"f": "$(x) $(P_x) $(y) [$(later)] $(ns) $(GONE_K|default:none)"}
    template = read_template(
        o.config_template("t", files, first, prefixed, {"env": plain}, *optional), "shop"
    )
    data = {"a": {"data": {"x": "1", "y": "2"}}, "b": {"data": {"x": "3"}}}
    inputs = {source: data.get(source.name) for source in template.inputs}
    assert render(template, inputs) == {"f": "3 1 3/2/$(later)/$(x) [] shop none"}


def test_variables_that_double_each_other_are_refused_quickly():
    doubling = [{"name": "v", "value": "x"}] + [{"name": "v", "value": "$(v)$(v)"}] * 100
    with pytest.raises(TemplateError, match="over 1 MiB"):
        render(read_template(o.config_template("t", {"f": ""}, {"env": doubling}), "shop"), {})


def test_render_from_manifests_follows_a_chain(tmp_path):
    objects = [
        o.config_template("outer", {"app.json": '{"url": $(url|json)}'}, o.env_from("inner")),
        o.config_template("inner", {"url": "db://$(DB_PW|url)@h"}, o.env("db", "pw")),
        o.secret("db", pw="a/b"),
    ]
    inner, outer = yaml.safe_load(restamp_main("render", "-f-", objects=objects).stdout)["items"]
    assert (inner["kind"], outer["metadata"]["name"]) == ("Secret", "outer")
    restamp_main("render", "-f-", "--to", tmp_path, objects=objects)
    assert json.loads((tmp_path / "app.json").read_text()) == {"url": "db://a%2Fb@h"}
    assert (
        "Secret/db does not exist"
        in restamp_main("render", "-f-", objects=objects[:2], code=1).stderr
    )
    escaping = o.config_template("t", {"../x": ""})
    restamp_main("render", "-f-", "--to", tmp_path / "out", objects=[escaping], code=1)
    assert not (tmp_path / "x").exists()


@pytest.mark.parametrize(
    ("second", "words"),
    [
        (o.config_template("b", {"f": "2"}), "2 templates give f;"),
        (o.config_template("b", {"g": "2"}, output={"name": "a"}), "give ConfigMap/default/a;"),
        (o.config_template("b", {"port": 8080}), "port: it is not text"),
    ],
)
def test_render_loses_no_file(tmp_path, second, words):
    objects = [o.config_template("a", {"f": "1"}), second]
    assert words in restamp_main("render", "-f-", "--to", tmp_path, objects=objects, code=1).stderr
    assert list(tmp_path.iterdir()) == []


def test_render_in_an_init_container(tmp_path):
    for name, content in {
        "in/node.conf": "$(POD_NAME) $(password|shell)",
        "vars/password": "it's",
    }.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).with_name("..data").mkdir()
        (tmp_path / name).write_text(content)
    arguments = ("render", "-t", tmp_path / "in", "--vars-dir", tmp_path / "vars")
    restamp_main(
        *arguments, "--to", tmp_path / "out", "--mode=0400", variables={"POD_NAME": "db-0"}
    )
    written = tmp_path / "out/node.conf"
    assert (written.read_text(), written.stat().st_mode & 0o777) == ("db-0 'it'\\''s'", 0o400)
    assert 'node.conf:1: "POD_NAME" is not a variable' in restamp_main(*arguments, code=1).stderr


def test_any_white_space_may_surround_an_indent():
    # `strip` takes this separator for white space, and `int` does not.
    assert rendered("$(V|indent:2\x1c)", "a\nb") == "a\n  b"
