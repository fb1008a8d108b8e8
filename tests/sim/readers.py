"""Starts pods that read the Secret `db`, and asks which content they have."""

from restamp.cli.common.consumers import Question, find_readers
from restamp.cli.roll import roll_consumers
from restamp.model.times import timestamp
from tests.support import objects as o

DB = Question("Secret", "db")


def run_pod(sim, name, of=None, spec=None):
    """The ReplicaSet controller makes it, and a kubelet starts it."""
    metadata = {"name": name}
    if of:
        obj = sim.get(of)
        metadata, spec = o.pod_metadata(obj, "1") | metadata, o.template_of(obj)["spec"]
    sim.create({"kind": "Pod", "metadata": metadata, "spec": spec | {"nodeName": "node"}})
    now = timestamp(sim.clock.now())
    running = [{"name": "app", "state": {"running": {"startedAt": now}}}]
    sim.set_status(name, "Pod", phase="Running", startTime=now, containerStatuses=running)


def has(sim, question=DB):
    findings = sim.cli.query(lambda reader, _: find_readers(reader, question))
    return {found.pod.name: found.answer.has for found in findings.readers}


def roll(sim):
    async def work(reader, _):
        return {name: message async for _, name, _, message in roll_consumers(reader, DB)}

    return sim.cli.query(work)


def age(sim):
    """So much time passes that what follows is clearly later than what went before."""
    sim.pass_time("10s")
