"""The plain and Kustomize installs, rendered from the chart."""

import json
import tempfile
from pathlib import Path

import yaml

from restamp.demo.binaries import program
from restamp.demo.processes import run
from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.webhook.registration import CONDITION, FIELD, KEYS

CHART = Path(__file__).parent.parent / "manifests" / "chart"
NOTE = "# Made by `make generate`. Edit the chart or the code, not this file.\n"
NAMESPACE = "restamp-system"


def render(values=None, namespace=NAMESPACE, helm="helm4", kubernetes="1.29.0", apis=()):
    with tempfile.TemporaryDirectory() as home:
        command = [program(helm), "template", "restamp", CHART, f"--namespace={namespace}"]
        command += ["--values=-", f"--kube-version={kubernetes}", f"--kubeconfig={home}/none"]
        command += [f"--api-versions={api}" for api in apis]
        rendered = run(command, json.dumps(values or {}), {"HOME": home})
    return [document for document in yaml.safe_load_all(rendered) if document]


def kinds():
    rows = [
        {
            "group": kind.group,
            "version": kind.version,
            "resource": kind.resource,
            "templatePath": ".".join(kind.template_path),
            "readPaths": [".".join(path) for path in kind.read_paths],
        }
        for kind in BUILT_IN_KINDS
    ]
    return NOTE + yaml.safe_dump(rows, sort_keys=False)


def condition():
    """The server's own words, as formats for Helm's printf."""
    parts = {
        "condition": CONDITION.format(fields="%s", keys="%s"),
        "field": FIELD.format(group="%[1]s", resource="%[2]s", path="%[3]s"),
        "keys": list(KEYS),
    }
    return NOTE + _dump([parts])


def _dump(documents):
    """With texts of several lines as blocks, so that they can be read."""

    def text(dumper, value):
        style = "|" if "\n" in value else None
        return dumper.represent_scalar("tag:yaml.org,2002:str", value, style)

    dumper = type("Dumper", (yaml.SafeDumper,), {})
    dumper.add_representer(str, text)
    return yaml.dump_all(documents, Dumper=dumper, sort_keys=False)


def install():
    labels = {"pod-security.kubernetes.io/enforce": "restricted"}
    namespace = {
        "apiVersion": "v1",
        "kind": "Namespace",
        "metadata": {"name": NAMESPACE, "labels": labels},
    }
    return NOTE + _dump([namespace, *render()])


def kustomization():
    # Kustomize reads nothing outside its folder, hence the copy of install.yaml beside it.
    header = {"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization"}
    return NOTE + yaml.safe_dump(header | {"resources": ["restamp.yaml"]})
