"""A workload's revisions with their causes, and what restamp has rolled lately."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.targets import Target
from restamp.errors import UsageError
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
from restamp.model.workload import Workload
from restamp.stamp.causes import ConfigRollout, last_config_rollout, rolled_back, rolled_for
from restamp.stamp.record import BY_FAILURE, Record, load_record, record_or_empty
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


def with_causes(workload: Workload, revisions: Sequence[Revision]) -> list[CausedRevision]:
    found = []
    for earlier, revision in zip([None, *revisions], revisions, strict=False):
        rollout = _config_rollout(workload, earlier, revision)
        cause = rolled_for(rollout.cause) if rollout else _cause(earlier, revision)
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
) -> ConfigRollout | None:
    """The config rollout that created this revision, if any.

    Later revisions inherit the record, and it is not marked `superseded` if the webhook was not
    called, so only the first revision that carries a rollout counts.
    """
    record = _record(workload, revision)
    last = record.rollout
    if last is None or last.superseded or last.time < parse_timestamp(workload.created, 0) - MARGIN:
        return None
    if earlier is None:
        is_prompt = abs(parse_timestamp(revision.created, 0) - last.time) < _PROMPTLY
        is_first = is_prompt or revision.cause == rolled_for(last.cause)
    else:
        before = _record(workload, earlier).rollout
        is_later = before is None or (last.time, last.number) > (before.time, before.number)
        is_first = is_later and earlier.stamp != revision.stamp
    return last_config_rollout(record) if is_first else None


def _record(workload: Workload, revision: Revision) -> Record:
    stored = (revision.record, revision.notes, revision.stamp)
    return load_record(workload.id.namespace, *stored) or Record()


def _cause(earlier: Revision | None, revision: Revision) -> str:
    if revision.cause or earlier is None:
        return revision.cause or ("created" if revision.number == 1 else "-")
    changes = template_changes(earlier, revision)
    return ", ".join(changes + ["config changed"] * (earlier.stamp not in (None, revision.stamp)))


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
    earlier, found, incomplete = await _revisions_records(reader, recent), [], []
    for workload in recent:
        records = [*earlier.get(workload.uid, ()), record_or_empty(workload)]
        rollouts = _rollouts(records)
        for rollout in rollouts:
            event = Event(workload, EventReason.CONFIG_CHANGED, "", False, rollout.occurrence)
            events.pop((workload.id.namespace, event_name(event)), None)
        # A workload created from a saved manifest carries its predecessor's record.
        begins = max(since, parse_timestamp(workload.created, 0) - MARGIN)
        rollouts, numbers = [r for r in rollouts if r.time >= begins], {r.number for r in rollouts}
        where = (workload.kind_name, workload.id.namespace, workload.id.name)
        found += [Rolled(rollout.time, *where, rollout.message, rollout) for rollout in rollouts]
        message = rolled_back(BY_FAILURE).removeprefix(names.CAUSE_PREFIX)
        rollbacks = {record.notes.rolled_back for record in records}
        found += [Rolled(time, *where, message) for time in rollbacks if time and time >= begins]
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
    return max(record.rollout.time, record.notes.rolled_back or 0) if record.rollout else -math.inf


def _rollouts(records: Sequence[Record]) -> list[ConfigRollout]:
    """The distinct rollouts in these records, preferring a record that names the changed keys."""
    found = sorted(filter(None, map(last_config_rollout, records)), key=lambda r: bool(r.keys))
    return sorted({r.occurrence: r for r in found}.values(), key=lambda rollout: rollout.number)


async def _revisions_records(
    reader: ClusterReader, workloads: Sequence[Workload]
) -> dict[str, list[Record]]:
    """The records on each workload's revisions, by workload uid. Lists only metadata."""
    found: dict[str, list[Record]] = {workload.uid: [] for workload in workloads}
    places = {(w.id.kind.revisions, w.id.namespace) for w in workloads if w.id.kind.revisions}
    for kind, namespace in sorted(places):
        for item in await reader.listed(Resource.of(kind), namespace, METADATA_LIST):
            if (owner := controller_of(item)) and owner.uid in found:
                encoded, notes = map(annotations(item).get, (names.RECORD, names.NOTES))
                found[owner.uid].append(load_record(namespace, encoded, notes, None) or Record())
    return found
