"""Which pod is evicted next."""

import pytest

from restamp.features.eviction.rules import EvictionTerms, Move, next_move
from restamp.model.objects import Owner
from restamp.model.pod import Restart
from tests.support.pure import reduced_pod

NOW, SINCE = 1000, 900
OWNER = Owner("apps/v1", "StatefulSet", "pg", "uid")
CRASHED = (Restart("app", 1, "Error", 1),)


def old(name, created=10, ready=20, **more):
    return reduced_pod(
        name, stamp="old", created=created, ready_since=ready, uid=name, controller=OWNER
    )._replace(**more)


def new(name, created=910, ready=920, **more):
    return old(name, created, ready, stamp="new", **more)


CASES = {
    "the highest ordinal first": ([old("p-9"), old("p-10")], {}, "p-10"),
    "a later pod before that": ([old("p-0", 50), old("p-1")], {}, "p-0"),
    "a broken one before all": ([old("p-0", ready=None), old("p-1", 50)], {}, "p-0"),
    "of those the lowest": ([old("p-0", ready=None), old("p-1", ready=None)], {}, "p-0"),
    "a refused one again": ([old("p-0"), old("p-1", ready=None)], {"asked": "p-0"}, "p-0"),
    "the next after the bake": ([old("p-0"), new("p-1")], {"bake": 60}, "p-0"),
    "not during it": ([old("p-0"), new("p-1", ready=950)], {"bake": 60}, Move.WAIT),
    "nor is the last done then": ([new("p-1", ready=950)], {"bake": 60}, Move.WAIT),
    "not while one starts": ([old("p-0", ready=None), new("p-1", ready=None)], {}, Move.WAIT),
    "not while one ends": ([old("p-0"), old("p-1", is_terminating=True)], {}, Move.WAIT),
    "not while one is missing": ([old("p-0")], {"is_short": True}, Move.WAIT),
    "unless it waits for a broken one": ([old("p-0", ready=None)], {"is_short": True}, "p-0"),
    "not while another is down": ([old("p-0"), new("p-1", 10, None)], {}, Move.WAIT),
    "a crash fails it": ([old("p-0"), new("p-1", restarts=CRASHED)], {"bake": 9}, Move.FAILED),
    "not one from before": ([old("p-0"), new("p-1", 10, restarts=CRASHED)], {"bake": 9}, "p-0"),
    "so does the deadline": ([old("p-0"), new("p-1", ready=None)], {"deadline": 9}, Move.FAILED),
    "an old replacement stops it": ([old("p-0", 950)], {"evicted": 949.5}, Move.STOPPED),
    "a pod from just before the eviction is no replacement": (
        [old("p-0", 949)],
        {"evicted": 949.5, "survivors": {old("p-0", 949).uid}},
        "p-0",
    ),
    "so does no controller": ([old("p-0", controller=None)], {}, Move.STOPPED),
    "and a node that keeps the content": ([old("p-0")], {"is_futile": True}, Move.STOPPED),
    "a rolling update keeps its healthy pods": ([old("p-0")], {"only_broken": True}, Move.WAIT),
    "and loses its broken one": ([old("p-0", ready=None)], {"only_broken": True}, "p-0"),
    "all new": ([new("p-0")], {}, Move.DONE),
}


@pytest.mark.parametrize(("pods", "terms", "expected"), CASES.values(), ids=CASES)
def test_the_next_step(pods, terms, expected):
    usual = EvictionTerms(
        [pod.uid for pod in pods if pod.stamp == "old"], SINCE, bake=0, deadline=600
    )
    step = next_move(pods, usual._replace(**terms), NOW)
    assert (step.pod.name if step.move is Move.EVICT else step.move) == expected
