"""`restamp roll`: rolls stale workloads now, past their holds."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import replace

from restamp.cli.common.consumers import find_readers
from restamp.cli.common.output import say
from restamp.cli.common.pod_views import advice_on
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import Row, statuses
from restamp.cli.common.targets import Question, Target, is_named
from restamp.errors import ApiError, UserError
from restamp.evidence.readers import Reader
from restamp.evidence.rule import Has, UnknownReason
from restamp.kube.resources import path_of
from restamp.model import names
from restamp.model.conditions import HOLDS, Condition, Reason, StatusReason
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import read_workload
from restamp.stamp.compare import State
from restamp.stamp.request import AnyTouchRequest, Refresh, TouchRequest, WarningCode, warnings_with
from restamp.stamp.stored import record_or_empty
from restamp.watcher.status import WorkloadStatus

_OBSERVED = f"{WarningCode.OBSERVED}; use kubectl rollout restart, or end observe mode"
_WITH_CURRENT_CONFIG = (WorkloadStatus.CURRENT, WorkloadStatus.ROLLING, WorkloadStatus.BAKING)


# Whether it went well, and the message.
Result = tuple[bool, str]


async def roll_and_show(
    reader: ClusterReader,
    targets: Sequence[Target],
    question: Question | None,
    force: bool,
    dry_run: bool,
) -> list[bool]:
    """Prints each result as it comes, and returns which went well."""
    results = (
        roll_consumers(reader, question, force, dry_run)
        if question
        else roll(reader, targets, force, dry_run)
    )
    went_well = []
    async for namespace, name, is_ok, message in results:
        say(f"{reader.prefix(namespace)}{name} {message}")
        went_well.append(is_ok)
    return went_well


async def roll(
    reader: ClusterReader, targets: Sequence[Target], force: bool = False, dry_run: bool = False
) -> AsyncIterator[tuple[str, str, bool, str]]:
    """Rolls the stale targets. Yields (namespace, name, ok, message).

    A dry run sends the same touches, and nothing is stored.
    """
    is_by_name = any(target.name for target in targets)
    for row in await statuses(reader, targets):
        report, status, conditions = row
        is_stale = status.word in (WorkloadStatus.STALE, WorkloadStatus.HELD) and status.sources
        # There will be no status, but the webhook rolls it only if a source has changed.
        is_unjudged = not report.is_verified and conditions[0].is_stopped
        result: Result | None
        if conditions and conditions[0].reason == StatusReason.TEMPLATE_PENDING:
            result = False, f"not rolled: {status.detail}"
        elif is_stale or is_unjudged:
            result = await _roll_one(reader, row, is_by_name, force, dry_run)
        else:
            result = _why_not(row, is_named(report.workload, targets))
        if result:
            yield report.workload.id.namespace, report.name, *result


def _why_not(row: Row, was_named: bool) -> Result | None:
    """For a workload that is not stale. None if it is not worth a line."""
    word, detail, *_ = row.status
    if word is WorkloadStatus.WOULD_ROLL:
        return False, _OBSERVED
    if word is WorkloadStatus.PINNED:
        how = "pinned; correct the source, or try its value again by kubectl rollout restart"
        return not was_named, f"not rolled: {how}"
    if word is WorkloadStatus.BLOCKED or row.report.is_unknown:
        return False, f"not rolled: {word} ({detail})"
    if not was_named:
        return None
    if word is WorkloadStatus.UNMANAGED:
        return False, f"not managed: {detail}"
    if word in _WITH_CURRENT_CONFIG:
        return True, "already has its current config"
    return True, f"has no config change to roll; it is {word} ({detail})"


async def _roll_one(
    reader: ClusterReader, row: Row, is_by_name: bool, force: bool, dry_run: bool
) -> Result:
    if not is_by_name and (canary := row.find(Reason.CANARY)):
        return _skipped(canary)
    if not force and (hold := _stop(row) or _freeze(row)):
        return _unless_forced(hold)
    cause = listing(row.status.sources)
    if result := await _touch(reader, row.report, _request(row, force), cause, dry_run):
        return result
    if not row.report.is_verified:
        return False, f"not rolled: unknown ({row.status.detail})"
    return False, "not rolled: the webhook did not answer; run restamp doctor"


async def _touch(
    reader: ClusterReader,
    report: WorkloadReport,
    request: AnyTouchRequest,
    cause: str,
    dry_run: bool,
) -> Result | None:
    """None if the touch went through and began no rollout."""
    key, before = report.workload.id, report.last_rollout
    try:
        reply = await reader.client.touch(path_of(key), request, dry_run=dry_run)
    except ApiError as error:
        if error.status == 403 and "cannot patch" in str(error):
            raise UserError("roll needs permission to patch the workloads: the edit role") from None
        return False, f"not rolled: {error}"
    if warnings_with(WarningCode.FROZEN, reply.warnings):
        return False, WarningCode.FROZEN
    after = record_or_empty(read_workload(*key[:2], reply.body, reader.install)).rollout
    if after is None or after.number == (before and before.number):
        return None
    return True, f"{'would roll' if dry_run else 'rolled'} for {cause or after.cause}"


def _request(row: Row, force: bool) -> AnyTouchRequest:
    workload = row.report.workload
    changed = row.report.explanation.in_state(State.CHANGED)
    if not row.status.sources or any(source.kind in names.SOURCE_KINDS for source in changed):
        return TouchRequest.FORCE if force else TouchRequest.ROLL
    # Its record agrees, and the leader has found that the pods lack a change.
    return Refresh.of(workload, SourceId.parse(row.status.sources[0], workload.id.namespace), force)


def _skipped(canary: Condition) -> Result:
    return True, f"skipped: {canary.message}; name it to roll it anyway"


def _unless_forced(hold: Condition) -> Result:
    return False, f"not rolled: {hold.message}; --force passes that"


def _freeze(row: Row) -> Condition | None:
    return row.report.freeze if row.report.is_frozen else None


def _stop(row: Row) -> Condition | None:
    """Why a rollout would give it a value that has failed, whatever else holds it too."""
    for source in row.report.explanation.sources:
        for failed in source.failures:
            name = source.id.seen_from(row.report.workload.id.namespace)
            why = f"this value of {name} has failed in {failed.kind}/{failed.name}"
            return Condition(Reason.REJECTED, f"{why}: {failed.failure}")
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
) -> Result:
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
        return _skipped(canary)
    cannot_roll = status.word in (WorkloadStatus.BLOCKED, WorkloadStatus.PINNED)
    if not report.is_verified or cannot_roll:
        return False, f"not rolled: {status.word} ({status.detail})"
    if not force and (hold := _stop(row) or _freeze(row)):
        return _unless_forced(hold)
    # One rollout refreshes every source, so stop at the first touch that starts one.
    for source in sources:
        request, cause = Refresh.of(workload, source, force), source.seen_from(source.namespace)
        if result := await _touch(reader, report, request, cause, dry_run):
            return result
    return True, f"already stamped with it; {advice_on(readers[0])}"
