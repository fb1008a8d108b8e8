"""The command line reads and applies a manifest as the real kubectl does."""

import json

import pytest

from tests.support.command import restamp_main
from tests.support.yaml_cases import HEAD, READ


def test_kubectl_reads_each_case_as_the_table_has_it(plane, tmp_path):
    for number, (text, _) in enumerate(READ):
        (tmp_path / f"{number:02}.yaml").write_bytes((HEAD + text).encode())
    printed = plane.kubectl("annotate", "--local", "-f", tmp_path, "a=b", "-ojsonpath={@}{'\\n'}")
    assert [json.loads(line)["x"] for line in printed.splitlines()] == [value for _, value in READ]


@pytest.mark.parametrize("flag", ["--server-side=false", "--server-side"])
def test_plan_calls_changed_what_an_apply_then_changes(plane, new_namespace, tmp_path, flag):
    space, file = new_namespace(None), tmp_path / "sources.yaml"
    sources = [("ConfigMap", "data"), ("Secret", "stringData")]
    flags = (f"--kubeconfig={plane.kubeconfig}", "-n", space.name, "-f", file)

    def write(note):
        head = "---\napiVersion: v1\nkind: {}\nmetadata: {{name: a}}\n{}:\n  note: {}\n"
        documents = (head.format(*source, note) + "  block: |\n    text" for source in sources)
        file.write_text("\n".join(documents))

    def apply():
        plane.kubectl("apply", flag, *flags[1:])
        return [space.get("a", kind)["data"] for kind, _ in sources]

    write("")
    after = apply()
    for note in ("", "text", ""):
        write(note)
        planned = json.loads(restamp_main("plan", *flags, "-ojson").stdout)["sources"]
        before, after = after, apply()
        changed = [["note"] if old != new else [] for old, new in zip(before, after, strict=True)]
        assert [source["keys"] for source in planned] == changed
