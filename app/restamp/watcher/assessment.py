"""Works out what the webhook would do to a workload, were it touched."""

from typing import NamedTuple

from restamp.core.changes import Changes
from restamp.core.digest import Key
from restamp.core.fallback import outlives_fallback
from restamp.core.policy import Namespace, Policy
from restamp.core.reach import shortfall
from restamp.core.reasons import Finding, Reason
from restamp.core.record import NewerFormatError, Record, decode_record
from restamp.core.rules import Unmanaged
from restamp.core.watching import TooManySourcesError
from restamp.core.workload import Workload
from restamp.kube.reading import Gathered, View, gather


class Assessment(NamedTuple):
    record: Record
    needs_recording: bool
    # Both None unless the workload is managed.
    gathered: Gathered | None = None
    changes: Changes | None = None
    obstacle: Finding | None = None

    def shortfall(self, workload: Workload) -> Finding | None:
        return shortfall(workload, self.record) if self.gathered else None

    @property
    def can_roll(self) -> bool:
        return self.changes is not None and self.changes.can_roll


async def assess(
    workload: Workload, namespace: Namespace, policy: Policy, view: View, key: Key, doubt: bool
) -> Assessment:
    """With `doubt`, a source that this process saw arrive counts as changed all the same."""
    try:
        record = decode_record(workload.record, workload.id.namespace)
    except NewerFormatError:
        message = "a later release of restamp wrote the record; upgrade restamp to manage it again"
        return Assessment(Record(), False, obstacle=Finding(Reason.NEWER_RECORD, message))
    has_record = workload.record is not None
    try:
        gathered = await gather(workload, namespace, record, policy, view)
    except TooManySourcesError as error:
        return Assessment(record, has_record, obstacle=Finding(Reason.TOO_MANY_SOURCES, str(error)))
    if isinstance(gathered, Unmanaged):
        return Assessment(record, has_record)
    changes = Changes(record, gathered.observed, key, "" if doubt else workload.created)
    is_behind = record.key_id != key.id or record.entries != changes.for_running_pods()
    is_behind = is_behind or outlives_fallback(workload, record)
    return Assessment(record, is_behind, gathered, changes)
