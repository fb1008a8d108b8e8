"""Waits until workloads' pods, or all that read one source, run on their current config."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Sequence
from dataclasses import replace

from restamp.cli.common.consumers import Findings, Question, find_readers
from restamp.cli.common.histories import DOES_NOT_EXIST
from restamp.cli.common.pods import readers_around
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import Row, statuses
from restamp.cli.common.targets import Target, is_named
from restamp.cli.wait.revocation import unfinished
from restamp.errors import ApiError, TimedOutError, UserError
from restamp.evidence.readers import is_among
from restamp.evidence.rule import Has
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import WorkloadId
from restamp.watcher.status import WorkloadStatus, is_delivered

_POLL_EVERY = 0.5
_ENDINGS = {
    "failed": "has failed on the new content",
    "pinned": "was rolled back, and is pinned to older config",
}
# Seconds that a stop must last to count: the watcher may not yet have seen a fresh correction.
_STOP_GRACE_PERIOD = 3.0


async def poll(
    reader: ClusterReader, check: Callable[[], Awaitable[list[str]]], seconds: float
) -> None:
    """Calls `check` until it returns nothing to wait for. Raises TimedOutError after `seconds`."""
    clock, has_answered = reader.client.clock, False
    deadline = clock.monotonic() + seconds
    while True:
        began = clock.monotonic()
        reader.notes.clear()
        try:
            pending, has_answered = await check(), True
        except ApiError as error:
            # A pipeline should outlast a hiccup, but not wait for a cluster that never answered.
            if not has_answered or 400 <= error.status < 429:
                raise
            pending = [f"the API server ({error})"]
        if not pending:
            return
        if (now := clock.monotonic()) >= deadline:
            raise TimedOutError(f"timed out waiting for {listing(pending)}")
        # With many workloads a check is costly, so sleep at least as long as it took.
        await asyncio.sleep(min(max(_POLL_EVERY, now - began), deadline - now))


async def wait(
    reader: ClusterReader,
    targets: Sequence[Target],
    seconds: float,
    show: Callable[[Row], None],
    keep: Callable[[list[Row]], None] = lambda _: None,
) -> None:
    """Waits until the targets run on their current config.

    Each check reads the sources live, so a change that is still settling is not missed.
    `show` gets each new status, and `keep` all the rows of each check.
    """
    last: dict[WorkloadId, Row] = {}

    stopped_since: float | None = None

    async def check() -> list[str]:
        nonlocal stopped_since
        rows, now = await _managed(reader, targets), reader.client.clock.monotonic()
        keep(rows)
        for row in rows:
            before, last[row.report.workload.id] = last.get(row.report.workload.id), row
            if before is None or before.status != row.status:
                show(row)
        if failed := _named(rows, WorkloadStatus.FAILED):
            raise UserError(f"the rollout of {failed} has failed")
        if pinned := _named(rows, WorkloadStatus.PINNED):
            raise UserError(f"{pinned} was rolled back, and is pinned to older config")
        if older := next((r for r in rows if r.status.word is WorkloadStatus.ADOPTED_OLDER), None):
            raise UserError(f"{older.report.name} is adopted-older: {older.status.detail}")
        stopped = [r for r in rows if any(c.is_stopped for c in r.verdict.conditions)]
        stopped_since = (stopped_since or now) if stopped else None
        if stopped_since and now - stopped_since >= _STOP_GRACE_PERIOD:
            raise UserError(f"{stopped[0].report.name} {_why_stopped(stopped[0])}")
        return [f"{r.name} ({s.word})" for r, s, verdict in rows if not is_delivered(verdict)]

    await poll(reader, check, seconds)
    await _note_uncovered(reader, [row.report for row in last.values()])


async def _note_uncovered(reader: ClusterReader, reports: Sequence[WorkloadReport]) -> None:
    """Adds a note on pods that may keep old content: Jobs, terminating pods, other consumers."""
    everyone = replace(reader, selector="")
    found = await readers_around(everyone, reports, with_others=True)
    consumers: dict[SourceId, dict[str, None]] = {}
    for other in (other for other in found if other.answer.has is not Has.NEW):
        ending = " (terminating)" * other.pod.is_terminating
        consumers.setdefault(other.source, {})[other.consumer + ending] = None
    for (kind, namespace, name), left in sorted(consumers.items()):
        reader.note(
            f"not covered: {listing(left)} may have an old {kind}/{name}; before you revoke it, "
            f"run restamp wait -n {namespace} {kind.lower()}/{name}"
        )


def _why_stopped(row: Row) -> str:
    is_unknown = row.status.word is WorkloadStatus.UNKNOWN
    return f"{'cannot be waited for' if is_unknown else 'will not roll'}: {row.status.detail}"


def _named(rows: list[Row], word: WorkloadStatus) -> str:
    return listing(row.report.name for row in rows if row.status.word is word)


async def _managed(reader: ClusterReader, targets: Sequence[Target]) -> list[Row]:
    rows = await statuses(reader, targets)
    if refused := reader.refused_workloads:
        raise UserError(
            f"you may not list {listing(map(str, refused))}; name the workloads to wait for"
        )
    for report, status, _ in rows:
        if status.word is WorkloadStatus.UNMANAGED and is_named(report.workload, targets):
            raise UserError(f"{report.name} is not managed: {status.detail}")
    if managed := [row for row in rows if row.status.word is not WorkloadStatus.UNMANAGED]:
        return managed
    raise UserError("no managed workload matches; restamp status lists them all, and says why")


async def wait_for_readers(
    reader: ClusterReader,
    question: Question,
    changed_after: float | None,
    ignored: Collection[str],
    seconds: float,
    show: Callable[[Findings], None],
) -> Findings:
    """Returns once the old value may be revoked."""
    found: list[Findings] = []

    async def check() -> list[str]:
        findings = await find_readers(reader, question)
        if not findings.histories:
            raise UserError(f"no namespace has {question}")
        unread = findings.unread
        if unread and (
            changed_after is None or any(not why.endswith(f" {DOES_NOT_EXIST}") for why in unread)
        ):
            raise findings.unread_error()
        found[:] = [findings]
        show(findings)
        if stopped := next((r for r in findings.staged_rollouts if r.stop), None):
            raise UserError(f"{stopped.source.seen_from(reader.namespace)}: {stopped.stop}")
        for workload, state in unfinished(findings, ignored):
            if state in _ENDINGS:
                raise UserError(f"{workload.kubectl_name} {_ENDINGS[state]}; keep the old value")
        return unread + _pending(findings, question, changed_after, ignored)

    await poll(reader, check, seconds)
    return found[0]


def _pending(
    findings: Findings, question: Question, changed_after: float | None, ignored: Collection[str]
) -> list[str]:
    unchanged = [
        f"{history.source.seen_from('')} to change"
        for history in findings.histories
        if changed_after is not None and not history.has_changed_after(changed_after, question.keys)
    ]
    readers = [found for found in findings.readers if found.answer.has is not Has.NEW]
    pods = {
        f"pod/{found.pod.name} ({found.answer.has})": None
        for found in readers
        if not is_among(found, ignored)
    }
    return [
        *unchanged,
        *(f"{s.seen_from(s.namespace)} to be rendered" for s in findings.unrendered),
        *pods,
        *(
            f"{workload.kubectl_name} ({state})"
            for workload, state in unfinished(findings, ignored)
        ),
    ]
