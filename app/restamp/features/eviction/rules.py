"""Which of one owner's pods to evict next, if any."""

import math
from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from restamp.model import names
from restamp.model.conditions import Condition, Reason
from restamp.model.installation import InstallSettings
from restamp.model.kind import USUAL_DEADLINE, Phase
from restamp.model.pod import KNOWN_AFTER, NOT_READY, Pod, crash_in
from restamp.model.text import listing
from restamp.model.times import format_duration
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.observation import Observation, Step, StepKind
from restamp.stamp.state import STILL_STUCK
from restamp.watcher.holds import frozen_after_rollout, held_by_hand, held_source, hold_on

EVICT = "evict"
# The label by which an operator's own pod asks for eviction.
SELECTOR = f"{names.STRATEGY}={names.EVICT}"
# For the API server's clock, which dates the pods to the second.
MARGIN = 2.0
_LONGEST_WAIT = 600
# An old pod may only be starting, or be unready for a moment.
_TIME_TO_RECOVER = 30


class EvictionTerms(NamedTuple):
    # The uids of the old pods.
    old: Collection[str]
    # Other pods that were made from this time on are replacements.
    since: float
    bake: float
    deadline: float
    # A pod is missing that should be there.
    is_short: bool = False
    only_broken: bool = False
    heeds_restarts: bool = True
    # It is only for immutable sources that were recreated, and the pods use no copy of those.
    is_futile: bool = False
    # When a pod was last evicted for the same config, if that is known.
    evicted: float | None = None
    # The uids of the pods that were there then. Their dates alone would tie within a second.
    survivors: Collection[str] = ()
    # The uid of a pod whose eviction was refused. Its operator may be replacing it by itself.
    asked: str | None = None
    # The time up to which the pods are known.
    known_until: float = math.inf


class Move(Enum):
    EVICT = auto()
    WAIT = auto()
    DONE = auto()
    # A replacement has crashed, or has not got ready.
    FAILED = auto()
    # Evicting would do no good.
    STOPPED = auto()


class NextMove(NamedTuple):
    move: Move
    pod: Pod | None = None
    detail: str = ""
    # When the answer may change, even if no pod does.
    until: float | None = None


def next_move(pods: Sequence[Pod], terms: EvictionTerms, now: float) -> NextMove:
    staying = [pod for pod in pods if not pod.is_leaving]
    old = [pod for pod in staying if pod.uid in terms.old]
    since = (p for p in old if terms.evicted and p.created >= int(terms.evicted))
    if again := next((p for p in since if p.uid not in terms.survivors), None):
        detail = f"pod/{again.name} has replaced an evicted pod, and has the old config too"
        return NextMove(Move.STOPPED, detail=detail)
    others = [pod for pod in staying if pod.uid not in terms.old]
    if unproven := _unproven(others, terms, now):
        return unproven
    broken = sorted((pod for pod in old if pod.ready_since is None), key=_ordinal)
    # A StatefulSet makes no later pod while an earlier one is broken, so that one cannot wait.
    is_short = terms.is_short and not (broken and terms.evicted is None)
    if is_short or len(staying) < len(pods):
        if terms.evicted is None:
            return _held_up(pods, terms)
        return _waiting("in place of the evicted one", terms.evicted, terms, now)
    if not old:
        return NextMove(Move.DONE)
    if not broken and (terms.only_broken or any(pod.ready_since is None for pod in others)):
        return _held_up(pods, terms)
    # The newest has had the last value, which may be a bad one that crashes only now and then.
    newest = max(old, key=lambda pod: (pod.uid == terms.asked, pod.created, _ordinal(pod)))
    pod = broken[0] if broken and newest.uid != terms.asked else newest
    if pod.controller is None:
        return NextMove(Move.STOPPED, detail=f"pod/{pod.name} has no controller to replace it")
    if terms.is_futile:
        detail = "an immutable source was recreated, so a node may give a new pod the old content"
        return NextMove(Move.STOPPED, detail=detail)
    return NextMove(Move.EVICT, pod)


def _unproven(pods: Sequence[Pod], terms: EvictionTerms, now: float) -> NextMove | None:
    replacements = [pod for pod in pods if pod.created >= terms.since - MARGIN]
    if terms.bake and terms.heeds_restarts and (crash := crash_in(replacements, terms.bake)):
        return NextMove(Move.FAILED, detail=crash)
    if unready := next((pod for pod in replacements if pod.ready_since is None), None):
        began = max(unready.created, terms.evicted or 0) + terms.bake
        return _waiting(f"(pod/{unready.name})", began, terms, now)
    # A status has whole seconds, rounded down.
    ends = max((pod.ready_since or 0 for pod in replacements), default=0) + 1 + terms.bake
    if terms.bake and min(now, terms.known_until) < ends:
        return NextMove(Move.WAIT, until=ends if now < ends else now + KNOWN_AFTER)
    return None


def _waiting(which: str, since: float, terms: EvictionTerms, now: float) -> NextMove:
    if now < since + terms.deadline:
        return NextMove(Move.WAIT, until=min(since + terms.deadline, now + _LONGEST_WAIT))
    return NextMove(
        Move.FAILED, detail=f"{NOT_READY} within {format_duration(terms.deadline)} {which}"
    )


def _held_up(pods: Sequence[Pod], terms: EvictionTerms) -> NextMove:
    """No known eviction has caused this wait, so it has no deadline, and is reported at once."""
    if terms.only_broken or not (terms.old or terms.is_short):
        return NextMove(Move.WAIT)
    down = [f"pod/{pod.name}" for pod in pods if pod.is_leaving or not pod.ready_since]
    awaited = f"{listing(down)} is ready or gone" if down else "a missing pod is back"
    return NextMove(Move.WAIT, detail=f"no old pod is evicted until {awaited}")


def _ordinal(pod: Pod) -> tuple[int, str]:
    return len(pod.name), pod.name


# A controller may make a pod from a template that it has cached for this long.
_STALE_CONTROLLER = 10


def may_have_outdated_pods(observation: Observation) -> bool:
    """Whether to look for pods to evict. Not while a change is pending: it would pass its holds."""
    workload, record = observation.workload, observation.record
    verification = observation.state.verification
    if not (observation.selection.evicts and workload.outdated_pods and record.rollout):
        return False
    if (
        observation.selection.observes
        or observation.changed
        or observation.missing
        or workload.progress.is_lagging
    ):
        return False
    is_unfinished = workload.progress.phase not in (Phase.DONE, Phase.EMPTY)
    if record.pinned:
        return is_unfinished
    if workload.outdated_pods.only_broken:
        return is_unfinished and not record.rollout.superseded
    is_open = (
        verification
        and verification.evicts
        and not (verification.is_good or verification.crash or observation.is_aborted)
    )
    return bool(is_open) and workload.progress.phase is not Phase.EMPTY


def with_advice(observation: Observation, pods: Sequence[Pod], now: float) -> Observation:
    """Says how to free an ordered StatefulSet that waits for a pod which can never get ready."""
    workload, replaced = observation.workload, observation.record.replaced
    is_waiting = workload.progress.phase is Phase.ROLLING and not workload.progress.is_lagging
    pod = min(_broken(workload, pods), key=_ordinal, default=None)
    if not (pod and is_waiting and replaced) or observation.changed or observation.missing:
        return observation
    if now < (stuck := max(replaced, pod.created) + _TIME_TO_RECOVER):
        return observation.with_timer(stuck)
    message = (
        f"pod/{pod.name} is broken on earlier config, and Kubernetes waits for it; run kubectl -n "
        f"{pod.namespace} delete pod {pod.name}"
    )
    trouble = Condition(Reason.STAMPED_NOT_ROLLED, message, is_stopped=True)
    return observation.with_steps([Step(EVICT, StepKind.AFTER_RECORDING, None, trouble=trouble)])


def _broken(workload: Workload, pods: Sequence[Pod]) -> list[Pod]:
    return [p for p in pods if p.stamp != workload.stamp and not (p.ready_since or p.is_leaving)]


def with_stuck_time(observation: Observation, pods: Sequence[Pod], now: float) -> Observation:
    """Keeps a correction from failing at its deadline before any pod has had it."""
    workload = observation.workload
    if _broken(workload, pods) and all(pod.stamp != workload.stamp for pod in pods):
        return observation.with_state(stuck_until=STILL_STUCK)
    return observation.with_state(stuck_until=min(observation.state.stuck_until, int(now)))


def eviction_hold(observation: Observation, now: float) -> Condition | None:
    """A freeze stops every eviction. A hold stops all but those that complete a rollback."""
    hold = frozen_after_rollout(observation, now)
    if not (hold or observation.record.pinned):
        being_delivered = observation._replace(changed=observation.verifying)
        hold = held_by_hand(observation, now) or held_source(being_delivered, now)
    return hold_on("its next eviction", hold)


def terms_for(observation: Observation, pods: Sequence[Pod], now: float) -> EvictionTerms:
    workload, record = observation.workload, observation.record
    verification = observation.state.verification
    began = record.rollout.time if record.rollout else 0
    old = {
        pod.uid
        for pod in pods
        # An update in place gives an old pod the new stamp.
        if pod.stamp != workload.stamp or (workload.stamp_blocker and pod.created < began - MARGIN)
    }
    # What a rollback goes back to has been proven before.
    verified = None if record.pinned else verification
    since, bake = (verified.began, verified.bake) if verified else (math.inf, 0)
    wanted, only_broken = workload.outdated_pods or (0, False)
    deadline = observation.selection.options.progress_deadline or USUAL_DEADLINE
    # After a failover, a late pod with another stamp is all that tells of an earlier eviction.
    is_late = any(pod.uid in old and pod.created > since + _STALE_CONTROLLER for pod in pods)
    evicted = since + _STALE_CONTROLLER if is_late else None
    # A deploy begins the verification again, but replaces no pod. So the pods from before it still
    # have to prove the value, and one that fails makes way for the new template.
    first = began if verified else math.inf
    terms = EvictionTerms(old, first, bake, deadline, len(pods) < wanted, only_broken)
    earlier = (pod for pod in pods if pod.created < since - MARGIN)
    failed = {pod.uid for pod in earlier if _has_failed(pod, terms, now)}
    held = [each.sources for each in observation.unknown if each.reason == Reason.SOURCE_RECREATED]
    # A change of another source still has to reach the pods.
    is_futile = any({*sources} >= {*record.changed} for sources in held)
    return terms._replace(old=old | failed, is_futile=is_futile, evicted=evicted)


def _has_failed(pod: Pod, terms: EvictionTerms, now: float) -> bool:
    unproven = _unproven([pod], terms, now)
    return unproven is not None and unproven.move is Move.FAILED


def without_permission(
    workload: Workload, selection: Selection, install: InstallSettings
) -> list[str]:
    """A namespace's `strategy: evict` draws a warning only where a stamp leaves old pods."""
    is_asked = workload.options.strategy or (workload.outdated_pods and selection.options.strategy)
    if not is_asked or selection.options.strategy != names.EVICT or install.evict_pods:
        return []
    return [f"{names.STRATEGY}: evict has no effect until the chart's evictPods is true"]
