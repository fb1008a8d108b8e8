"""`restamp history`: a workload's revisions with their causes, and what restamp has rolled."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.output import Format, note, print_data, table
from restamp.cli.common.reader import ClusterReader, left_out
from restamp.cli.common.statuses import NO_ACCESS, stored_of
from restamp.cli.common.targets import Target
from restamp.cli.common.views import rollout_data
from restamp.errors import SuppressStatus, UsageError
from restamp.features.eviction.rules import MARGIN
from restamp.kube.events import Event, event_name
from restamp.kube.resources import EVENTS, Resource, name_of
from restamp.kube.revisions import Revision, revisions_of
from restamp.model.conditions import EventReason
from restamp.model.kinds.table import KINDS_WITH_REVISIONS
from restamp.model.names import CAUSE_PREFIX
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.text import listing
from restamp.model.times import parse_duration, parse_timestamp, timestamp
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.causes import ConfigRollout, described, rolled_back, rolled_for
from restamp.stamp.legacy import read_legacy
from restamp.stamp.record import BY_FAILURE, Record, Rollout
from restamp.stamp.state import NO_STATE, WorkloadState
from restamp.stamp.stored import load_record, record_or_empty
from restamp.stamp.write import same_template

# A controller makes the revision within so many seconds of the write.
_PROMPTLY = 60
_ROLLED_BACK = rolled_back(BY_FAILURE).removeprefix(CAUSE_PREFIX)


class CausedRevision(NamedTuple):
    revision: Revision
    cause: str
    # The config rollout that made this revision, if any.
    rollout: ConfigRollout | None

    @property
    def own_cause(self) -> str | None:
        """The change-cause, unless restamp wrote it."""
        given = self.revision.cause
        return given if given and not given.startswith(CAUSE_PREFIX) else None


async def revisions_named(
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
    workload, revisions = await revisions_named(reader, targets)
    return with_causes(workload, revisions, (await states_of(reader, [workload]))[workload.id])


async def states_of(
    reader: ClusterReader, workloads: Sequence[Workload]
) -> dict[WorkloadId, WorkloadState]:
    """What the watcher has kept of their rollouts. It is the past, so it need not be up to date."""
    states = {w.id: _legacy_state(w, w.record, w.notes) for w in workloads}
    with SuppressStatus(403, 404):
        stored = await stored_of(reader, workloads)
        return states | {key: status.state for key, status in stored.items()}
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
    last = record_in(workload, revision).rollout
    if last is None or last.superseded or last.time < workload.created - MARGIN:
        return None
    if earlier is None:
        is_prompt = abs(parse_timestamp(revision.created, 0) - last.time) < _PROMPTLY
        is_first = is_prompt or revision.cause == rolled_for(last.cause)
    else:
        before = record_in(workload, earlier).rollout
        is_later = before is None or (last.time, last.number) > (before.time, before.number)
        is_first = is_later and earlier.stamp != revision.stamp
    return last if is_first else None


def record_in(workload: Workload, revision: Revision) -> Record:
    stored = (revision.record, revision.notes, revision.stamp)
    return load_record(workload.id.namespace, *stored) or Record()


def _cause(workload: Workload, earlier: Revision | None, revision: Revision) -> str:
    if revision.cause or earlier is None:
        return revision.cause or ("created" if revision.number == 1 else "-")
    changes = template_changes(earlier, revision)
    # An adopted workload's first stamp is no sign of a change, but its record names one.
    has_change = earlier.stamp is not None or bool(record_in(workload, revision).changed)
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
    """restamp's rollouts and rollbacks in the last `seconds`, oldest first.

    An Event counts only where nothing else is left: a WorkloadStatus goes with its workload and
    keeps ten rollouts, and an operator's own pods have no such list.
    """
    since = reader.client.clock.now() - seconds
    # List Events first, so that a rollout which starts meanwhile is also found in a record.
    events = {name_of(e): e for e in await events_of(reader, EventReason.CONFIG_CHANGED)}
    workloads = await reader.find(targets)
    recent = [(w, obj) for w, obj in workloads if _latest(record_or_empty(w)) >= since]
    states, found, incomplete = await states_of(reader, [w for w, _ in recent]), [], []
    for workload, obj in recent:
        # A workload created from a saved manifest carries its predecessor's record.
        begins = max(since, workload.created - MARGIN)
        state = _with_recorded(states[workload.id], workload, workload.record, workload.notes)
        if _has_gap(state.rollouts, begins):  # its status was lost, or it is from before 0.3
            for revision in await _revisions(reader, workload, obj):
                state = _with_recorded(state, workload, revision.record, revision.notes)
        if _has_gap(state.rollouts, begins):
            incomplete.append(workload.kubectl_name)
        where = (workload.kind_name, workload.id.namespace, workload.id.name)
        found += [Rolled(r.time, *where, r.message, r) for r in state.rollouts if r.time >= begins]
        found += [Rolled(time, *where, _ROLLED_BACK) for time in state.rollbacks if time >= begins]
        for rollout in state.rollouts:
            event = Event(workload, EventReason.CONFIG_CHANGED, "", False, rollout.occurrence)
            events.pop((workload.id.namespace, event_name(event)), None)
    if incomplete:
        what = f"earlier rollouts of {listing(incomplete)} are no longer on record"
        reader.note(f"{what}, so any whose Events have expired are left out")
    uids = {workload.uid for workload, _ in workloads} if targets or reader.selector else None
    for about, left in ((mapping(e, "involvedObject"), e) for e in events.values()):
        if time_of(left) >= since and (uids is None or text(about, "uid") in uids):
            where = (text(about, "kind"), name_of(left)[0], text(about, "name"))
            found.append(Rolled(time_of(left), *where, text(left, "message")))
    return sorted(found, key=lambda rolled: (*rolled[:4], rolled.rollout is None))


def _with_recorded(
    state: WorkloadState, workload: Workload, record: str | None, notes: str | None
) -> WorkloadState:
    """Adds the rollout that a record names, if the state lacks it."""
    legacy = _legacy_state(workload, record, notes)
    last = (load_record(workload.id.namespace, record, None, None) or Record()).rollout
    rollouts = {rollout.occurrence: rollout for rollout in state.rollouts}
    if last and (recorded := described(last, legacy.rollouts)).occurrence not in rollouts:
        rollouts[recorded.occurrence] = recorded
    by_number = tuple(sorted(rollouts.values(), key=lambda rollout: rollout.number))
    return replace(state, rollouts=by_number, rollbacks=(*{*state.rollbacks, *legacy.rollbacks},))


def _has_gap(rollouts: Sequence[ConfigRollout], since: float) -> bool:
    numbers = {0, *(rollout.number for rollout in rollouts)}
    return any(r.time >= since and r.number - 1 not in numbers for r in rollouts)


async def _revisions(reader: ClusterReader, workload: Workload, obj: Json) -> list[Revision]:
    if kind := workload.id.kind.revisions:
        with SuppressStatus(403):
            return await revisions_of(reader.client, workload, obj)
        reader.note(left_out(Resource.of(kind)))
    return []


async def events_of(reader: ClusterReader, reason: str, *fields: str) -> list[Json]:
    """restamp's own Events with this reason, narrowed by further field selectors."""
    selector = ",".join(("source=restamp", f"reason={reason}", *fields))
    return await reader.listed(EVENTS, reader.namespace, fieldSelector=selector)


def time_of(event: Json) -> float:
    return parse_timestamp(text(event, "firstTimestamp"), 0)


def _latest(record: Record) -> float:
    return max(record.rollout.time, record.replaced or 0) if record.rollout else -math.inf


def parse_since(written: str) -> float:
    """A duration, which may also have days."""
    if days := re.fullmatch(r"([0-9]{1,4})d(.*)", written.strip()):
        return int(days[1]) * 86400 + parse_duration(days[2] or "0")
    return parse_duration(written)


def show_revisions(revisions: Sequence[CausedRevision], output: Format) -> None:
    items = [
        {
            "revision": found.revision.number,
            "created": found.revision.created,
            "snapshot": bool(found.revision.copies),
            "cause": found.cause,
            "changeCause": found.own_cause,
            "configRollout": rollout_data(found.rollout),
        }
        for found in revisions
    ]
    if not print_data(output, {"items": items}):
        rows = [
            (r.number, r.created, "yes" if r.copies else "no", _cause_cell(found))
            for found in revisions
            for r in [found.revision]
        ]
        table(("REVISION", "CREATED", "SNAPSHOT", "CAUSE"), rows)


def show_rolled(rolled: Sequence[Rolled], output: Format, with_namespace: bool) -> None:
    items = [
        {
            "time": timestamp(found.time),
            "kind": found.kind,
            "namespace": found.namespace,
            "name": found.name,
            "message": found.message,
            "configRollout": rollout_data(found.rollout),
        }
        for found in rolled
    ]
    if print_data(output, {"items": items}):
        return
    header = ("NAMESPACE", "TIME", "WORKLOAD", "WHY")
    rows = [
        (r.namespace, timestamp(r.time), f"{r.kind.lower()}/{r.name}", r.message) for r in rolled
    ]
    table(header, rows, shows={"NAMESPACE": with_namespace})
    if not rows:
        note("no rollout by restamp is on record for that time")


def _cause_cell(found: CausedRevision) -> str:
    cause = found.rollout.detailed(found.cause) if found.rollout else found.cause
    is_apart = found.own_cause not in (None, found.cause)
    return f"{cause}; change-cause: {found.own_cause}" if is_apart else cause
