"""`restamp status`."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, note, print_data, say, table
from restamp.cli.common.session import Session, Targets, question_of, targets_of, with_session
from restamp.errors import UsageError

if TYPE_CHECKING:
    from restamp.cli.common.consumers import Question
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.common.report import WorkloadReport
    from restamp.cli.common.statuses import Row
    from restamp.cli.common.targets import Target
    from restamp.kube.resources import Resource
    from restamp.watcher.status import Status


@with_session()
def command(
    session: Session,
    targets: Targets = None,
    keys: o.Keys = None,
    only: Annotated[
        str | None, typer.Option("--status", help="Only these statuses, such as held,failed.")
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="One line a namespace.")] = False,
    exit_code: o.ExitCode = False,
    output: o.Output = Format.TABLE,
) -> None:
    """Show whether each workload runs on its current config, and if not, why.

    With secret/NAME..., or secrets -l KEY=VALUE: what each pod that reads them has.
    """
    wanted = targets_of(targets, session, sources=True)
    if question := question_of(session, wanted, keys):
        if summary or only is not None:
            raise UsageError("--status and --summary go with workloads")
        is_well = _of_source(session, question, output)
    else:
        is_well = _of_workloads(session, wanted, _words(only), summary, output)
    if exit_code and not is_well:
        raise typer.Exit(o.NEEDS_ACTION)


def _of_source(session: Session, question: "Question", output: Format) -> bool:
    from restamp.cli.common import pod_views
    from restamp.cli.common.consumers import find_readers
    from restamp.cli.common.stages import show_staged_rollout, staged_rollout_data
    from restamp.evidence.rule import Has

    findings = session.run(lambda reader: find_readers(reader, question))
    histories, readers, unrendered, rollouts, *_ = findings
    unread = findings.unread
    if unread and (question.is_of_many or not readers):
        raise findings.unread_error()
    data = {
        "items": list(map(pod_views.reader_data, readers)),
        "releases": list(map(staged_rollout_data, rollouts)),
    }
    if not print_data(output, data):
        for history in histories:
            say(pod_views.source_line(history, list(question.keys), session.all_namespaces))
        for rollout in rollouts:
            show_staged_rollout(rollout, session.all_namespaces)
        pod_views.show_readers(readers, session.all_namespaces, question.is_of_many)
    for stale in unrendered:
        note(f"{stale.seen_from('')} is not known to be rendered from it")
    is_stopped = any(rollout.stop for rollout in rollouts)
    return not (unrendered or is_stopped) and all(found.answer.has is Has.NEW for found in readers)


def _words(given: str | None) -> list[str]:
    from restamp.model.values import one_of
    from restamp.watcher.status import WorkloadStatus

    try:
        return list(map(one_of(*WorkloadStatus), [] if given is None else given.split(",")))
    except ValueError as error:
        raise UsageError(f"--status: {error}") from None


def _summarise(rows: "list[Row]", output: Format) -> None:
    from restamp.watcher.status import WorkloadStatus

    counts: dict[str, Counter[str]] = {}
    for report, status, _ in rows:
        counts.setdefault(report.workload.id.namespace, Counter())[status.word] += 1
    items = [
        {"namespace": name, "workloads": found.total(), "statuses": dict(found)}
        for name, found in counts.items()
    ]
    if not print_data(output, {"items": items}):
        words = [word for word in WorkloadStatus if any(word in found for found in counts.values())]
        lines = [
            (name, found.total(), *(found[word] for word in words))
            for name, found in counts.items()
        ]
        table(("NAMESPACE", "WORKLOADS", *map(str.upper, words)), lines)


def _of_workloads(
    session: Session, wanted: "list[Target]", words: list[str], is_summary: bool, output: Format
) -> bool:
    from restamp.cli.common.statuses import statuses
    from restamp.model.text import listing
    from restamp.watcher.status import needs_action

    async def work(reader: "ClusterReader") -> "tuple[list[Row], list[Resource]]":
        return await statuses(reader, wanted), reader.refused_workloads

    rows, refused = session.run(work)
    rows = [row for row in rows if not words or row.status.word in words]
    if is_summary and rows:
        _summarise(rows, output)
    else:
        _show([row[:2] for row in rows], session, output)
    warned: dict[tuple[str, str], list[str]] = {}
    for report, *_ in () if is_summary else rows:
        where = f"{report.workload.id.namespace} " if session.all_namespaces else ""
        for warning in dict.fromkeys(report.explanation.notices):
            warned.setdefault((where, warning), []).append(report.name)
    for (where, warning), names in warned.items():
        note(f"{where}{listing(names, 3)}: {warning}", "warning")
    return not (refused or any(needs_action(row.conditions) for row in rows))


def _show(rows: "list[tuple[WorkloadReport, Status]]", session: Session, output: Format) -> None:
    from restamp.cli.common import views

    if print_data(output, {"items": [views.summary(*row) for row in rows]}):
        return
    if not rows:
        note(
            "no workloads found"
            + ("" if session.all_namespaces else " in this namespace; see -n and -A")
        )
        return
    columns: dict[str, list[object]] = {
        "NAMESPACE": [report.workload.id.namespace for report, _ in rows],
        "NAME": [report.name for report, _ in rows],
        "STATUS": [status.word for _, status in rows],
        "SOURCES": [len(report.explanation.watched) for report, _ in rows],
        "STAMP": [report.workload.stamp or "-" for report, _ in rows],
        "LAST ROLLOUT": [views.last_rollout(report) for report, _ in rows],
        "DETAIL": [status.detail for _, status in rows],
    }
    hidden = [] if session.all_namespaces else ["NAMESPACE"]
    hidden += [] if output is Format.WIDE else ["STAMP", "LAST ROLLOUT"]
    shown = {name: cells for name, cells in columns.items() if name not in hidden}
    table(list(shown), list(zip(*shown.values(), strict=True)))
