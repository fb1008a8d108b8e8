"""The GitHub workflows, as far as they can be checked without running them."""

import re

import pytest
import yaml

from tools.generate import ROOT

WORKFLOWS = sorted(ROOT.glob(".github/workflows/*"))


def test_only_the_publishing_job_may_write():
    writes = {}
    for path in WORKFLOWS:
        workflow = yaml.safe_load(path.read_text())
        assert workflow["permissions"] == {}
        for name, job in workflow["jobs"].items():
            if granted := {scope for scope, level in job["permissions"].items() if level != "read"}:
                writes[path.stem, name] = granted
    assert writes == {("publish", "publish"): {"contents", "id-token"}}


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.stem)
def test_actions_are_pinned_to_commits(path):
    actions = re.findall(r"uses: ([^.\s]\S+)", path.read_text())
    assert actions
    assert [action for action in actions if not re.search(r"@[0-9a-f]{40}$", action)] == []
