"""The commands on files as GitOps repositories have them."""

import os
from pathlib import Path

import pytest
import yaml

from restamp.cli.manifests.hidden import PRODUCERS, unbuilt
from restamp.cli.manifests.loading import Manifest
from tests.support import objects as o
from tests.support.command import restamp_main


def custom(api_version, kind, **spec):
    return {"apiVersion": api_version, "kind": kind, "metadata": {"name": "a"}, "spec": spec}


def test_explain_names_what_it_did_not_build_and_skips_a_template(tmp_path):
    releases = [custom("helm.toolkit.fluxcd.io/v2", "HelmRelease")] * 161
    (tmp_path / "all.yaml").write_text(yaml.safe_dump_all([o.workload("web"), *releases]))
    (tmp_path / "template.yaml").write_text("apiVersion: v1\nmetadata:\n  name: {{x}}\n")
    notes = restamp_main("explain", "-R", "-f", tmp_path).stderr
    assert notes.count("this HelmRelease is not built here") == 3
    assert "nor are 158 more" in notes
    assert "template.yaml: skipped, because it is a template" in notes


def test_k_says_what_it_needs(monkeypatch, tmp_path):
    monkeypatch.setitem(os.environ, "PATH", str(tmp_path))
    assert "-k needs kubectl" in restamp_main("explain", "-k", Path.cwd(), code=1).stderr


def test_explain_fits_a_terminal_and_wide_has_the_rest():
    keys = [f"controller.setting.number.{number}" for number in range(80)]
    web = o.workload("web", *(o.env("params", key, "configMap", optional=True) for key in keys))
    lines = restamp_main("explain", "-f-", objects=[web]).stdout.splitlines()
    assert max(map(len, lines)) < 140
    assert keys[-1] in restamp_main("explain", "-f-", "-owide", objects=[web]).stdout


@pytest.mark.parametrize(
    ("obj", "written"),
    [
        (
            custom(
                "external-secrets.io/v1",
                "ExternalSecret",
                target={"manifest": {"kind": "ConfigMap"}},
            ),
            "ConfigMap/a",
        ),
        (
            custom(
                "secrets.hashicorp.com/v1beta1", "VaultStaticSecret", destination={"name": "db"}
            ),
            "Secret/db",
        ),
    ],
)
def test_what_a_controller_writes(obj, written):
    manifest = Manifest("file:1", "shop", obj)
    assert PRODUCERS[manifest.group, manifest.kind].output(manifest).seen_from("shop") == written
    assert unbuilt([manifest]) == []


def test_an_unknown_writer_of_secrets_makes_a_plan_incomplete():
    assert unbuilt([Manifest("file:1", "shop", custom("example.com/v1", "CloudSecret"))])


@pytest.mark.parametrize("field", ["source", "sources"])
def test_migrate_reads_an_applications_values_as_text(field):
    values = (
        "reloader:\n  autoReloadAll: true\n  custom_annotations: {secret_exclude: my.co/skip}\n"
    )
    source = {"chart": "reloader", "helm": {"values": values}}
    spec = {field: source if field == "source" else [{"ref": "values"}, source]}
    application = custom("argoproj.io/v1alpha1", "Application", **spec)
    found = yaml.safe_load(restamp_main("migrate", "reloader", "-f-", objects=[application]).stdout)
    assert (found["defaultMode"], found["annotationNames"]) == (
        "true",
        {"secretExclude": "my.co/skip"},
    )


def test_one_broken_file_fails_explain_and_hides_no_other(tmp_path):
    (tmp_path / "a.yaml").write_text("apiVersion: v1\nkind\ndata: {}\n")
    (tmp_path / "b.yaml").write_text(yaml.safe_dump(o.workload("web")))
    done = restamp_main("explain", "-f", tmp_path, code=1)
    assert "deployment/web" in done.stdout
    assert "a.yaml:3: could not find expected ':'" in done.stderr
