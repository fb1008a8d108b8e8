"""The rule against a model of kubelets. `RULE_HISTORIES=100000` tries more histories."""

import os
import random
from collections import Counter
from dataclasses import replace

import pytest

from restamp.evidence import rule
from restamp.evidence.rule import Has, judge
from tests.unit.evidence.examples import COPY
from tests.unit.evidence.kubelets import Kubelet, pause, random_writes, watch

pytestmark = pytest.mark.no_cover

HISTORIES, PODS = int(os.environ.get("RULE_HISTORIES", "600")), 20


def trials(histories, keeps_gaps=True, lags_behind_stamps=False):
    """Each answer, with whether it is wrong, and the seed and the use that it is for."""
    for seed in range(histories):
        rng = random.Random(seed)
        writes = random_writes(rng)
        history, seen = watch(rng, writes, keeps_gaps)
        now, live = seen + pause(rng), writes[-1].data or {}
        for _ in range(PODS):
            use, copy, data = Kubelet(rng, writes, now, lags_behind_stamps).run()
            has = judge([use], replace(history, copies={COPY: copy}) if copy else history, now).has
            if data is not None:  # otherwise the container never starts
                is_new = all(data.get(key) == live.get(key) for key in use.keys or {*data, *live})
                yield has, has is (Has.OLD if is_new else Has.NEW), (seed, use)


def has_a_false_new(found):
    return any(is_wrong and has is Has.NEW for has, is_wrong, _ in found)


def test_new_and_old_are_never_wrong():
    counts = Counter()
    for has, is_wrong, case in trials(HISTORIES):
        assert not is_wrong, (has, case)
        counts[has] += case[1].reference.source.name != COPY
    assert min(counts[Has.NEW], counts[Has.OLD]) > 0.15 * counts.total(), counts


def test_a_restart_leaves_a_new_container_new_if_its_keys_have_been_the_same_since_it_started():
    """The watcher does not judge such a restart."""
    stays_new = Counter()
    for seed in range(HISTORIES):
        rng = random.Random(seed)
        writes = random_writes(rng)
        history, seen = watch(rng, writes, keeps_gaps=True)
        for use, copy, data in (Kubelet(rng, writes, seen, False).run() for _ in range(PODS)):
            started = use.container.started
            if data is None or copy or use.rereads_files or started is None:
                continue
            ended = started + pause(rng)
            again = use.container._replace(previous_end=ended, started=ended + pause(rng))
            before, after = (
                judge([each], history, seen).has for each in (use, use._replace(container=again))
            )
            can_start = not rule.stops_a_start(use.reference, history.live)
            if before is Has.NEW and can_start:
                stays_new[
                    history.same_since(use.keys) < started + rule.MARGIN, after is Has.NEW
                ] += 1
    assert not stays_new[True, False]
    assert min(stays_new[True, True], stays_new[False, False]) > 0


def test_the_model_catches_a_rule_with_no_margin(monkeypatch):
    monkeypatch.setattr(rule, "MARGIN", 0)
    assert has_a_false_new(trials(600))


def test_the_model_catches_a_history_with_no_gaps():
    assert has_a_false_new(trials(600, keeps_gaps=False))


def test_a_stamp_is_proof_only_if_the_kubelet_has_caught_up_with_it():
    """The known limit: a stamp takes the margin away from the state that it was made on."""
    assert has_a_false_new(trials(600, lags_behind_stamps=True))
