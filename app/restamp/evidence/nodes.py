"""The nodes that may serve an earlier source's content.

A kubelet stops watching an immutable source, and keeps its content for as long as any pod on its
node names it. If the source is deleted and created again, new pods there still get the old one.
"""

import math
from collections.abc import Collection
from dataclasses import replace

from restamp.evidence.history import MARGIN, NO_NODES, History, StateKind
from restamp.evidence.rule import EVERY_NODE, were_all_the_same
from restamp.model.pod import Container, Pod
from restamp.model.source import SourceMeta
from restamp.stamp.compare import Compared
from restamp.stamp.record import ABSENT, AWAITED

_MOST_NODES = 1000


def with_cached_nodes(before: History, after: History, created: float) -> History:
    """Sets `pods_before` if a node may hold an earlier source. `with_nodes` then finds the nodes.

    `created` is the live source's creation time.
    """
    live = after.live
    if after.states == before.states or not live.is_known:
        return after
    last = next((state for state in reversed(before.states) if state.is_known), None)
    # An immutable source may have come and gone in the time that the history did not see.
    unseen = after.holds_unseen if before.live.is_known else after.holds_unseen or None
    if last is None and (unseen or live.is_immutable):
        return replace(after, pods_before=live.since, holds_unseen=unseen)
    if last is None and live.kind is StateKind.CONTENT:
        # Nothing is known of earlier sources, but a pod that ran before this one existed had one.
        return replace(after, pods_before=created - 1, holds_unseen=unseen)
    # A source that is immutable now may have been so in a gap too, under another uid.
    may_hide_one = live.is_immutable and not before.live.is_known
    if last and (last.is_immutable or may_hide_one) and last.uid != live.uid:
        return replace(after, pods_before=live.since + MARGIN, holds_unseen=unseen)
    return after


def shows_earlier_source(history: History, uid: str) -> bool:
    """Whether a node may hold an immutable source that came before the one with this uid."""
    others = history.other_immutable(uid)
    if history.nodes or history.pods_before is not None:
        return bool(others or history.holds_unseen)
    return history.live in others


def ran_on_earlier_source(history: History, pods: Collection[Pod], live: SourceMeta) -> bool:
    """Whether a container that needs the source is older than it, so that there was another.

    A source that is immutable now is taken to have been so.
    """
    is_new_to_history = history.pods_before is not None and history.is_of_one_source
    return (is_new_to_history and live.immutable) and any(
        (container.started or math.inf) + MARGIN < live.created
        for pod in pods
        for container in pod.containers
        if any(r.source == history.source and r.required for r in container.references)
    )


def with_unseen_source(history: History, now: float) -> History:
    """For an earlier, immutable source that the history lacks. Any pod's node may hold it."""
    return replace(history, holds_unseen=True, pods_before=now + MARGIN)


def with_nodes(history: History, pods: Collection[Pod]) -> History:
    """Brings the nodes up to date. `pods` are all that read the source."""
    nodes = _nodes_of(history, pods)
    if EVERY_NODE not in history.nodes:
        nodes &= history.nodes
    if history.pods_before is not None:
        nodes |= _nodes_of(history, pods, history.pods_before)
    if len(nodes) > _MOST_NODES:  # keeps the stored object small
        nodes = frozenset({EVERY_NODE})
    unseen = history.holds_unseen if nodes else False
    return replace(history, nodes=nodes or NO_NODES, pods_before=None, holds_unseen=unseen)


def was_there(history: History, pod: Pod, behind: float | None) -> bool:
    """Whether a pod that the watch brings late may have held an immutable source as that went.

    `behind` is the time since which a broken watch may have missed other pods on its node.
    """
    others = history.other_immutable(history.live.uid)
    if not (others and _nodes_of(history, [pod])):
        return False
    went = history.states[history.states.index(others[-1]) + 1].since
    # A start in that second may have come first. A watch that kept up would have shown if it did.
    started = (pod.started or math.inf) + (behind is None)
    return (behind or math.inf) <= history.live.since or started <= went


def _nodes_of(history: History, pods: Collection[Pod], before: float = math.inf) -> frozenset[str]:
    """The nodes that may have fetched the source by that time, for one of these pods."""
    was_immutable = history.was_immutable
    return frozenset(
        pod.node
        for pod in pods
        for container in pod.containers
        if pod.node and any(r.source == history.source for r in container.references)
        if _first_fetch(pod, container, was_immutable) <= before
    )


def _first_fetch(pod: Pod, container: Container, was_immutable: bool) -> float:
    # The status of a container that has restarted no longer says when it first ran.
    if was_immutable or container.previous_end is not None:
        return pod.created
    # The pod may only have waited for its source to be created.
    return container.started or math.inf


def is_recreated(
    compared: Compared, live: SourceMeta | None, history: History | None, was: bool
) -> bool:
    """Whether a node may give new pods an earlier, immutable source with other content.

    `was` says that this has been so, which a history that has begun again cannot show.
    """
    if _came_with_a_change(compared, live, history):
        return True
    if history is None:
        return was
    if not history.nodes and history.pods_before is None:
        return False
    if history.holds_unseen is None and (was or not history.is_of_one_source):
        return True
    return not were_all_the_same(history, compared.live.scope) or bool(history.holds_unseen)


def _came_with_a_change(
    compared: Compared, live: SourceMeta | None, history: History | None
) -> bool:
    """Whether the change that the record has yet to take replaced an immutable source."""
    states, recorded = history.states if history else (), compared.recorded
    # A node goes on serving an optional source that has only been deleted, too.
    if not recorded or (live and not compared.differs):
        return False
    digest, scope = compared.live
    earlier = history.other_immutable(live.uid) if history and live else []
    existed = recorded.digest not in (ABSENT, AWAITED)
    # If it had gone before the stamp, and the history has seen it go, the history's nodes tell.
    may_be_held = existed or (states and states[-1] in earlier)
    if may_be_held and any(state.digest(scope) != digest for state in earlier):
        return True
    is_known = any(state.digest(recorded.scope) == recorded.digest for state in states)
    # Without the recorded state, a source that is immutable now is taken to have been so.
    return existed and not is_known and (compared.was_immutable or bool(live and live.immutable))
