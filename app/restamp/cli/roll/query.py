"""Rolls stale workloads now, past their holds."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.consumers import Question, find_readers
from restamp.cli.common.pod_views import advice_on
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import Row, statuses
from restamp.cli.common.targets import Target, is_named
from restamp.errors import ApiError, UserError
from restamp.evidence.readers import Reader
from restamp.evidence.rule import Has, UnknownReason
from restamp.kube.client import Reply
from restamp.kube.resources import path_of
from restamp.model import names
from restamp.model.conditions import HOLDS, Condition, Reason, StatusReason
from restamp.model.objects import Json
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import read_workload
from restamp.stamp.compare import State
from restamp.stamp.request import AnyTouchRequest, Refresh, TouchRequest, WarningCode, warnings_with
from restamp.stamp.stored import record_or_empty
from restamp.watcher.status import WorkloadStatus

_OBSERVED = f"{WarningCode.OBSERVED}; use kubectl rollout restart, or end observe mode"
_WITH_CURRENT_CONFIG = (WorkloadStatus.CURRENT, WorkloadStatus.ROLLING, WorkloadStatus.BAKING)


class RollResult(NamedTuple):
    report: WorkloadReport
    is_ok: bool
    message: str


async def roll(
    reader: ClusterReader, targets: Sequence[Target], force: bool = False, dry_run: bool = False
) -> AsyncIterator[RollResult]:
    """Rolls the stale targets. A dry run sends the same touches, and nothing is stored."""
    rows, is_by_name = await statuses(reader, targets), any(target.name for target in targets)
    for row in rows:
        status, was_named = row.status, is_named(row.report.workload, targets)
        is_unrendered = any(c.reason == StatusReason.TEMPLATE_PENDING for c in row.conditions[:1])
        if is_unrendered:
            yield RollResult(row.report, False, f"not rolled: {status.detail}")
        elif status.word is WorkloadStatus.WOULD_ROLL:
            yield RollResult(row.report, False, _OBSERVED)
        elif status.word in (WorkloadStatus.STALE, WorkloadStatus.HELD) and status.sources:
            yield await _roll_one(reader, row, is_by_name, force, dry_run)
        elif not row.report.is_verified and row.conditions[0].is_stopped:
            # There will be no status, but the webhook rolls it only if a source has changed.
            yield await _roll_one(reader, row, is_by_name, force, dry_run)
        elif status.word is WorkloadStatus.UNMANAGED:
            if was_named:
                yield RollResult(row.report, False, f"not managed: {status.detail}")
        elif status.word is WorkloadStatus.PINNED:
            how = "pinned; correct the source, or try its value again by kubectl rollout restart"
            yield RollResult(row.report, not was_named, f"not rolled: {how}")
        elif status.word is WorkloadStatus.BLOCKED or not row.report.is_verified:
            yield RollResult(row.report, False, f"not rolled: {status.word} ({status.detail})")
        elif was_named and status.word in _WITH_CURRENT_CONFIG:
            yield RollResult(row.report, True, "already has its current config")
        elif was_named:
            found = f"{status.word} ({status.detail})"
            yield RollResult(row.report, True, f"has no config change to roll; it is {found}")


async def _roll_one(
    reader: ClusterReader, row: Row, is_by_name: bool, force: bool, dry_run: bool
) -> RollResult:
    report, canary = row.report, row.find(Reason.CANARY)
    if canary and not is_by_name:
        return RollResult(report, True, f"skipped: {canary.message}; name it to roll it anyway")
    if (freeze := report.freeze) and report.is_frozen and not force:
        return RollResult(report, False, _unless_forced(freeze))
    if (stop := _stop(row)) and not (force or is_by_name):
        return RollResult(report, False, _unless_forced(stop))
    try:
        reply = await _touch(reader, report, _request(row, force), dry_run)
    except ApiError as error:
        return RollResult(report, False, f"not rolled: {error}")
    if warnings_with(WarningCode.FROZEN, reply.warnings):
        return RollResult(report, False, WarningCode.FROZEN)
    if cause := _new_rollout(reader, report, reply.body):
        return RollResult(report, True, _rolled(listing(row.status.sources) or cause, dry_run))
    if not report.is_verified:
        return RollResult(report, False, f"not rolled: unknown ({row.status.detail})")
    return RollResult(report, False, "not rolled: the webhook did not answer; run restamp doctor")


async def _touch(
    reader: ClusterReader, report: WorkloadReport, request: AnyTouchRequest, dry_run: bool
) -> Reply:
    try:
        return await reader.client.touch(path_of(report.workload.id), request, dry_run=dry_run)
    except ApiError as error:
        if error.status == 403 and "cannot patch" in str(error):
            raise UserError("roll needs permission to patch the workloads: the edit role") from None
        raise


def _new_rollout(reader: ClusterReader, report: WorkloadReport, reply: Json) -> str | None:
    """The cause of the rollout that a touch has begun."""
    after = record_or_empty(read_workload(*report.workload.id[:2], reply, reader.install)).rollout
    before = report.last_rollout
    return after.cause if after and after.number != (before and before.number) else None


def _request(row: Row, force: bool) -> AnyTouchRequest:
    workload = row.report.workload
    changed = row.report.explanation.in_state(State.CHANGED)
    if not row.status.sources or any(source.kind in names.SOURCE_KINDS for source in changed):
        return TouchRequest.FORCE if force else TouchRequest.ROLL
    # Its record agrees, and the leader has found that the pods lack a change.
    return Refresh.of(workload, SourceId.parse(row.status.sources[0], workload.id.namespace), force)


def _rolled(cause: str, dry_run: bool) -> str:
    return f"{'would roll' if dry_run else 'rolled'} for {cause}"


def _unless_forced(hold: Condition) -> str:
    return f"not rolled: {hold.message}; --force passes that"


def _stop(row: Row) -> Condition | None:
    """Why a rollout would give it a value that has failed, whatever else holds it too."""
    for source in row.report.explanation.sources:
        for failed in source.failures:
            name = source.id.seen_from(row.report.workload.id.namespace)
            why = (
                f"this value of {name} has failed in {failed.kind}/{failed.name}: {failed.failure}"
            )
            return Condition(Reason.REJECTED, why)
    stops = (c for c in row.conditions if c.reason in HOLDS and c.is_stopped)
    return next(stops, None) or row.find(Reason.REJECTED)


async def roll_consumers(
    reader: ClusterReader, question: Question, force: bool = False, dry_run: bool = False
) -> AsyncIterator[tuple[str, str, bool, str]]:
    """Rolls each consumer with a pod that is not `new`. Yields (namespace, name, ok, message)."""
    findings = await find_readers(reader, question)
    if findings.unread:
        raise findings.unread_error()
    consumers: dict[tuple[str, str], list[Reader]] = {}
    for found in findings.readers:
        if found.answer.has is not Has.NEW:
            consumers.setdefault((found.pod.namespace, found.consumer), []).append(found)
    for (namespace, consumer), found_in in consumers.items():
        first = found_in[0]
        if first.workload is None or first.answer.unknown_reason is UnknownReason.TEMPLATE:
            yield namespace, consumer, True, f"not rolled: {advice_on(first)}"
            continue
        target = Target(first.workload.id.kind, first.workload.id.name)
        rows = await statuses(replace(reader, namespace=namespace), [target])
        row = next(row for row in rows if row.report.workload.id == first.workload.id)
        yield namespace, consumer, *await _refresh(reader, row, found_in, force, dry_run)


async def _refresh(
    reader: ClusterReader, row: Row, readers: Sequence[Reader], force: bool, dry_run: bool
) -> tuple[bool, str]:
    report, status, _ = row
    watched, workload = set(report.explanation.watched), report.workload
    watched |= {r.source for r in readers if r.container not in workload.containers}
    if report.explanation.unmanaged or watched.isdisjoint(found.source for found in readers):
        return True, f"not rolled: {advice_on(readers[0])}"
    # The pods of an earlier stamp are being replaced already, unless the record shows a change.
    changed = {source.id for source in report.explanation.in_state(State.CHANGED)}
    sources = sorted(
        watched & {r.source for r in readers if r.source in changed or r.is_worth_a_roll}
    )
    if report.explanation.is_observed:
        return False, _OBSERVED
    if canary := row.find(Reason.CANARY):
        return True, f"skipped: {canary.message}; name it to roll it anyway"
    cannot_roll = status.word in (WorkloadStatus.BLOCKED, WorkloadStatus.PINNED)
    if not report.is_verified or cannot_roll:
        return False, f"not rolled: {status.word} ({status.detail})"
    if (hold := (report.freeze if report.is_frozen else None) or _stop(row)) and not force:
        return False, _unless_forced(hold)
    # One rollout refreshes every source, so stop at the first touch that starts one.
    for source in sources:
        try:
            reply = await _touch(reader, report, Refresh.of(workload, source, force), dry_run)
        except ApiError as error:
            return False, f"not rolled: {error}"
        if warnings_with(WarningCode.FROZEN, reply.warnings):
            return False, WarningCode.FROZEN
        if _new_rollout(reader, report, reply.body):
            return True, _rolled(source.seen_from(source.namespace), dry_run)
    return True, f"already stamped with it; {advice_on(readers[0])}"
