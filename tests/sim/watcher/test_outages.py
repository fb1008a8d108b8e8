"""After an outage, restamp reads back the versions of a source that went by."""

import asyncio
from collections import Counter
from contextlib import nullcontext
from functools import partial
from unittest.mock import patch

import pytest

from restamp.cache.sources import SourceCache
from restamp.errors import ApiError
from restamp.evidence.gaps import Gap
from restamp.kube.replay import replay
from tests.sim.evidence.pods import (
    make_pod,
    replace_pods,
    run,
    running,
    start_containers,
    word,
    write,
)
from tests.sim.harness.store import Store
from tests.sim.readers import has
from tests.support import objects as o

OPTIONAL = o.env("db", "password", optional=True)


def kill(sim, replica):
    replica.kill()
    return lambda: sim.restart(replica)


def break_watches(sim, _replica):
    sim.refuse(503, verb=("watch", "list"), user="replica-1")
    sim.api.cut_watches()
    return sim.heal


# The API server has past versions in two places. Either is enough.
OUTAGES = {
    "a restart": (kill, lambda store: None),
    "a restart, once compacted": (kill, Store.compact_etcd),
    "broken watches": (break_watches, lambda store: None),
    "broken watches, without the cache": (break_watches, Store.empty_watch_cache),
}
each_outage = partial(pytest.mark.parametrize, "outage", indirect=True)


@pytest.fixture(params=OUTAGES)
def outage(sim, request):
    """Starts restamp. Call it to begin an outage, and call what it gives to end that."""
    replica, (interrupt, lose_versions) = sim.start(), OUTAGES[request.param]

    def begin():
        resume = interrupt(sim, replica)
        sim.pass_time("10s")

        def end():
            sim.pass_time("10s")
            lose_versions(sim.api.store)
            resume()
            sim.pass_time("1m")

        return end

    return begin


@pytest.mark.parametrize("later_edits", [0, 100])
@pytest.mark.parametrize(("reads", "rollouts"), [(o.env_from("db"), 1), (OPTIONAL, 0)])
def test_a_key_that_comes_and_goes_rolls_its_readers(sim, outage, reads, rollouts, later_edits):
    running(sim, reads)
    end = outage()
    sim.set_secret("db", debug="true")
    start_containers(sim, "web-0")
    sim.pass_time("10s")
    sim.set_secret("db", debug=None)
    for number in range(later_edits):
        sim.annotate("db", {"note": str(number)}, "Secret")
    end()
    assert sim.rollouts("web") == rollouts


def test_a_reversal_rolls_after_edits_of_many_other_keys(sim, outage):
    running(sim)
    end = outage()
    sim.set_secret("db", password="between")
    start_containers(sim, "web-0")
    sim.set_secret("db", password="0")
    for number in range(20):
        write(sim, "1s", **{f"other{number}": "0"})
    end()
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize("later_keys", [1, 20])
def test_a_start_after_the_reversal_rolls_nothing(sim, outage, later_keys):
    running(sim)
    end = outage()
    write(sim, "1s", password="between")
    write(sim, "10s", password="0")
    start_containers(sim, "web-0")
    sim.pass_time("10s")
    # Its manager's entry in managedFields gets the later time, for the password too.
    for number in range(later_keys):
        write(sim, "1s", password="0", **{f"other{number}": "0"})
    end()
    assert sim.rollouts("web") == 0


def write_others(sim, count):
    for number in range(count):
        sim.create(o.config_map(f"other{number}"))


@pytest.mark.parametrize("later_edits", [25, 500])
@pytest.mark.parametrize("is_from_the_outage", [False, True])
def test_a_source_that_comes_and_goes_at_once_rolls_its_readers(
    sim, outage, is_from_the_outage, later_edits
):
    sim.pass_time("10s")
    end = outage() if is_from_the_outage else None
    with sim.block_webhook() if end else nullcontext():
        sim.create(o.workload("web", OPTIONAL))
    replace_pods(sim)
    sim.pass_time("10s")
    end = end or outage()
    sim.create(o.secret("db", password="0"))
    start_containers(sim, "web-0")
    sim.delete("db", "Secret")
    write_others(sim, later_edits)
    end()
    assert sim.rollouts("web") == 1


@each_outage(["broken watches, without the cache"])
@pytest.mark.parametrize("came", [False, True])
def test_the_search_of_etcd_is_paced_and_takes_a_started_container_first(sim, outage, came):
    idle = (o.env_from(f"absent{number}", optional=True) for number in range(20))
    run(sim, "idle", spec=o.pod_spec(*idle))
    sim.create(o.workload("web", OPTIONAL))
    replace_pods(sim)
    sim.pass_time("10s")
    end = outage()
    sim.create(o.secret("db" if came else "other", password="0"))
    start_containers(sim, "web-0")
    sim.delete("db" if came else "other", "Secret")
    write_others(sim, 2000)
    with patch.object(SourceCache, "as_of", autospec=True, side_effect=SourceCache.as_of) as as_of:
        end()
        assert sim.rollouts("web") == came
        assert as_of.call_count <= 21 * 32 + 50 * 60
        sim.api.store.compact_etcd()
        sim.pass_time("30s")
        as_of.reset_mock()
        sim.pass_time("30s")
    assert (as_of.call_count, sim.rollouts("web")) == (0, came)


def test_a_deletion_that_the_history_has_is_not_read_back_again(sim):
    replica = sim.start()
    running(sim, OPTIONAL)
    with sim.stall_watches(kind="ConfigMap"):  # so the Lease's written-until stays behind
        sim.pass_time("5s")
        sim.delete("db", "Secret")
        sim.pass_time("20s")
        replace_pods(sim)
        sim.pass_time("10s")
        replica.kill()
    before = sim.rollouts("web")
    sim.pass_time("10s")
    start_containers(sim, *(pod["metadata"]["name"] for pod in sim.all("Pod")))
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == before


def test_what_a_leader_missed_while_it_held_the_lease_is_read_back(sim):
    replica = sim.start()
    sim.create(o.workload("web", OPTIONAL))
    replace_pods(sim)
    sim.pass_time("20s")
    with sim.stall_watches(kind="Secret"):
        sim.pass_time("5s")
        sim.create(o.secret("db", password="0"))
        start_containers(sim, "web-0")
        sim.delete("db", "Secret")
        sim.pass_time("10s")
        replica.kill()
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


def test_a_write_of_another_key_rolls_nothing(sim, outage):
    running(sim)
    end = outage()
    start_containers(sim, "web-0")
    sim.pass_time("10s")
    write(sim, password="0", host="1")
    end()
    assert sim.rollouts("web") == 0


@each_outage(["a restart", "broken watches", "broken watches, without the cache"])
@pytest.mark.parametrize(("is_compacted", "status"), [(False, "current"), (True, "adopted")])
def test_a_new_annotation_leaves_no_doubt(sim, outage, is_compacted, status):
    running(sim)
    end = outage()
    sim.annotate("db", {"note": "1"}, "Secret")
    start_containers(sim, "web-0")
    sim.annotate("db", {"note": "2"}, "Secret")
    if is_compacted:
        sim.api.store.compact()
    end()
    assert (sim.rollouts("web"), word(sim)) == (0, status)


@pytest.mark.parametrize(("password", "rollouts"), [("0", 0), ("1", 1)])
def test_a_workload_from_the_outage_rolls_only_for_a_change(sim, outage, password, rollouts):
    sim.pass_time("10s")
    end = outage()
    with sim.block_webhook():
        running(sim)
    write(sim, password=password, host="1")
    end()
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize(
    ("order", "rollouts"),
    [("deploy change", 1), ("change deploy", 0), ("change opt-in", 0)],
)
def test_a_workload_gains_a_source_in_the_outage(sim, outage, order, rollouts):
    sim.create(o.secret("first", a="0"))
    running(sim, o.env_from("first"))
    end = outage()
    with sim.block_webhook():
        for step in order.split():
            if step == "deploy":
                sim.patch("web", {"spec": {"template": {"spec": o.pod_spec(o.env_from("db"))}}})
                replace_pods(sim)
            elif step == "opt-in":
                sim.annotate("web", o.ours(extra_secrets="db"))
            else:
                write(sim, password="1")
            sim.pass_time("2s")
    end()
    assert sim.rollouts("web") - ("deploy" in order) == rollouts


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_new_source_that_a_wildcard_matches_rolls_only_once_it_changes(sim, outage, is_edited):
    running(sim, extra_secrets="more-*")
    end = outage()
    sim.delete("web-0", "Pod")
    run(sim, "web-1", "web")
    sim.pass_time("2s")
    sim.create(o.secret("more-1", a="0"))
    sim.pass_time("2s")
    if is_edited:
        sim.set_secret("more-1", a="1")
    end()
    assert sim.rollouts("web") == is_edited


@pytest.mark.parametrize(("values", "rollouts"), [("10", 1), ("1", 1), ("", 0)])
@pytest.mark.parametrize("is_from_the_outage", [False, True])
def test_a_shared_source_in_a_namespace_without_the_label(
    sim, is_from_the_outage, values, rollouts
):
    replica, shared = sim.start(), sim.new_namespace("shared", mode=None)
    shared.create(o.secret("ca", o.ours(allow_namespaces="shop"), a="0"))
    sim.pass_time("10s")
    if is_from_the_outage:
        replica.kill()
    running(sim, extra_secrets="shared/ca")
    replica.kill()
    shared.annotate("ca", {"note": "1"}, "Secret")
    for value in values:
        start_containers(sim, "web-0")
        shared.set_secret("ca", a=value)
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == rollouts


def test_a_change_between_the_start_and_the_first_reconcile_is_read_back(sim):
    replica = sim.start()
    sim.pass_time("10s")
    replica.kill()
    sim.create(o.secret("other", a="0"))
    running(sim, {"env": []}, extra_secrets="db,other")
    sim.pass_time("10s")
    with sim.delay("3s", kind="Secret", verb="get", name="other"):
        sim.restart(replica)
        sim.pass_time("1s")
        write(sim, "5s", password="1")
    sim.pass_time("1m")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(("reads", "rollouts"), [(o.env("db", "password"), 0), (OPTIONAL, 1)])
def test_a_start_in_the_second_of_the_creation_rolls_only_if_it_can_have_come_first(
    sim, outage, reads, rollouts
):
    sim.pass_time("10s")
    end = outage()
    sim.set_clock(int(sim.clock.now()) + 1)
    with sim.block_webhook():
        running(sim, reads)
    end()
    assert sim.rollouts("web") == rollouts


def test_a_source_that_restamp_never_read_is_changed_back_and_deleted(sim, outage):
    sim.create(o.secret("db", password="0"))
    sim.pass_time("1m")
    end = outage()
    sim.create(o.workload("web", o.env("db", "password")))
    write(sim, "1s", password="between")
    replace_pods(sim)
    write(sim, "1s", password="0")
    sim.delete("db", "Secret")
    end()
    sim.create(o.secret("db", password="0"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


@pytest.mark.parametrize(("is_immutable", "later_edits"), [(False, 0), (True, 0), (True, 500)])
def test_a_node_may_keep_an_immutable_source_that_came_and_went(
    sim, outage, is_immutable, later_edits
):
    run(sim, "holder", spec=o.pod_spec(OPTIONAL))
    sim.pass_time("10s")
    end = outage()
    sim.create(o.secret("db", password="0") | {"immutable": is_immutable})
    start_containers(sim, "holder")
    sim.delete("db", "Secret")
    write_others(sim, later_edits)
    end()
    sim.create(o.secret("db", password="1"))
    sim.pass_time("10s")
    run(sim, "later", spec=o.pod_spec(OPTIONAL))
    sim.pass_time("10s")
    assert has(sim)["later"] == ("unknown" if is_immutable else "new")


@each_outage(["broken watches, without the cache"])
@patch("restamp.evidence.gaps._KEYS_IN_A_VERSION", 1)
def test_the_reads_are_bounded_and_only_of_sources_that_may_have_changed(sim, outage):
    sim.create(o.secret("large", **{f"key{number}": "" for number in range(200)}))
    running(sim, o.env_from("db"), o.env_from("absent", optional=True), o.env_from("large"))
    sim.create(o.secret("quiet", a="0"), o.secret("unused", a="0"))
    sim.create(o.workload("other", o.env_from("quiet")))
    sim.pass_time("10s")
    end = outage()
    for number in range(20):
        sim.annotate("large", {"note": str(number)}, "Secret")
        sim.set_secret("unused", a=str(number))
    with patch.object(SourceCache, "as_of", autospec=True, side_effect=SourceCache.as_of) as as_of:
        end()
    reads = Counter(call.args[1].name for call in as_of.call_args_list)
    assert reads.keys() == {"large", "absent"}
    assert reads["large"] == 1000 / 200
    assert (sim.rollouts("web"), sim.rollouts("other")) == (0, 0)


@pytest.mark.parametrize(("edits", "rollouts"), [(5, 0), (20, 1)])
@patch("restamp.cache.gaps.Gap", partial(Gap, versions_left=10))
def test_versions_past_the_limit_count_as_a_change(sim, outage, edits, rollouts):
    running(sim, o.env_from("db"))
    end = outage()
    start_containers(sim, "web-0")
    for number in range(edits):
        sim.annotate("db", {"note": str(number)}, "Secret")
    end()
    assert sim.rollouts("web") == rollouts


@each_outage(["broken watches"])
def test_one_watch_serves_all_absent_sources(sim, outage):
    running(sim, *(o.env_from(f"absent{number}", optional=True) for number in range(20)))
    end = outage()
    sim.create(o.secret("other", a="0"))
    with (
        patch("restamp.cache.gaps.replay", side_effect=replay) as replays,
        patch.object(SourceCache, "as_of") as as_of,
    ):
        end()
    assert [call.args[2] for call in replays.call_args_list if call.args[4]] == [{}]
    assert as_of.call_count == 0


def test_the_stored_history_outlasts_a_read_that_fails(sim):
    replica = sim.start()
    running(sim, o.env_from("db"))
    first = sim.get("secret-db", "SourceStatus")["status"]["history"]["states"]
    replica.kill()
    sim.set_secret("db", debug="true")
    start_containers(sim, "web-0")
    sim.set_secret("db", debug=None)
    with patch.object(SourceCache, "as_of", side_effect=ApiError(429, "too many requests")):
        sim.restart(replica)
        sim.pass_time("5s")
    sim.pass_time("1m")
    assert sim.get("secret-db", "SourceStatus")["status"]["history"]["states"][:2] == first
    assert sim.rollouts("web") == 1


def test_a_source_that_a_second_list_brings_during_the_search_for_it_is_not_lost(sim):
    replica = sim.start()
    sim.create(o.workload("web", OPTIONAL))
    replace_pods(sim)
    sim.pass_time("1m")
    as_of = SourceCache.as_of

    async def slowly(*arguments):
        await asyncio.sleep(5)
        return await as_of(*arguments)

    with patch.object(SourceCache, "as_of", slowly):
        for password in (None, "0"):
            heal = break_watches(sim, replica)
            sim.create(o.secret("db" if password else "other", password=password or ""))
            sim.pass_time("5s")
            heal()
            sim.pass_time("8s")
        sim.pass_time("5m")
    live = sim.get("db", "Secret")["metadata"]["resourceVersion"]
    assert sim.get("secret-db", "SourceStatus")["status"]["resourceVersion"] == live


def test_a_restore_of_etcd_may_have_taken_versions_back(sim):
    replica = sim.start()
    running(sim)
    backup = sim.backup()
    sim.pass_time("5m")
    sim.create(o.secret("later", a="0"))
    sim.pass_time("1s")
    heal = break_watches(sim, replica)
    sim.set_secret("db", password="taken back")
    sim.pass_time("10s")
    sim.restore(backup, rewind=True)
    start_containers(sim, "web-0")  # its kubelet reports the start again
    heal()
    sim.pass_time("1m")
    assert has(sim) == {"web-0": "unknown"}


@pytest.mark.parametrize(("then", "rollouts"), [("nothing", 0), ("an edit", 1), ("compaction", 1)])
def test_a_source_that_arrives_in_the_outage_rolls_nothing(sim, outage, then, rollouts):
    sim.pass_time("10s")
    sim.create(o.workload("web", o.env("db", "password")))
    make_pod(sim, "web-0", "web")
    sim.pass_time("10s")
    end = outage()
    sim.create(o.secret("db", password="0"))
    start_containers(sim, "web-0")
    if then == "an edit":
        sim.set_secret("db", password="1")
    elif then == "compaction":
        sim.api.store.compact()
    end()
    assert sim.rollouts("web") == rollouts


@pytest.mark.parametrize("edits", [0, 1])
def test_a_source_arrives_before_its_absence_is_stored(sim, edits):
    replica = sim.start()
    sim.pass_time("10s")
    with sim.refuse(500, kind="SourceStatus", verb=("create", "update", "patch")):
        sim.create(o.workload("web", o.env("db", "password")))
        make_pod(sim, "web-0", "web")
        sim.pass_time("10s")
        replica.kill()
    assert sim.all("SourceStatus") == []
    sim.create(o.secret("db", password="0"))
    start_containers(sim, "web-0")
    write(sim, password=str(edits))
    sim.restart(replica)
    sim.pass_time("1m")
    assert sim.rollouts("web") == edits


@pytest.mark.parametrize("was_there", [False, True])
@pytest.mark.parametrize("starts_in", [None, *range(3)])
def test_many_outages_roll_nothing_for_a_source_that_stays_absent(sim, was_there, starts_in):
    replica = sim.start()
    for number in range(3 * was_there):
        sim.create(o.secret("db", password=str(number)))
        run(sim, f"reader-{number}", spec=o.pod_spec(OPTIONAL))
        sim.pass_time("10s")
        sim.delete("db", "Secret")
    sim.pass_time("10s")
    sim.create(o.workload("web", OPTIONAL))
    replace_pods(sim)
    sim.pass_time("10s")
    for number in range(10):
        replica.kill()
        if number == starts_in:
            start_containers(sim, "web-0")
        replica = sim.restart(replica)
        sim.pass_time("30s")
    assert (sim.rollouts("web"), word(sim)) == (0, "current" if starts_in is None else "adopted")
