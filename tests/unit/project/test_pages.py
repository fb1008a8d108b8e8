"""What the manual points to exists. tests/cluster/project/test_manual.py runs its examples."""

import re

import pytest

from tests.support.command import restamp_main
from tests.support.pages import PAGES, anchors, code_blocks, code_spans, links
from tools.generate import ROOT


def leads_somewhere(folder, link, page=None):
    path, _, anchor = link.partition("#")
    target = folder / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_a_file_and_a_heading(page):
    assert [link for link in links(page) if not leads_somewhere(page.parent, link, page)] == []


def test_the_pages_that_the_code_and_the_chart_name_exist():
    folders = ("app", "bench", "manifests", "tests", "tools", ".github")
    files = (file for folder in folders for file in (ROOT / folder).rglob("*"))
    text = "\n".join(f.read_text() for f in files if f.suffix in (".py", ".yaml", ".tpl", ".txt"))
    named = set(re.findall(r"\bdocs/[\w/-]+\.md(?:#[\w-]+)?", text))
    assert "docs/on-call.md#restampnoleader" in named
    assert {link for link in named if not leads_somewhere(ROOT, link)} == set()


def test_the_readme_lists_every_page():
    listed = {ROOT / link for link in links(ROOT / "README.md")}
    assert set(PAGES) - listed == {ROOT / "README.md"}


def test_every_command_and_flag_in_the_manual_exists():
    texts = [text for page in PAGES for text in code_spans(page)]
    texts += [b.text for page in PAGES for b in code_blocks(page) if b.language == "sh"]
    used = {}
    for command, rest in re.findall(
        r"^restamp ([a-z]+(?: reloader)?)([^|&\n]*)", "\n".join(texts), re.M
    ):
        used.setdefault(command, set()).update(re.findall(r" (--?[A-Za-z][\w-]*)", rest))
    assert "-A" in used["status"]
    for command, flags in used.items():
        offered = restamp_main(*command.split(), "--help", variables={"COLUMNS": "200"}).stdout
        assert flags <= set(re.findall(r"--?[\w-]+", offered)), command
