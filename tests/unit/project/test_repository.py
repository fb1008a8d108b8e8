"""The repository itself."""

import re
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
import yaml

from restamp.model.conditions import Reason
from tools.generate import GENERATED, ROOT


@pytest.mark.parametrize("name", GENERATED)
def test_generated_files_are_fresh(name):
    assert (ROOT / name).read_text() == GENERATED[name](), "run make generate"


def test_the_chart_has_the_version_of_the_package():
    version = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["version"]
    chart = yaml.safe_load((ROOT / "manifests/chart/Chart.yaml").read_text())
    assert (chart["version"], chart["appVersion"]) == (version, version)


def test_every_reason_is_explained():
    page = (ROOT / "docs/reference/statuses.md").read_text()
    assert set(Reason) <= set(re.findall(r"(?:^\||The Event is) `(\w+)`(?: \| \S|\.$)", page, re.M))


def test_the_locks_cover_the_dependencies_agree_and_name_no_host():
    texts = [(ROOT / "requirements" / name).read_text() for name in ("runtime.txt", "dev.txt")]
    runtime, dev = (dict(re.findall(r"^([\w-]+)==(\S+)", text, re.M)) for text in texts)
    wanted = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert {re.match(r"[\w-]+", name)[0] for name in wanted} <= runtime.keys(), "run make lock"
    assert runtime.items() <= dev.items()
    assert "://" not in "".join(texts)


def test_every_package_that_the_source_imports_is_declared():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    wanted = [*project["dependencies"], *project["optional-dependencies"]["sandbox"]]
    declared = {re.match(r"[\w-]+", name)[0] for name in wanted}
    source = "".join(path.read_text() for path in ROOT.glob("app/**/*.py"))
    imported = re.findall(
        r"^ *(?:import (\w+)[\w.]*(?: as \w+)?$|from (\w+)\S* import )", source, re.M
    )
    others = set(map("".join, imported)) - sys.stdlib_module_names - {"restamp"}
    assert {"aiohttp", "yarl", "uvloop"} <= others
    providers = packages_distributions()
    for module in others:
        assert {name.lower().replace("_", "-") for name in providers[module]} & declared, module
