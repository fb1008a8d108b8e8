"""The template syntax and its filters."""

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


def test_any_white_space_may_surround_an_indent():
    # `strip` takes this separator for white space, and `int` does not.
    assert rendered("$(V|indent:2\x1c)", "a\nb") == "a\n  b"
