"""`restamp status`, of workloads or of the pods that read some sources."""

from collections import Counter
from collections.abc import Sequence

from restamp.cli.common.consumers import find_readers
from restamp.cli.common.output import Format, note, print_data, say, table
from restamp.cli.common.pod_views import reader_data, show_readers, source_line
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.session import Session
from restamp.cli.common.stages import show_staged_rollout, staged_rollout_data
from restamp.cli.common.statuses import Row, statuses
from restamp.cli.common.targets import Question, Target
from restamp.cli.common.views import rollout_line, summary
from restamp.evidence.rule import Has
from restamp.kube.resources import Resource
from restamp.model.text import listing
from restamp.model.values import one_of
from restamp.watcher.status import WorkloadStatus, needs_action


def of_sources(session: Session, question: Question, output: Format) -> bool:
    """Shows what each pod has, and returns whether there is nothing to act on."""
    findings = session.run(lambda reader: find_readers(reader, question))
    histories, readers, unrendered, rollouts, *_ = findings
    if findings.unread and (question.is_of_many or not readers):
        raise findings.unread_error()
    data = {
        "items": list(map(reader_data, readers)),
        "releases": list(map(staged_rollout_data, rollouts)),
    }
    if not print_data(output, data):
        for history in histories:
            say(source_line(history, list(question.keys), session.all_namespaces))
        for rollout in rollouts:
            show_staged_rollout(rollout, session.all_namespaces)
        show_readers(readers, session.all_namespaces, question.is_of_many)
    for stale in unrendered:
        note(f"{stale.seen_from('')} is not known to be rendered from it")
    is_stopped = any(rollout.stop for rollout in rollouts)
    return not (unrendered or is_stopped) and all(found.answer.has is Has.NEW for found in readers)


def parse_words(given: str) -> list[str]:
    return list(map(one_of(*WorkloadStatus), given.split(",")))


def of_workloads(
    session: Session, wanted: Sequence[Target], words: list[str], is_summary: bool, output: Format
) -> bool:
    """Shows the workloads that have one of these statuses, or all. Returns as `of_sources`."""

    async def work(reader: ClusterReader) -> tuple[list[Row], list[Resource]]:
        return await statuses(reader, wanted), reader.refused_workloads

    rows, refused = session.run(work)
    rows = [row for row in rows if not words or row.status.word in words]
    if is_summary and rows:
        _summarise(rows, output)
    else:
        _show(rows, session.all_namespaces, output)
    warned: dict[tuple[str, str], list[str]] = {}
    for report, *_ in () if is_summary else rows:
        where = f"{report.workload.id.namespace} " if session.all_namespaces else ""
        for warning in dict.fromkeys(report.explanation.notices):
            warned.setdefault((where, warning), []).append(report.name)
    for (where, warning), names in warned.items():
        note(f"{where}{listing(names, 3)}: {warning}", "warning")
    return not (refused or any(needs_action(row.conditions) for row in rows))


def _summarise(rows: list[Row], output: Format) -> None:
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


def _show(rows: list[Row], with_namespace: bool, output: Format) -> None:
    if print_data(output, {"items": [summary(row.report, row.status) for row in rows]}):
        return
    if not rows:
        note("no workloads found" + ("" if with_namespace else " in this namespace; see -n and -A"))
    header = ("NAMESPACE", "NAME", "STATUS", "SOURCES", "STAMP", "LAST ROLLOUT", "DETAIL")
    lines = [
        (
            report.workload.id.namespace,
            report.name,
            status.word,
            len(report.explanation.watched),
            report.workload.stamp or "-",
            rollout_line(report.last_rollout),
            status.detail,
        )
        for report, status, _ in rows
    ]
    wide = dict.fromkeys(("STAMP", "LAST ROLLOUT"), output is Format.WIDE)
    table(header, lines, shows=wide | {"NAMESPACE": with_namespace})
