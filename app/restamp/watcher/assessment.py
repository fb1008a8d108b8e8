"""Works out what the webhook would do to a workload, were it touched."""

from collections.abc import Mapping
from typing import NamedTuple

from restamp.cache.cluster import Cluster
from restamp.cache.observe import (
    Gathered,
    compare,
    gather,
    present_copies,
    unwatched,
    unwatched_missing,
)
from restamp.cache.views import LiveView, View
from restamp.features.observe.rules import with_observation
from restamp.model.conditions import NEWER_RECORD, Condition, StatusReason
from restamp.model.limits import LimitError
from restamp.model.options import NamespaceOptions
from restamp.model.source import SourceId
from restamp.model.workload import Workload
from restamp.selection.rules import Unmanaged
from restamp.selection.sources import past_limit
from restamp.stamp.compare import Comparison
from restamp.stamp.decision import update_record
from restamp.stamp.digest import Key
from restamp.stamp.notes import NO_NOTES, Notes
from restamp.stamp.noting import needs_writing, next_notes
from restamp.stamp.record import Record, record_of


class Assessment(NamedTuple):
    record: Record
    needs_recording: bool
    # Both None unless the workload is managed.
    gathered: Gathered | None = None
    diff: Comparison | None = None
    obstacle: Condition | None = None
    # What the notes should say, if they do not.
    notes: Notes | None = None
    # Those of its copies that exist.
    copies: Mapping[SourceId, str] = {}

    @property
    def can_roll(self) -> bool:
        return self.diff is not None and self.diff.can_roll


async def assess(
    workload: Workload,
    namespace: NamespaceOptions,
    cluster: Cluster,
    view: View,
    key: Key,
    doubt: bool,
) -> Assessment:
    """With `doubt`, a source that this process saw arrive counts as changed all the same."""
    if (record := record_of(workload)) is None:
        return Assessment(Record(), False, obstacle=NEWER_RECORD)
    try:
        gathered = await gather(workload, namespace, record, cluster.install, view)
    except LimitError as error:
        return Assessment(record, False, obstacle=past_limit(error))
    if isinstance(gathered, Unmanaged):
        return _unmanaged(workload, record, Condition(StatusReason.UNMANAGED, gathered.reason))
    diff = await compare(gathered, record, workload.copies, key, view, doubt)
    if diff.changed:
        diff.missing |= await unwatched_missing(gathered, cluster.install.source_kinds, view)
    others, now = await unwatched(gathered, key, view), cluster.clock.now()
    notes = next_notes(workload.id.namespace, record, diff, others, now, replaces_pods=False)
    notes = with_observation(notes, diff, gathered.selection.observes, now)
    notes = notes.model_copy(update={"stamp": workload.stamp})
    return Assessment(
        record,
        update_record(record, diff, workload, workload.copies) != record,
        gathered,
        diff,
        notes=notes if needs_writing(notes, record.notes) else None,
        copies=await present_copies(gathered, key, view, LiveView(cluster)),
    )


def _unmanaged(workload: Workload, record: Record, why: Condition) -> Assessment:
    notes = None if workload.notes is None else NO_NOTES
    return Assessment(record, workload.record is not None, obstacle=why, notes=notes)
