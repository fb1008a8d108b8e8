"""One long history on a real control plane."""

import itertools
import os
import time
from contextlib import ExitStack
from random import Random
from statistics import median
from unittest.mock import patch

from restamp.errors import UserError
from tests.soak.cluster import NAMESPACES
from tests.soak.controllers import NODES, Controllers
from tests.soak.faults import POLICY_FLAGS, Faults
from tests.soak.history import PARTS, History, Pace, Scale
from tests.soak.installation import Installation
from tests.soak.model.model import Model
from tests.soak.network import Network
from tests.soak.plane import API_FLAGS, RealCluster
from tests.support.control_plane import ControlPlane
from tests.support.crds import install_crd, install_template_crd

_ROUND = 2500
# Each of these takes seconds of CPU time, or a minute to be noticed.
_COSTLY = ("hung_watch", "lost_key", "outage", "etcd_restore", "api_restart")
_KILL_BOTH = ("lost_key", "outage")
# A command can wait some seconds for the leader's word, and no operation runs meanwhile.
_LONG = Pace(lambda: 0, stand_ins_rest=0.25, questions=0.02)
_SHORT = Pace(lambda: 0, stand_ins_rest=0.1)
_MOST_GROWTH = 1.05


def soak(seed, operations, faults, say=print, tolerated=0):
    """A run shorter than one round waits out neither hung watches nor the Lease."""
    with ExitStack() as stack:
        # Trades the control plane's memory for its CPU time, which sets the pace.
        stack.enter_context(patch.dict(os.environ, GOGC="600"))
        plane = stack.enter_context(ControlPlane((*API_FLAGS, *POLICY_FLAGS), controllers=""))
        is_long, model = operations >= _ROUND, Model(tolerated)
        return _Soak(stack, plane, model, seed, is_long, say).run(operations, faults)


class _Soak:
    def __init__(self, stack, plane, model, seed, is_long, say):
        self._is_long, self._say, self._began = is_long, say, time.monotonic()
        self._model, self._memory = model, []
        cluster = stack.enter_context(RealCluster(plane, self._model))
        _prepare(cluster)
        self._network = network = stack.enter_context(Network(plane, self._model.touches))
        self._restamp = restamp = stack.enter_context(
            Installation(cluster.api, network, self._model)
        )
        restamp.wait_until_ready()
        operator = Controllers(cluster, ["Widget"])
        scale = Scale(40, NAMESPACES) if is_long else Scale(12, NAMESPACES[:2])
        pace = _LONG if is_long else _SHORT
        self._history = History(cluster, self._model, restamp, operator, seed, scale, pace)
        self._faults = Faults(self._history, Random(f"faults {seed}"), network)

    def run(self, operations, faults):
        rounds, kinds = max(1, operations // _ROUND), _kinds_of_fault(faults)
        # A kill resets a process's memory, so faults that kill both replicas come early.
        early, of_both = max(1, rounds // 4), [kind for kind in kinds if kind in _KILL_BOTH]
        others = [kind for kind in kinds if kind not in _KILL_BOTH]
        model, samples = self._model, self._restamp.memory_samples
        for number in range(rounds):
            self._faults.spares_first_replica = number >= early
            self._faults.outlasts_lease = self._is_long
            mine = _share(others, number, rounds) + _share(of_both, number, early)
            try:
                self._history.round(operations * (number + 1) // rounds, self._faults, mine)
                self._say(self._progress())
                if self._is_long:
                    self._history.spoil_for_some()
                else:
                    self._network.end_hangs()
                if not model.has_seen_enough:
                    self._history.settle()
                if number < early:
                    self._history.uneventful(self._faults)
            except (AssertionError, UserError) as error:
                model.report([f"a write was refused, or a wait was in vain: {error}"])
                # Its faults have not been undone.
                break
            # A single reading would tell only how long ago the last burst was.
            self._memory.append(round(median(samples), 1) if samples else None)
            samples.clear()
            self._say(f"{self._progress()}, {self._memory[-1]} MiB")
            if model.violations and number + 1 < rounds:
                self._say(f"violations so far, in {self._save_evidence()}: {model.violations}")
            if model.has_seen_enough:
                break
        self._restamp.check_logs()
        # It warms up in the first round that spares it.
        if (
            len(warm := self._memory[early:]) > 1
            and all(warm)
            and warm[-1] > warm[0] * _MOST_GROWTH
        ):
            model.report([f"memory grew from {warm[0]} to {warm[-1]} MiB"])
        report = self._history.report()
        if report["violations"]:
            report["evidence"] = self._save_evidence()
        return {
            "seconds": round(time.monotonic() - self._began),
            "hung watches that restamp gave up on": self._network.hangs_noticed,
            "starts of a replica": self._restamp.starts,
            "lists of all Secrets": self._network.lists_of_secrets,
            "median resident MiB in each round": self._memory,
        } | report

    def _save_evidence(self):
        logs = {each.log.name: each.log.read_text() for each in self._restamp.replicas}
        return self._history.save_evidence(logs)

    def _progress(self):
        seconds, history = time.monotonic() - self._began, self._history
        return f"{seconds:.0f}s: {history.done} operations, {history.injected.total()} faults"


def _kinds_of_fault(count):
    """Every kind once, then the cheap ones three times more, and so on."""
    kinds = [*PARTS, *[kind for kind in PARTS if kind not in _COSTLY] * 3]
    return list(itertools.islice(itertools.cycle(kinds), count))


def _share(items, number, parts):
    return items[len(items) * number // parts : len(items) * (number + 1) // parts]


def _prepare(cluster):
    api = cluster.api
    install_crd(api, "Widget")
    install_template_crd(api)
    cluster.start_controllers()
    for number in range(NODES):
        api.create({"kind": "Node", "metadata": {"name": f"node-{number}"}})
