"""`make release` and the workflows. They need downloads, but no control plane."""

import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile

import pytest
import yaml

from restamp.demo.binaries import program
from restamp.demo.processes import run
from restamp.errors import UserError
from tests.support.workflows import lint_workflows
from tools import release
from tools.generate import ROOT
from tools.release import VERSION

REPOSITORY = "example.test:5000/team/restamp"


def test_the_workflows_pass_actionlint():
    workflows = sorted(ROOT.glob(".github/workflows/*"))
    assert [path.stem for path in workflows] == ["publish", "test"]
    lint_workflows(*workflows)


@pytest.mark.parametrize(
    ("argument", "words"),
    [
        ("--repository=team/restamp:1", "without a tag"),
        ("--repository=//restamp", "without a tag"),
        ("--repository=example.test/Team/restamp", "without a tag"),
        ("--engine=podman", "needs podman; --no-image"),
        ("--repository=restamp", "needs buildah or podman or docker"),
    ],
)
def test_what_cannot_work_is_refused_before_anything_is_built(
    argument, words, tmp_path, monkeypatch
):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(UserError, match=words):
        release.main([argument, f"--out={tmp_path}"])
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    (out / "earlier.txt").write_text("stays")
    release.main(["--no-image", f"--out={out}", f"--repository={REPOSITORY}"])
    return out


@pytest.mark.slow
def test_the_checksums_cover_what_was_built(dist):
    checked = subprocess.check_output(["sha256sum", "--check", "SHA256SUMS"], cwd=dist, text=True)
    endings = ("-install.yaml", "-py3-none-any.whl", ".cdx.json", ".tgz")
    assert checked.splitlines() == [f"restamp-{VERSION}{ending}: OK" for ending in endings]
    assert (dist / "earlier.txt").read_text() == "stays"


@pytest.mark.slow
def test_the_wheel_has_all_the_code_and_runs(dist, tmp_path):
    (wheel,) = dist.glob("*.whl")
    run([*release.PIP, "install", "--no-deps", "--no-compile", f"--target={tmp_path}", wheel])
    installed, source = (
        {path.relative_to(top) for path in top.glob("restamp/**/*.py")}
        for top in (tmp_path, ROOT / "app")
    )
    assert installed == source
    told = run([tmp_path / "bin/restamp", "--version"], "", {"PYTHONPATH": str(tmp_path)})
    assert told == f"restamp {VERSION}\n"


@pytest.mark.slow
def test_the_chart_and_the_plain_install_run_the_released_image(dist, tmp_path):
    command = [program("helm4"), "template", "restamp", dist / f"restamp-{VERSION}.tgz"]
    command += ["--namespace=restamp-system", "--kube-version=1.29.0"]
    rendered = run([*command, f"--kubeconfig={tmp_path}/none"], "", {"HOME": str(tmp_path)})
    _, *plain = yaml.safe_load_all((dist / f"restamp-{VERSION}-install.yaml").read_text())
    assert plain == list(filter(None, yaml.safe_load_all(rendered)))
    assert re.findall(r'image: "(.*)"', rendered) == [f"{REPOSITORY}:{VERSION}"]


@pytest.mark.slow
def test_the_sbom_is_valid_and_has_each_locked_package_with_a_licence(dist):
    # Only `make slow` and `make release` install it.
    from cyclonedx.schema import SchemaVersion
    from cyclonedx.validation.json import JsonStrictValidator
    from packaging.requirements import Requirement

    text = (dist / f"restamp-{VERSION}.cdx.json").read_text()
    assert JsonStrictValidator(SchemaVersion.V1_6).validate_str(text) is None
    sbom, lock = json.loads(text), (ROOT / "requirements/runtime.txt").read_text()
    locked = map(Requirement, re.findall(r"^(\w.*) \\$", lock, re.M))
    assert {package["purl"] for package in sbom["components"]} == {
        f"pkg:pypi/{pin.name}@{str(pin.specifier).removeprefix('==')}"
        for pin in locked
        if not pin.marker or pin.marker.evaluate()
    }
    assert [package["name"] for package in sbom["components"] if not package.get("licenses")] == []
    assert sbom["metadata"]["component"]["version"] == VERSION
    assert re.findall(r"\w+://[^\"]+", text) == [sbom["$schema"]]


@pytest.mark.slow
def test_no_file_names_a_folder_of_the_machine_that_built_it(dist):
    contents = [path.read_bytes() for path in dist.iterdir()]
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        contents += map(wheel.read, wheel.namelist())
    with tarfile.open(next(dist.glob("*.tgz"))) as chart:
        contents += [chart.extractfile(member).read() for member in chart]
    folders = (f"{ROOT}/app", sys.prefix, "/restamp-release-")
    assert [name for name in folders if os.fsencode(name) in b"".join(contents)] == []
