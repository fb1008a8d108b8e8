"""A ConfigTemplate's variables."""

import pytest

from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import read_template, render
from tests.support import objects as o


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
