"""A workload's revisions with their causes, and what restamp has rolled lately."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.statuses import NO_ACCESS
from restamp.cli.common.stored import stored_of
from restamp.cli.common.targets import Target
from restamp.errors import SuppressStatus, UsageError
from restamp.features.eviction.rules import MARGIN
from restamp.kube.client import METADATA_LIST
from restamp.kube.events import Event, event_name
from restamp.kube.resources import EVENTS, Resource, name_of
from restamp.kube.revisions import Revision, revisions_of
from restamp.model import names
from restamp.model.conditions import EventReason
from restamp.model.kinds.table import KINDS_WITH_REVISIONS
from restamp.model.names import CAUSE_PREFIX
from restamp.model.objects import Json, annotations, controller_of, entries, mapping, text
from restamp.model.text import listing
from restamp.model.times import parse_timestamp
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.causes import ConfigRollout, described, rolled_back, rolled_for
from restamp.stamp.legacy import read_legacy
from restamp.stamp.record import BY_FAILURE, Record, Rollout
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.stamp.stored import load_record, record_or_empty
from restamp.stamp.write import same_template

# A controller makes the revision within so many seconds of the write.
_PROMPTLY = 60


class CausedRevision(NamedTuple):
    revision: Revision
    cause: str
    # The config rollout that made this revision, if any.
    rollout: ConfigRollout | None

    @property
    def users_cause(self) -> str | None:
        """The change-cause, unless restamp wrote it."""
        given = self.revision.cause
        return given if given and not given.startswith(CAUSE_PREFIX) else None


async def history(
    reader: ClusterReader, targets: Sequence[Target]
) -> tuple[Workload, list[Revision]]:
    kind = targets[0].kind if len(targets) == 1 and targets[0].name else ""
    if isinstance(kind, str) or not kind.revisions:
        raise UsageError(f"name one {KINDS_WITH_REVISIONS}, such as deploy/web")
    ((workload, obj),) = await reader.find(targets)
    return workload, await revisions_of(reader.client, workload, obj)


async def caused_revisions(
    reader: ClusterReader, targets: Sequence[Target]
) -> list[CausedRevision]:
    workload, revisions = await history(reader, targets)
    return with_causes(workload, revisions, (await states_of(reader, [workload]))[workload.id])


async def states_of(
    reader: ClusterReader, workloads: Sequence[Workload]
) -> dict[WorkloadId, WorkloadState]:
    """What the watcher has kept of their rollouts. It is the past, so it need not be up to date."""
    states = {w.id: _legacy_state(w, w.record, w.notes) for w in workloads}
    with SuppressStatus(403, 404):
        return states | {
            k: found.state for k, found in (await stored_of(reader, workloads)).items()
        }
    reader.note(f"changed keys are left out: {NO_ACCESS}")
    return states


def _legacy_state(workload: Workload, record: str | None, notes: str | None) -> WorkloadState:
    legacy = read_legacy(workload.id.namespace, record, notes, None)
    return legacy.state if legacy else NO_STATE


def with_causes(
    workload: Workload, revisions: Sequence[Revision], state: WorkloadState
) -> list[CausedRevision]:
    found = []
    for earlier, revision in zip([None, *revisions], revisions, strict=False):
        last = _config_rollout(workload, earlier, revision)
        noted = _legacy_state(workload, revision.record, revision.notes).rollouts
        rollout = described(last, (*state.rollouts, *noted)) if last else None
        cause = rolled_for(rollout.cause) if rollout else _cause(workload, earlier, revision)
        if rollout and earlier and revision.cause != cause:
            # A paused workload takes a new template and changed config in one revision.
            cause = ", ".join([*template_changes(earlier, revision), cause])
        found.append(CausedRevision(revision, cause, rollout))
    # A StatefulSet or DaemonSet takes an earlier revision back, and leaves its annotations.
    if found and record_or_empty(workload).pinned == BY_FAILURE:
        found[-1] = found[-1]._replace(cause=rolled_back(BY_FAILURE), rollout=None)
    return found


def _config_rollout(
    workload: Workload, earlier: Revision | None, revision: Revision
) -> Rollout | None:
    """The config rollout that created this revision, if any.

    Later revisions inherit the record, and it is not marked `superseded` if the webhook was not
    called, so only the first revision that carries a rollout counts.
    """
    last = _record(workload, revision).rollout
    if last is None or last.superseded or last.time < parse_timestamp(workload.created, 0) - MARGIN:
        return None
    if earlier is None:
        is_prompt = abs(parse_timestamp(revision.created, 0) - last.time) < _PROMPTLY
        is_first = is_prompt or revision.cause == rolled_for(last.cause)
    else:
        before = _record(workload, earlier).rollout
        is_later = before is None or (last.time, last.number) > (before.time, before.number)
        is_first = is_later and earlier.stamp != revision.stamp
    return last if is_first else None


def _record(workload: Workload, revision: Revision) -> Record:
    stored = (revision.record, revision.notes, revision.stamp)
    return load_record(workload.id.namespace, *stored) or Record()


def _cause(workload: Workload, earlier: Revision | None, revision: Revision) -> str:
    if revision.cause or earlier is None:
        return revision.cause or ("created" if revision.number == 1 else "-")
    changes = template_changes(earlier, revision)
    # An adopted workload's first stamp is no sign of a change, but its record names one.
    has_change = earlier.stamp is not None or bool(_record(workload, revision).changed)
    return ", ".join(
        changes + ["config changed"] * (has_change and earlier.stamp != revision.stamp)
    )


def template_changes(old: Revision, new: Revision) -> list[str]:
    before, after = (
        {text(c, "name"): text(c, "image") for c in entries(r.template["spec"], "containers")}
        for r in (old, new)
    )
    images = [
        f"image {before[n]} to {after[n]}" for n in after if before.get(n, after[n]) != after[n]
    ]
    return images or (
        [] if same_template(new.kind, old.template, new.template) else ["template edited"]
    )


class Rolled(NamedTuple):
    time: float
    kind: str
    namespace: str
    name: str
    message: str
    # None for a rollback, and where only an Event is left.
    rollout: ConfigRollout | None = None


async def rolled_within(
    reader: ClusterReader, targets: Sequence[Target], seconds: float
) -> list[Rolled]:
    """restamp's rollouts and rollbacks in the last `seconds`, oldest first."""
    since = reader.client.clock.now() - seconds
    # List Events first, so that a rollout which starts meanwhile is also found in a record.
    events = {name_of(e): e for e in await events_of(reader, EventReason.CONFIG_CHANGED)}
    workloads = [workload for workload, _ in await reader.find(targets)]
    recent = [w for w in workloads if _latest(record_or_empty(w)) >= since]
    earlier, found, incomplete = await _of_revisions(reader, recent), [], []
    states = await states_of(reader, recent)
    for workload in recent:
        stored = [*earlier[workload.uid], (workload.record, workload.notes)]
        known = [states[workload.id], *(_legacy_state(workload, *each) for each in stored)]
        rollouts = _rollouts(workload, [record for record, _ in stored], known)
        for rollout in rollouts:
            event = Event(workload, EventReason.CONFIG_CHANGED, "", False, rollout.occurrence)
            events.pop((workload.id.namespace, event_name(event)), None)
        # A workload created from a saved manifest carries its predecessor's record.
        begins = max(since, parse_timestamp(workload.created, 0) - MARGIN)
        rollouts, numbers = [r for r in rollouts if r.time >= begins], {r.number for r in rollouts}
        where = (workload.kind_name, workload.id.namespace, workload.id.name)
        found += [Rolled(rollout.time, *where, rollout.message, rollout) for rollout in rollouts]
        message = rolled_back(BY_FAILURE).removeprefix(names.CAUSE_PREFIX)
        rollbacks = {time for state in known for time in state.rollbacks}
        found += [Rolled(time, *where, message) for time in rollbacks if time >= begins]
        if any(rollout.number > 1 and rollout.number - 1 not in numbers for rollout in rollouts):
            incomplete.append(workload.kubectl_name)
    if incomplete:
        what = f"earlier rollouts of {listing(incomplete)} are no longer on record"
        reader.note(f"{what}, so any whose Events have expired are left out")
    uids = {workload.uid for workload in workloads} if targets or reader.selector else None
    for about, left in ((mapping(e, "involvedObject"), e) for e in events.values()):
        if time_of(left) >= since and (uids is None or text(about, "uid") in uids):
            where = (text(about, "kind"), name_of(left)[0], text(about, "name"))
            found.append(Rolled(time_of(left), *where, text(left, "message")))
    return sorted(found, key=lambda rolled: (*rolled[:4], rolled.rollout is None))


async def events_of(reader: ClusterReader, reason: str, *fields: str) -> list[Json]:
    """restamp's own Events with this reason, narrowed by further field selectors."""
    selector = ",".join(("source=restamp", f"reason={reason}", *fields))
    return await reader.listed(EVENTS, reader.namespace, fieldSelector=selector)


def time_of(event: Json) -> float:
    return parse_timestamp(text(event, "firstTimestamp"), 0)


def _latest(record: Record) -> float:
    return max(record.rollout.time, record.replaced or 0) if record.rollout else -math.inf


def _rollouts(
    workload: Workload, records: Sequence[str | None], states: Sequence[WorkloadState]
) -> list[ConfigRollout]:
    """The distinct rollouts in these records and states. A state also has the changed keys."""
    loaded = (load_record(workload.id.namespace, record, None, None) for record in records)
    bare = [described(record.rollout, ()) for record in loaded if record and record.rollout]
    found = sorted((*bare, *(r for s in states for r in s.rollouts)), key=lambda r: bool(r.keys))
    return sorted({r.occurrence: r for r in found}.values(), key=lambda rollout: rollout.number)


async def _of_revisions(
    reader: ClusterReader, workloads: Sequence[Workload]
) -> dict[str, list[tuple[str | None, str | None]]]:
    """The record and the notes of each workload's revisions, by its uid. Lists only metadata."""
    found: dict[str, list[tuple[str | None, str | None]]] = {w.uid: [] for w in workloads}
    places = {(w.id.kind.revisions, w.id.namespace) for w in workloads if w.id.kind.revisions}
    for kind, namespace in sorted(places):
        for item in await reader.listed(Resource.of(kind), namespace, METADATA_LIST):
            if (owner := controller_of(item)) and owner.uid in found:
                own = annotations(item)
                found[owner.uid].append((own.get(names.RECORD), own.get(names.NOTES)))
    return found
