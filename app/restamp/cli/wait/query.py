"""Waits until workloads' pods, or all that read one source, run on their current config."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

from restamp.cli.common.consumers import Findings, find_readers
from restamp.cli.common.histories import DOES_NOT_EXIST, LATELY, histories_of
from restamp.cli.common.leader import has_caught_up
from restamp.cli.common.pods import judge_pods, pods_reading
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.statuses import Row, statuses
from restamp.cli.common.targets import Question, Target, is_named
from restamp.cli.wait.revocation import unfinished
from restamp.cli.wait.watching import POLL_EVERY, Pending, until_done
from restamp.errors import SuppressStatus, UserError
from restamp.evidence.readers import Reader, is_among, uses_by_source
from restamp.evidence.rule import Has
from restamp.kube.resources import PODS, SOURCE_STATUSES, SOURCES, WORKLOAD_STATUSES
from restamp.model.pod import Pod
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import WorkloadId
from restamp.watcher.status import WorkloadStatus, is_delivered

_ENDINGS = {
    "failed": "has failed on the new content",
    "pinned": "was rolled back, and is pinned to older config",
}
# Seconds that a stop must last to count: the watcher may not yet have seen a fresh correction.
_STOP_GRACE_PERIOD = 3.0


async def wait(
    reader: ClusterReader,
    targets: Sequence[Target],
    seconds: float,
    show: Callable[[Row], None],
    keep: Callable[[list[Row]], None] = lambda _: None,
) -> None:
    """Waits until the targets run on their current config.

    `show` gets each new status, and `keep` all the rows of each check.
    """
    last: dict[WorkloadId, Row] = {}

    stopped_since: float | None = None

    async def check() -> Pending:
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
        stopped = [r for r in rows if any(c.is_stopped for c in r.conditions)]
        stopped_since = (stopped_since or now) if stopped else None
        if stopped_since and now - stopped_since >= _STOP_GRACE_PERIOD:
            raise UserError(f"{stopped[0].report.name} {_why_stopped(stopped[0])}")
        what = [f"{r.name} ({s.word})" for r, s, conditions in rows if not is_delivered(conditions)]
        # A leader that comes back may have nothing new to write.
        is_unsure = stopped or not all(row.report.is_verified for row in rows)
        return Pending(what, POLL_EVERY) if is_unsure else Pending(what)

    await until_done(reader, check, [WORKLOAD_STATUSES], seconds)
    await _note_uncovered(reader, [row.report for row in last.values()])


async def _note_uncovered(reader: ClusterReader, reports: Sequence[WorkloadReport]) -> None:
    """Adds a note on pods that may keep old content: Jobs, terminating pods, other consumers."""
    found = await _readers_around(replace(reader, selector=""), reports)
    consumers: dict[SourceId, dict[str, None]] = {}
    for other in (other for other in found if other.answer.has is not Has.NEW):
        ending = " (terminating)" * other.pod.is_terminating
        consumers.setdefault(other.source, {})[other.consumer + ending] = None
    for (kind, namespace, name), left in sorted(consumers.items()):
        reader.note(
            f"not covered: {listing(left)} may have an old {kind}/{name}; before you revoke it, "
            f"run restamp wait -n {namespace} {kind.lower()}/{name}"
        )


async def _readers_around(reader: ClusterReader, reports: Sequence[WorkloadReport]) -> list[Reader]:
    """Judges the readers of the sources that these workloads watch. A 403 only adds a note."""
    now, pods = reader.client.clock.now(), list[Pod]()
    watched = {source for report in reports for source in report.explanation.watched}
    workloads = [report.workload for report in reports]
    with SuppressStatus(403):
        for namespace in sorted({workload.id.namespace for workload in workloads}):
            pods += [pod async for pod in pods_reading(reader, namespace, watched.__contains__)]
            workloads += [w for w, _ in await replace(reader, namespace=namespace).find()]
        read = watched & {source for pod in pods for source in uses_by_source(pod)}
        histories = await histories_of(reader, read, pods)
        return await judge_pods(reader, pods, workloads, reports, histories, {}, now)
    reader.note("you may not list pods and workloads, so other pods are left out of account")
    return []


def _why_stopped(row: Row) -> str:
    is_unknown = row.status.word is WorkloadStatus.UNKNOWN
    return f"{'cannot be waited for' if is_unknown else 'will not roll'}: {row.status.detail}"


def _named(rows: list[Row], word: WorkloadStatus) -> str:
    return listing(row.report.name for row in rows if row.status.word is word)


async def _managed(reader: ClusterReader, targets: Sequence[Target]) -> list[Row]:
    rows = await statuses(reader, targets, is_for_wait=True)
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

    async def check() -> Pending:
        nonlocal question
        findings = await find_readers(reader, question)
        if question.selector:
            question = question._replace(selected=frozenset(h.source for h in findings.histories))
        unread = findings.unread
        passing = (LATELY, DOES_NOT_EXIST) if changed_after is not None else LATELY
        if not all(why.endswith(passing) for why in unread):
            raise findings.unread_error()
        found[:] = [findings]
        show(findings)
        if stopped := next((r for r in findings.staged_rollouts if r.stop), None):
            raise UserError(f"{stopped.source.seen_from(reader.namespace)}: {stopped.stop}")
        for workload, state in unfinished(findings, ignored):
            if state in _ENDINGS:
                raise UserError(f"{workload.kubectl_name} {_ENDINGS[state]}; keep the old value")
        what = unread + _pending(findings, question, changed_after, ignored)
        home = reader.install.own_namespace
        is_by_leader = any(history.key_id for history in findings.histories)
        asked = {history.source.namespace for history in findings.histories}
        asked |= {row.report.workload.id.namespace for row in findings.consumers}
        if not what and is_by_leader and not reader.is_caught_up(home, asked):
            if await has_caught_up(reader, home, asked):
                return await check()  # what was read before then has to be read again
            return Pending(["restamp to answer"], POLL_EVERY)
        if unread or not all(row.report.is_verified for row in findings.consumers):
            return Pending(what, POLL_EVERY)
        times = [
            r.answer.until - reader.client.clock.now() for r in findings.readers if r.answer.until
        ]
        return Pending(what, min(times)) if times else Pending(what)

    sources = (SOURCES[kind] for kind in dict(question.targets))
    watched = [PODS, SOURCE_STATUSES, WORKLOAD_STATUSES, *sources]
    await until_done(reader, check, watched, seconds)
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
