"""One credential in many namespaces, and the certificates that pods have."""

from datetime import UTC, datetime

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from restamp.cli.common.consumers import Question, find_readers
from restamp.cli.common.pod_views import reader_data
from restamp.cli.wait.output import stragglers
from restamp.cli.wait.query import wait_for_readers
from restamp.cli.wait.revocation import verdict_line
from restamp.errors import TimedOutError, UserError
from tests.sim.evidence.pods import make_pod, start_containers
from tests.sim.harness.commands import Commands
from tests.sim.harness.playing import report_healthy
from tests.support import objects as o

ROTATION = Question("Secret", "", selector="rotation=db")


def start_pod(sim, space, name):
    for pod in space.names("Pod"):
        space.delete(pod, "Pod")
    make_pod(space, name, "web")
    space.clock = sim.clock
    start_containers(space, name)
    report_healthy(space, "web")


def fleet(sim, count):
    """Each namespace has a `web` on its own `db`, which is then rotated. The first is held."""
    sim.start()
    spaces = [sim.new_namespace(f"team-{number:03}") for number in range(count)]
    for space in spaces:
        db = o.secret("db", password="0")
        db["metadata"]["labels"] = {"rotation": "db"}
        space.create(db, o.secret("other", a="1"), o.workload("web", o.env("db", "password")))
        start_pod(sim, space, "old")
    spaces[0].annotate("web", o.ours(hold="true"))
    sim.pass_time("10s")
    since = sim.clock.now()
    for space in spaces:
        space.set_secret("db", password="1")
    sim.pass_time("10s")
    for space in spaces[1:]:
        start_pod(sim, space, "new")
    sim.pass_time("10s")
    return spaces, since


def wait(sim, question, since, shown):
    cli = Commands(sim.client_of("cli"), sim.loop, "")
    return cli.query(
        lambda reader, _: wait_for_readers(reader, question, since, (), 0, shown.append)
    )


def test_one_held_workload_keeps_the_verdict_back_and_a_look_costs_a_few_lists(sim):
    (held, *_), since = fleet(sim, 40)
    shown, before = [], len(sim.requests(user="cli"))
    with pytest.raises(TimedOutError):
        wait(sim, ROTATION, since, shown)
    assert len(sim.requests(user="cli")) - before < 40
    ((namespace, (straggler,)),) = stragglers(shown[-1], ROTATION, since, ()).items()
    assert (namespace, straggler.partition(";")[0]) == ("team-000", "deployment/web (old")

    held.annotate("web", o.ours(hold=None))
    sim.pass_time("3s")
    start_pod(sim, held, "new")
    sim.pass_time("3s")
    verdict = verdict_line(wait(sim, ROTATION, since, shown), ROTATION, since)
    assert verdict.startswith("Safe to revoke: every pod that reads a Secret with rotation=db (40)")


def test_a_source_that_was_not_rotated_is_a_straggler(sim):
    (held, last), since = fleet(sim, 2)
    held.delete("old", "Pod")
    both, shown = Question("Secret", "db", others=(("Secret", "other"),)), []
    with pytest.raises(TimedOutError):
        wait(sim, both, since, shown)
    assert stragglers(shown[-1], both, since, ())[last.namespace] == [
        "Secret/other (it has not changed)"
    ]


@pytest.mark.parametrize(
    ("question", "words"),
    [
        (ROTATION._replace(selector="rotation=bd"), "no namespace has a Secret with rotation=bd"),
        (Question("Secret", "db", others=(("Secret", "bd"),)), "no namespace has Secret/bd"),
    ],
)
def test_what_matches_nothing_is_an_error(sim, question, words):
    fleet(sim, 1)
    with pytest.raises(UserError, match=words):
        wait(sim, question, None, [])


def certificate(year):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=web")
    times = (datetime(2020, 1, 1, tzinfo=UTC), datetime(year, 1, 1, tzinfo=UTC))
    signed = x509.CertificateBuilder(name, name, key.public_key(), 1, *times).sign(
        key, hashes.SHA256()
    )
    return {"tls.crt": signed.public_bytes(serialization.Encoding.PEM).decode()}


@pytest.mark.parametrize("snapshot", ["none", "all"])
def test_the_expiry_is_that_of_the_certificate_which_the_pod_has(sim, snapshot):
    def expiries():
        found = sim.cli.query(lambda reader, _: find_readers(reader, Question("Secret", "tls")))
        (item,) = map(reader_data, found.readers)
        gauge = "restamp_pod_certificate_expiry_timestamp_seconds"
        held = sim.leader.registry.get_sample_value(gauge, {"workload_namespace": "shop"})
        return item.get("certificateExpires"), held

    replica = sim.start()
    web = o.workload("web", o.volume("tls"), annotations=o.ours(hold="true", snapshot=snapshot))
    sim.create(o.secret("tls", **certificate(2031)), web)
    start_pod(sim, sim, "old")
    sim.pass_time("10s")
    assert expiries() == ("2031-01-01T00:00:00Z", None)
    sim.set_secret("tls", **certificate(2032))
    sim.pass_time("3s")
    sim.restart(replica)
    sim.pass_time("3s")
    assert expiries() == ("2031-01-01T00:00:00Z", datetime(2031, 1, 1, tzinfo=UTC).timestamp())
    sim.annotate("web", o.ours(hold=None))
    sim.pass_time("3s")
    start_pod(sim, sim, "new")
    sim.pass_time("1s")
    assert expiries() == ("2032-01-01T00:00:00Z", None)
    sim.set_secret("tls", **{"tls.crt": "not a certificate"})
    sim.pass_time("1s")
    assert expiries() == (None, None)
