"""A container that an injector adds is in no template, so only its pod shows what it reads."""

import pytest

from restamp.cli.audit.output import show_audit
from restamp.cli.audit.query import Auditor
from restamp.cli.common.targets import Target
from restamp.cli.explain.cluster import note_other_readers
from tests.sim.evidence.pods import replace_pods, running
from tests.support import objects as o


def inject(sim, fragment):
    sim.start()
    sim.create(o.secret("mesh", ca="0"))
    running(sim, hold="true")
    replace_pods(sim, injected=fragment)
    sim.pass_time("10s")
    sim.set_secret("mesh", ca="1")
    sim.pass_time("10s")


@pytest.mark.parametrize(
    ("fragment", "protector"), [(o.env("mesh", "ca"), "restamp"), (o.volume("mesh"), "nothing")]
)
def test_audit_calls_its_source_protected_only_if_a_change_rolls(sim, capsys, fragment, protector):
    inject(sim, fragment)
    audit = sim.cli.query(lambda reader, _: Auditor(reader, lambda *_: None).run())
    show_audit(audit, with_namespace=False, is_wide=False)
    rows = [line.split()[:4] for line in capsys.readouterr().out.splitlines()]
    assert ["deployment/web", "1", "Secret/mesh", protector] in rows


def test_explain_names_it_as_a_reader(sim):
    inject(sim, o.volume("mesh"))

    async def notes(reader, _):
        workloads = [workload for workload, _ in await reader.find()]
        await note_other_readers(reader, Target("Secret", "mesh"), workloads)
        return list(reader.notes)

    assert sim.cli.query(notes) == [
        "sidecar in pod/web-0 reads it too; restamp status secret/mesh says what each has"
    ]
