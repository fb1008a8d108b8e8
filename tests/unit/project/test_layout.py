"""The tests mirror the source's folders, and share code only through helper modules."""

import ast

from tools.generate import ROOT

TESTS, SOURCE = ROOT / "tests", ROOT / "app/restamp"


def imported_by(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module or ''}.{alias.name}" for alias in node.names)


def test_nothing_imports_from_a_test_module():
    forbidden = {path.stem for path in TESTS.rglob("test_*.py")} | {"conftest"}
    found = [
        f"{path.relative_to(ROOT)} imports {name}"
        for path in TESTS.rglob("*.py")
        for name in imported_by(path)
        if forbidden.intersection(name.split("."))
    ]
    assert found == []


def test_each_test_is_in_a_folder_that_the_source_has():
    folders = {
        path.parent.relative_to(TESTS / tier)
        for tier in ("unit", "sim", "cluster")
        for path in (TESTS / tier).rglob("test_*.py")
    }
    assert {str(folder) for folder in folders if not (SOURCE / folder).is_dir()} == {"project"}
