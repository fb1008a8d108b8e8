"""`restamp migrate reloader`. tests/cluster/cli/test_migrate.py gives its output to Helm."""

import json

import pytest
import yaml

from restamp.cli.migrate.reloader import UNMATCHED, known_keys, migrate
from restamp.errors import UserError
from tests.support.command import restamp_cli, restamp_main
from tests.support.reloader_values import (
    EVERYWHERE,
    HELM_RELEASE,
    SECRET,
    UMBRELLA,
    assert_fits_the_chart,
)

PLAIN = {"defaultMode": "annotated"}


def convert(*texts, **options):
    return migrate([("values.yaml", text.encode()) for text in texts], **options)


def nested(path, value):
    for step in reversed(path):
        value = {step: value}
    return json.dumps({"fullnameOverride": ""} | value)


def from_secret(name, secret="restamp-env", key=None):
    return {"name": name, "valueFrom": {"secretKeyRef": {"name": secret, "key": key or name}}}


def test_the_command_prints_values_and_notes_apart_and_no_secret():
    done = restamp_cli("migrate", "reloader", "-f-", stdin=EVERYWHERE.encode())
    assert SECRET not in done.stdout + done.stderr
    assert yaml.safe_load(done.stdout) == {
        "defaultMode": "true",
        "observe": True,
        "annotationNames": {
            "configmapAuto": "shop.example/configmaps",
            "autoSearch": "shop.example/search",
            "pauseDeployment": "shop.example/pause",
        },
        "namespacesToIgnore": ["lab", "kube-system", "2024"],
        "namespaceSelector": {
            "matchExpressions": [
                {"key": "team", "operator": "In", "values": ["shop"]},
                {"key": "tier", "operator": "NotIn", "values": ["a", "b"]},
                {"key": "frozen", "operator": "DoesNotExist"},
                {"key": "paid", "operator": "Exists"},
            ]
        },
        "resourcesToIgnore": ["configmaps"],
        "ignoredWorkloadTypes": ["jobs", "cronjobs"],
        "enableCSIIntegration": True,
        "resourceLabelSelector": "reload:yes,owner!=helm",
        "logLevel": "debug",
        "logFormat": "text",
        "image": {"pullPolicy": "Always"},
        "imagePullSecrets": [{"name": "mirror"}, {"name": "backup"}],
        "replicas": 3,
        "nodeSelector": {"pool": "system", "spot": "false"},
        "tolerations": [{"key": "system", "operator": "Exists"}],
        "priorityClassName": "platform",
        "affinity": {"podAntiAffinity": {"preferredDuringSchedulingIgnoredDuringExecution": []}},
        "topologySpreadConstraints": [
            {"topologyKey": "zone", "maxSkew": 1, "whenUnsatisfiable": "ScheduleAnyway"}
        ],
        "podSecurityContext": {"fsGroup": 2000},
        "containerSecurityContext": {"runAsGroup": 3000},
        "extraVolumes": [{"name": "ca", "configMap": {"name": "ca"}}],
        "extraVolumeMounts": [{"name": "ca", "mountPath": "/ca"}],
        "serviceAccount": {"annotations": {"shop.example/role": "reader"}},
        "networkPolicy": {"metricsFrom": [{"podSelector": {}}]},
        "podAnnotations": {"prometheus.io/port": "9090"},
        "extraLabels": {"team": "platform"},
        "serviceMonitor": {"enabled": True, "interval": "1m", "labels": {"release": "metrics"}},
        "extraEnv": [
            {"name": "ALERT_ON_RELOAD", "value": "true"},
            from_secret("HTTPS_PROXY"),
            from_secret("ALERT_WEBHOOK_URL"),
            from_secret("ALERT_SINK", "chat", "sink"),
            {
                "name": "ALERT_ADDITIONAL_INFO",
                "valueFrom": {"fieldRef": {"fieldPath": "spec.nodeName"}},
            },
        ],
    }
    for words in (
        "a controller owns",
        "restamp's --webhook-url",
        "reloader.reloadOnCreate: no equal",
        "left out TOKEN",
        "left out provider",
        "left out chart",
        "the keys HTTPS_PROXY, ALERT_WEBHOOK_URL",
    ):
        assert words in done.stderr
    assert "kube-system" not in done.stderr


@pytest.mark.parametrize(
    ("texts", "options", "values", "words"),
    [
        (["{}"], {}, {}, "leaves out kube-system"),
        (["USER-SUPPLIED VALUES:\nnull\n"], {}, {}, "kube-system"),
        (["reloader: {watchGlobally: false}"], {"home": "ops"}, {"namespaces": ["ops"]}, ""),
        (
            [
                "namespace: ops\n"
                "reloader: {watchGlobally: false, namespaces: [b, a], ignoreNamespaces: a}"
            ],
            {"home": "other"},
            {"namespaces": ["a", "b", "ops"]},
            "reloader.ignoreNamespaces: left out",
        ),
        (
            ["reloader: {deployment: {env: {open: {KUBERNETES_NAMESPACE: shop}}}}"],
            {},
            {"namespaces": ["shop"]},
            "KUBERNETES_NAMESPACE: became namespaces",
        ),
        (
            [UMBRELLA],
            {},
            {
                "namespaces": ["billing", "shop"],
                "resourcesToIgnore": ["secrets"],
                "imagePullSecrets": [{"name": "mirror"}],
            },
            "Reloader also watches its own",
        ),
        (
            ["reloader: {image: {pullPolicy: Never}}"],
            {},
            {"image": {"pullPolicy": "Never"}},
            "under",
        ),
        ([HELM_RELEASE], {}, {"ignoredWorkloadTypes": ["jobs"]}, "valuesFrom was not read"),
        (
            ["a: {reloader: {logLevel: warn}}\nb: {reloader: {logLevel: info}}"],
            {"under": "a"},
            {"logLevel": "warning"},
            "only what is under a",
        ),
        (
            [
                "reloader: {ignoreJobs: true, autoReloadAll: true}",
                "reloader: {autoReloadAll: null}",
            ],
            {},
            {"ignoredWorkloadTypes": ["jobs"]},
            "",
        ),
        (["reloader: {webhookUrl: x}"], {}, {"observe": True}, "if your Reloader does roll"),
        (["reloader: {deployment: {replicas: '5'}}"], {}, {}, "restamp runs 2"),
        (["reloader: {deployment: {securityContext: false}}"], {}, {}, ""),
        (["reloader: {autoReloadALL: true}"], {}, {}, "reloader.autoReloadALL: left out"),
        (["image: {}\nwatchGlobally: false"], {}, {}, "watchGlobally: left out"),
        (["reloader: {custom_annotations: {aut: a}}"], {}, {}, "custom_annotations.aut: left out"),
    ],
)
def test_values_and_notes(texts, options, values, words):
    converted = convert(*texts, **options)
    assert converted.values == PLAIN | values
    assert words in "\n".join(converted.notes)


@pytest.mark.parametrize("value", [False, SECRET])
def test_each_value_with_no_equal_is_named_and_changes_nothing(value):
    for path in UNMATCHED:
        converted = convert(nested(path, value))
        assert converted.values == PLAIN
        assert converted.notes[-1] == f"{'.'.join(path)}: no equal; {UNMATCHED[path]}"


@pytest.mark.parametrize("value", [SECRET, [SECRET], {"a": SECRET}, [{"a": SECRET}], True, 7, 0.5])
def test_no_key_is_dropped_in_silence_or_quoted_whatever_it_holds(value):
    nothing = convert("{}")
    # These two count only beside replicas, and beside watchGlobally: false.
    for path in known_keys() - {("reloader", "enableHA"), ("reloader", "watchGlobally")}:
        try:
            converted = convert(nested(path, value))
            said = "\n".join(converted.notes)
            assert converted != nothing, path
            assert_fits_the_chart(converted.values)
        except UserError as error:
            said = str(error)
        assert SECRET not in said


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("reloader: {watchGlobally: false}", "say with -n"),
        ("reloader: {namespaces: [a]}", "needs watchGlobally: false"),
        ("reloader: {ignoreSecrets: 'false'}", "ignoreSecrets must be true or false"),
        ("reloader: {ignoreSecrets: true, ignoreConfigMaps: true}", "drop one"),
        ("reloader: {ignoreNamespaces: a;b}", "item 1 is not the name"),
        ("reloader: {namespaceSelector: a b}", "namespaceSelector is no label selector"),
        (f"reloader: {{namespaceSelector: '{',' * 5000}'}}", "over 4096"),
        ("reloader: {deployment: [a]}", "reloader.deployment must be a mapping"),
        ("reloader: {deployment: {volumes: [{}]}}", "lacks name"),
        ("reloader: {deployment: {affinity: {a: .nan}}}", "not finite"),
        ('{"reloader": {"logFormat": "\\ud800"}}', "surrogate"),
        ("a: {reloader: {enableHA: true}}\nb: {reloader: {enableHA: true}}", r"\(a, b\).*--under"),
        (f"{HELM_RELEASE}---{HELM_RELEASE}", "split the file"),
        ("kind: Deployment\nspec: {}", "none of Reloader's values"),
        ("\n", "is empty"),
        ("- a", "must be a mapping"),
        ("#" * 2**20 + "\n", "over 1 MiB"),
    ],
    ids=lambda value: value[:40],
)
def test_what_cannot_be_carried_over_is_refused(text, words):
    with pytest.raises(UserError, match=words):
        convert(text)


def test_a_wrong_command_line_prints_no_values(tmp_path):
    assert "reloader" in restamp_main("migrate", "wave", "-f-", code=2).stderr
    done = restamp_main("migrate", "reloader", "-f", tmp_path / "none", code=1)
    assert (done.stdout, "No such file" in done.stderr) == ("", True)
