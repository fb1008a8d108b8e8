"""The pods that `kubectl delete --cascade=orphan` leaves, as when a StatefulSet's volumes grow.

The workload that is created again adopts them, and replaces them unless it has their stamp.
"""

from collections.abc import Callable, Sequence

from restamp.evidence.delivery import Watch, not_new
from restamp.evidence.history import History
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.stamp.compare import Comparison
from restamp.stamp.record import Record


def orphan_to_keep(
    orphans: Sequence[Pod],
    diff: Comparison,
    history_of: Callable[[SourceId], History | None],
    now: float,
) -> Pod | None:
    """The latest of them, unless one is older than a change, or a history is behind the source."""
    watches = []
    for source, (usage, found) in diff.watched.items() if orphans else ():
        history = history_of(source)
        if not (history and history.has_reached(found)):
            return None
        watches.append(Watch(history, usage.scope, 0))
    if any(
        each.answer.is_older for each in not_new(diff.workload, Record(), orphans, watches, now)
    ):
        return None
    return max(orphans, key=lambda pod: pod.created, default=None)
