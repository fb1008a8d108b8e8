"""What Helm prints after an install."""

import itertools
import json
import shutil

import pytest
import yaml

from restamp.demo.binaries import program
from restamp.demo.processes import run
from tools.manifests import CHART

LABEL = "kubectl label namespace NAME restamp.dev/enabled=true"
WARNING = "WARNING: image.repository is not set"
# Each value's choices, with the words that only that choice brings.
CHOICES = {
    "defaultMode": [
        ("false", LABEL),
        ("annotated", "Label no namespace"),
        (True, "every workload"),
    ],
    "image": [({}, WARNING), ({"repository": "registry.example/restamp"}, "")],
    "namespaces": [([], "doctor -A"), (["shop", "billing"], "doctor -n shop")],
    "namespacesToIgnore": [([], ""), (["lab"], "ignores these namespaces: lab.")],
    "namespaceSelector": [({}, ""), ({"matchLabels": {"a": "b"}}, "namespaceSelector")],
    "observe": [(False, ""), (True, "rolls nothing")],
    "hold": [(False, ""), (True, "hold is true")],
    "createJobs": [(True, ""), (False, "createJobs is false")],
}
# Helm renders the notes once for each case, so that one run tries them all.
EVERY_CASE = """
kind: List
notes:
{{- range $case := .Files.Get "cases.json" | fromJsonArray }}
{{- $values := mergeOverwrite (deepCopy $.Values) $case }}
- {{ include "restamp/templates/NOTES.txt" (dict "Values" $values "Chart" $.Chart) | toJson }}
{{- end }}
"""


def test_every_combination_says_what_applies_and_nothing_else(tmp_path):
    cases = list(itertools.product(*CHOICES.values()))
    values = [dict(zip(CHOICES, (value for value, _ in case), strict=True)) for case in cases]
    chart = shutil.copytree(CHART, tmp_path / "chart")
    (chart / "cases.json").write_text(json.dumps(values))
    (chart / "templates/cases.yaml").write_text(EVERY_CASE)
    command = [program("helm4"), "template", chart, "--show-only=templates/cases.yaml"]
    command += ["--kube-version=1.29.0", f"--kubeconfig={tmp_path}/none"]
    printed = yaml.safe_load(run(command, "", {"HOME": str(tmp_path)}))["notes"]
    every = {words for choices in CHOICES.values() for _, words in choices}
    for case, notes in zip(cases, printed, strict=True):
        assert {words for words in every if words in notes} == {"", *(w for _, w in case)}, notes
        assert "\n\n\n" not in notes


@pytest.mark.parametrize("helm", ["helm3", "helm4"])
def test_an_install_prints_them(plane, tmp_path, helm):
    command = [program(helm), "install", "notes", CHART, "--dry-run=client", "--skip-crds"]
    command += ["--set=defaultMode=annotated,name=notes", f"--kubeconfig={plane.kubeconfig}"]
    # A client's dry run cannot look up whether another test has installed the CRDs.
    command += ["--set=statusDefinitions=false"]
    notes = run(command, "", {"HOME": str(tmp_path)}).partition("\nNOTES:\n")[2]
    assert notes.startswith(WARNING)
    assert "Label no namespace" in notes
    assert LABEL not in notes
