"""The gate's rules: stages, order and slots."""

import pytest

from restamp.features.stages.scheduler import schedule
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.options import SourceOptions
from restamp.model.values import parse_stages
from restamp.model.workload import WorkloadId
from restamp.watcher.scheduling import Consumer, Health, Result, SlotHolder
from tests.support import objects as o
from tests.support.pure import NOW, secret_id

DB, TLS = secret_id("db"), secret_id("tls")
STAGED, PLAIN = SourceOptions.parse(o.ours(stages="1, 3")), SourceOptions()
CAPPED = SourceOptions.parse(o.ours(max_concurrent="1"))


def named(name):
    return WorkloadId(DEPLOYMENT, "shop", name)


def stale(names, options=STAGED, **more):
    return [Consumer(named(name), {DB: options}, **more) for name in names]


def verifying(names, result, options=STAGED, **more):
    return [
        Consumer(named(n), verifying={DB: options}, result=result, failure="x", **more)
        for n in names
    ]


def holding(consumers, began=1, deadline=NOW + 60):
    return [u._replace(holder=SlotHolder(began, u.id, (DB,), deadline)) for u in consumers]


def reading(key, consumers):
    return [consumer._replace(keys={DB: key and (key,)}) for consumer in consumers]


GOOD, OPEN, FAILED = Result.GOOD, Result.OPEN, Result.FAILED
IDLE, NEEDS_MANUAL_UPDATE, SICK = (
    {"health": f} for f in (Health.IDLE, Health.NEEDS_MANUAL_UPDATE, Health.UNHEALTHY)
)
CASES = {
    "the first stage goes by name": (stale("edcba"), "a"),
    "the next waits while it bakes": (verifying("a", OPEN) + stale("bcde"), ""),
    "sizes are cumulative": (verifying("a", GOOD) + stale("bcde"), "bc"),
    "all of a stage must be good": (verifying("ab", GOOD) + verifying("c", OPEN) + stale("de"), ""),
    "the last stage is all": (verifying("abc", GOOD) + stale("defgh"), "defgh"),
    "a failure stops its own stage too": (
        verifying("a", GOOD) + verifying("b", FAILED) + stale("cd"),
        "",
    ),
    "a correction goes to the stuck": (stale("ab") + stale("c", result=FAILED), "c"),
    "and starts at the first stage": (stale("a") + stale("bc", result=FAILED), "b"),
    "and passes the order": (stale("a") + stale("b", result=FAILED, order=1), "b"),
    "a new value goes to the one that bakes": (stale("a") + stale("b", result=OPEN), "b"),
    "a held user is passed over": (stale("a", is_held=True) + stale("bc"), "b"),
    "so is one whose touches fail": (stale("a", is_refused=True) + stale("bc"), "b"),
    "a settling one keeps its place": (stale("a", is_settling=True) + stale("bc"), ""),
    "the unhealthy go late": (stale("a", **SICK) + stale("bc"), "b"),
    "unless all are": (stale("abc", **SICK), "a"),
    "a chronic failure is not first next time": (
        stale("a", result=FAILED, was_unhealthy=True, **SICK) + stale("b"),
        "b",
    ),
    "nor does it stop the release": (
        verifying("abc", GOOD) + verifying("d", FAILED, was_unhealthy=True) + stale("e"),
        "e",
    ),
    "but it takes a place": (verifying("a", FAILED, was_unhealthy=True) + stale("b"), ""),
    "no pods, no first stage": (
        stale("a", **IDLE) + stale("b", **NEEDS_MANUAL_UPDATE) + stale("cd"),
        "c",
    ),
    "those come with the last": (verifying("c", GOOD) + stale("a", **IDLE) + stale("d"), "ad"),
    "or alone": (stale("a", **IDLE) + stale("b", **NEEDS_MANUAL_UPDATE), "ab"),
    "and never after a failure": (verifying("a", FAILED) + stale("b", **IDLE), ""),
    "one paused halfway keeps its place": (
        verifying("a", OPEN, **NEEDS_MANUAL_UPDATE) + stale("b"),
        "",
    ),
    "one stamped while paused has none": (
        verifying("a", OPEN, was_unhealthy=True, **NEEDS_MANUAL_UPDATE) + stale("b"),
        "b",
    ),
    "a key that no good user reads is at the first stage": (
        reading("x", verifying("abc", GOOD) + stale("de")) + reading("y", stale("fg")),
        "def",
    ),
    "as are all the keys": (reading("x", verifying("abc", GOOD)) + reading(None, stale("de")), "d"),
    "order picks the first stage": (stale("ab") + stale("z", order=-1), "z"),
    "order needs no stages": (stale("ab", PLAIN, order=2) + stale("yz", PLAIN), "yz"),
    "a lower order must be good": (verifying("a", OPEN, PLAIN) + stale("b", PLAIN, order=1), ""),
    "also if it is held": (stale("a", PLAIN, is_held=True) + stale("b", PLAIN, order=1), ""),
    "not if it has no pods": (stale("a", PLAIN, **IDLE) + stale("b", PLAIN, order=1), "ab"),
    "a cap holds within a stage": (
        verifying("abc", GOOD) + stale("def", STAGED.over(CAPPED)),
        "d",
    ),
    "the latest to roll may roll again": (
        holding(stale("a", CAPPED), 1) + holding(stale("b", CAPPED), 2) + stale("c", CAPPED),
        "b",
    ),
    "one that waits for its order leaves its slot to the lower": (
        holding(stale("a", CAPPED, order=1, **SICK)) + stale("b", CAPPED),
        "b",
    ),
}


@pytest.mark.parametrize(("consumers", "starting"), CASES.values(), ids=CASES)
def test_who_may_start(consumers, starting):
    passage = schedule(consumers, 0, NOW)
    assert "".join(sorted(key.name for key in passage.starting)) == starting
    asking = {u.id for u in consumers if u.changed and not (u.is_held or u.is_settling)}
    assert passage.waits.keys() == asking - passage.starting
    for key, wait in passage.waits.items():
        assert "Deployment/" in wait.condition(key).message, "a wait names whom it waits for"


def test_a_user_of_two_sources_leaves_its_place_in_one_while_the_other_stops_it():
    stopped = Consumer(named("x"), verifying={TLS: STAGED}, result=FAILED, failure="it crashed")
    both = Consumer(named("a"), {DB: STAGED, TLS: STAGED})
    passage = schedule([stopped, both, *stale("bc")], 0, NOW)
    assert passage.starting == {named("b")}
    assert passage.waits[both.id].condition(both.id).message == (
        "held because the release of Secret/tls has stopped at stage 1 of 2: "
        "in Deployment/x, it crashed"
    )
    assert list(passage.stops) == [TLS]


def test_a_source_whose_users_are_not_all_known_gives_no_answer():
    assert schedule(verifying("a", FAILED) + stale("bc"), 0, NOW, unsure=[DB]) == (
        set(),
        {},
        {},
        set(),
    )


def test_the_clusters_cap_ends_with_a_deadline_and_names_only_neighbours():
    far = Consumer(WorkloadId(DEPLOYMENT, "bank", "vault"))
    consumers = [
        *holding([far], deadline=NOW + 9),
        *holding([Consumer(named("a"))]),
        *stale("b", PLAIN),
    ]
    hold = schedule(consumers, 2, NOW).waits[named("b")].condition(named("b"))
    assert (hold.until, "Deployment/a" in hold.message, "vault" in hold.message) == (NOW + 9, 1, 0)
    assert schedule(consumers, 2, NOW + 9).starting == {named("b")}


@pytest.mark.parametrize(
    ("written", "consumers", "sizes"),
    [
        ("1, 10%, 100%", 50, [1, 5, 50]),
        ("1, 10%, 100%", 11, [1, 2, 11]),
        ("1, 10%, 100%", 5, [1, 5]),
        ("2", 5, [2, 5]),
        ("50%, 2", 10, [5, 10]),
        ("100%", 3, [3]),
        ("10", 3, [3]),
        ("1%", 0, []),
    ],
)
def test_the_sizes_of_stages(written, consumers, sizes):
    assert parse_stages(written).sizes(consumers) == sizes


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        *((bad, "no number or percentage") for bad in ("", "0", "-1", "101%", "1,", "1 2", "1.5")),
        *((bad, "does not rise") for bad in ("2, 1", "1, 1", "50%, 10%", "100%, 200")),
        (",".join(map(str, range(1, 12))), "more than 10 stages"),
    ],
)
def test_stages_that_cannot_be_read(written, cause):
    with pytest.raises(ValueError, match=cause):
        parse_stages(written)
