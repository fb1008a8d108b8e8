"""What a ConfigTemplate may hold, and how its author's text appears in a message."""

import pytest

from restamp.features.templates.graph import MOST_FEEDERS, TemplateGraph
from restamp.features.templates.syntax import TemplateError, render_file
from restamp.features.templates.template import (
    FOREIGN,
    RENDERED_BY,
    read_template,
    refuse_foreign,
    render,
)
from restamp.model.source import SourceId
from restamp.model.text import one_line
from tests.support import objects as o
from tests.support.command import restamp_main

FORGED = "a\n\x1b[2Jb"
QUOTED = r'"a\n\u001b[2Jb"'
WIDE = {"data": {f"k{number}": "" for number in range(10_001)}}


def template(name, files, *fragments, status=None, **spec):
    obj = o.config_template(name, files, *fragments, **spec) | {"status": status or {}}
    obj["metadata"]["uid"] = f"uid-{name}"
    return read_template(obj, "shop")


def rendered(files, *fragments):
    made = template("t", files, *fragments)
    return render(made, {s: WIDE if "wide" in s.name else {"data": {}} for s in made.inputs})


def prefixed(*prefixes):
    return {"envFrom": [{"prefix": p, "configMapRef": {"name": "wide"}} for p in prefixes]}


def chain(length):
    return [
        template(f"t{n}", {"f": ""}, o.env_from(f"t{n - 1}", "configMap")) for n in range(length)
    ]


@pytest.mark.parametrize(
    ("files", "fragments", "words"),
    [
        ({"a": "$$" * 5000, "b": "$(X)" * 5001}, [], "over 10,000 times"),
        ({"a": ""}, [{"env": [{"name": "v", "value": "$(" * 10_001}]}], "over 10,000 times"),
        ({"a": ""}, [prefixed("A", "B")], "over 20,000 keys"),
        ({"a": ""}, [o.env(n, "k0", "configMap") for n in ("wide", "wider")], "over 20,000 keys"),
        ({f"f{n}": "" for n in range(101)}, [], "files has over 100 entries"),
        ({"a": ""}, [{"env": [{"name": "v"}] * 201}], "vars has over 200 entries"),
        ({"a": ""}, [prefixed(*"A" * 21)], "varsFrom has over 20 entries"),
        ({"a": "$(X|default" + "|url" * 8 + ")"}, [], "8 filters at most"),
    ],
    ids=range(8),
)
def test_past_a_limit_the_message_names_it(files, fragments, words):
    with pytest.raises(TemplateError, match=words):
        rendered(files, *fragments)


def test_at_the_limits_it_renders():
    assert rendered({"a": "$$" * 10_000}, prefixed("A")) == {"a": "$" * 10_000}


def test_a_chain_is_refused_where_it_passes_the_limit():
    *_, last_allowed, too_deep = templates = chain(MOST_FEEDERS + 2)
    graph = TemplateGraph(templates)
    graph.check_dependencies(last_allowed)
    with pytest.raises(TemplateError, match="over 250 templates feed it"):
        graph.check_dependencies(too_deep)


def test_an_output_stays_its_writers_until_a_rename_is_rendered():
    wrote = {"output": {"kind": "ConfigMap", "name": "old"}}
    renamed = template("a", {"f": ""}, status=wrote, output={"name": "new"})
    graph = TemplateGraph([template("old", {"f": ""}), renamed])
    old = SourceId("ConfigMap", "shop", "old")
    assert graph.maker(old) is renamed
    graph.remove(renamed.id)
    assert graph.maker(old).id.name == "old"


@pytest.mark.parametrize(
    ("text", "value", "result"),
    [
        ("  a\n    $$ $(V|indent)", "1\n2", "  a\n    $ 1\n    2"),
        ("  $(V|indent)\n$(V|indent)", "1\n2", "  1\n  2\n1\n2"),
        ("$(V|indent:1)", "1\r\n2\r \n3\x854", "1\r\n 2\r  \n 3\x85 4"),
    ],
)
def test_indent_follows_the_line_and_each_kind_of_break(text, value, result):
    assert render_file("f", text, {"V": value}) == result


@pytest.mark.parametrize(
    ("files", "fragment"),
    [
        ({FORGED: "x"}, {}),
        ({"a": ""}, {"env": [o.env("db", FORGED)["env"][0] | {"name": "v"}]}),
        ({"a": ""}, {"env": [{"name": FORGED, "value": 1}]}),
        ({"a": ""}, {"env": [{"name": FORGED, "valueFrom": {"other": {}}}]}),
        ({"a": ""}, o.env_from(FORGED)),
    ],
)
def test_a_name_that_is_not_ordinary_is_quoted(files, fragment):
    with pytest.raises(TemplateError) as caught:
        rendered(files, fragment)
    assert QUOTED in str(caught.value)


def test_the_command_lines_errors_are_one_line():
    failing = o.config_template(FORGED, {"f": "$(X)"})
    error = restamp_main("render", "-f-", objects=[failing], code=1).stderr
    assert error.startswith(r"restamp: ConfigTemplate/a\n\x1b[2Jb: f:1: ")
    assert one_line("grüße \u202e\u2028\udcff") == r"grüße \u202e\u2028\udcff"


OWN_NAME = {"annotations": {RENDERED_BY: "db"}}
EARLIER_SELF = {"kind": "ConfigTemplate", "name": "db", "uid": "earlier"}


@pytest.mark.parametrize(
    ("metadata", "outcome"),
    [
        (OWN_NAME, "owned"),
        (OWN_NAME | {"ownerReferences": [EARLIER_SELF]}, "owned"),
        (OWN_NAME | {"ownerReferences": [{"kind": "ExternalSecret", "name": "db"}]}, "foreign"),
        ({"annotations": {RENDERED_BY: "other"}}, "orphan"),
        ({"managedFields": [{"manager": "restamp"}]}, "orphan"),
        ({"managedFields": [{"manager": "helm"}]}, "foreign"),
    ],
)
def test_whose_an_existing_output_is(metadata, outcome):
    try:
        refuse_foreign(template("db", {"f": ""}), {"metadata": {"uid": "1"} | metadata})
        found = "owned"
    except TemplateError as error:
        found = "foreign" if FOREIGN in str(error) else "orphan"
    assert found == outcome
