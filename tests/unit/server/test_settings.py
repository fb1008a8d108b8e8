"""The server's flags and variables."""

import json

import pytest

from restamp.errors import UserError
from restamp.server.settings import FLAG_GROUPS, Settings, load_settings, published


def test_a_flag_beats_a_variable_and_a_service_link_is_no_port(monkeypatch):
    monkeypatch.setenv("RESTAMP_SETTLE", "5s")
    monkeypatch.setenv("RESTAMP_RATE", "7")
    monkeypatch.setenv("RESTAMP_PORT", "tcp://10.96.0.7:443")
    settings = load_settings({"settle": "1s"})
    assert (settings.settle, settings.rate, settings.port) == ("1s", 7, 8443)


def test_the_installations_defaults_lie_beneath_a_namespaces_and_a_sources_own():
    flags = {"workload_default": "bake=5m,restamp.dev/order=1", "source_default": "stages=1, 10%"}
    install = load_settings(flags).install()
    namespace = {"metadata": {"name": "shop", "annotations": {"restamp.dev/bake": "1m"}}}
    defaults = install.read_namespace(namespace).defaults
    assert (defaults.bake, defaults.order) == (60, 1)
    own = {"metadata": {"annotations": {"restamp.dev/stages": "100%"}}}
    assert [install.read_source(obj).stages.sizes(20) for obj in ({}, own)] == [[1, 2, 20], [20]]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"workload_default": "bake"}, "--workload-default: 'bake' is not name=value"),
        ({"workload_default": "bkae=5m"}, "did you mean restamp.dev/bake"),
        ({"workload_default": "stages=1"}, "it belongs on a source"),
        ({"workload_default": "freeze=true"}, "it belongs on a namespace"),
        (
            {"source_default": "stages=2,1"},
            "--source-default: restamp.dev/stages: .* does not rise",
        ),
    ],
)
def test_a_wrong_default_is_refused_at_start(flags, words):
    with pytest.raises(UserError, match=words):
        load_settings(flags)


SHARED = "allow-namespaces=restamp-system"


@pytest.mark.parametrize(
    ("flags", "told"),
    [
        ({}, {}),
        ({"namespaces": "acme", "observe": True}, {"observe": True}),
        ({"namespaces_to_ignore": "acme"}, {}),
        ({"namespace_selector": "kubernetes.io/metadata.name=acme"}, {}),
        (
            {"source_default": "allow-namespaces=acme,bake=5m"},
            {"source_default": ["bake=5m", SHARED]},
        ),
        (
            {"source_default": "restamp.dev/allow-namespaces=shop, acme"},
            {"source_default": [SHARED]},
        ),
        ({"workload_default": "bake=5m,extra-secrets=acme/ca"}, {"workload_default": ["bake=5m"]}),
        ({"workload_default": "restamp.dev/extra-configmaps=app, acme/*"}, {}),
        ({"workload_default": "exclude-secrets =acme/ca[a]"}, {}),
        # A slash alone names none.
        *(
            ({"workload_default": pair}, {"workload_default": [pair]})
            for pair in ("restamp.dev/extra-secrets=ca", "window=0 2 * * * for 1h Europe/Berlin")
        ),
    ],
)
def test_what_is_published_names_no_other_namespace(flags, told):
    assert json.loads(published(load_settings(flags))) == told


def test_the_commands_get_the_installation_from_what_is_published():
    flags = {"hold": True, "default_mode": "true", "auto_annotation": "example.com/auto"}
    settings = load_settings(flags | {"source_default": "stages=1, 10%"})
    assert load_settings(json.loads(published(settings))).install() == settings.install()


def test_each_flag_is_in_one_group_of_the_help():
    grouped = [name for names in FLAG_GROUPS.values() for name in names]
    assert sorted(grouped) == sorted(Settings.model_fields)
