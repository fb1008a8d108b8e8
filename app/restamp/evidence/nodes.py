"""The nodes that may serve an earlier source's content.

A kubelet stops watching an immutable source, and keeps its content for as long as any pod on its
node names it. If the source is deleted and created again, new pods there still get the old one.
"""

import math
from collections.abc import Collection
from dataclasses import replace

from restamp.evidence.history import History, StateKind
from restamp.evidence.rule import MARGIN
from restamp.model.pod import Pod

_MOST_NODES = 1000


def with_cached_nodes(before: History, after: History, created: float) -> History:
    """Notes from when on no node can have an earlier immutable source. `with_nodes` names them."""
    live = after.live
    if after.states == before.states or not live.is_known:
        return after
    last = next((state for state in reversed(before.states) if state.is_known), None)
    if last is None and live.kind is StateKind.CONTENT:
        # Nothing is known of earlier ones. A pod from before this one was created proves one.
        return replace(after, pods_before=live.since if live.is_immutable else created - 1)
    if last and last.is_immutable and last.uid != live.uid:
        return replace(after, pods_before=live.since + MARGIN)
    return after


def with_nodes(history: History, pods: Collection[Pod]) -> History:
    """Brings the nodes up to date. `pods` are all that read the source."""
    nodes = _nodes_of(history, pods) & history.nodes
    if history.pods_before is not None:
        nodes |= _nodes_of(history, pods, history.pods_before)
    if len(nodes) > _MOST_NODES:  # so every node stays in doubt, and the object stays small
        return replace(
            history, nodes=frozenset(), pods_before=history.pods_before or history.live.since
        )
    return replace(history, nodes=nodes, pods_before=None)


def _nodes_of(history: History, pods: Collection[Pod], before: float = math.inf) -> frozenset[str]:
    # A pod that waits for its source has given the node nothing, unless one has existed.
    is_immutable = any(state.is_immutable for state in history.states)
    return frozenset(
        pod.node
        for pod in pods
        for container in pod.containers
        if pod.node and any(r.source == history.source for r in container.references)
        if (container.started or (pod.created if is_immutable else math.inf)) <= before
    )
