"""Runs a wait, and prints its progress and how it has ended."""

from collections.abc import Awaitable, Callable, Collection, Iterator
from dataclasses import dataclass

import typer

from restamp.cli.common.consumers import Findings
from restamp.cli.common.output import Format, ListProgress, print_data, say
from restamp.cli.common.pod_views import advice_on, reader_data, source_line
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.session import Session, T
from restamp.cli.common.stages import staged_rollout_data, staged_rollout_line
from restamp.cli.common.statuses import Row
from restamp.cli.common.targets import Question, Target
from restamp.cli.common.views import summary
from restamp.cli.wait.query import wait, wait_for_readers
from restamp.cli.wait.revocation import unfinished, verdict_line
from restamp.errors import TimedOutError, UserError
from restamp.evidence.readers import is_among
from restamp.evidence.rule import Has
from restamp.model.objects import Json
from restamp.model.text import listing, one_line


@dataclass
class _Transcript:
    """Prints progress lines, and for JSON or YAML one final document, however the wait ends."""

    session: Session
    output: Format
    # Builds the data of the last check. Called only once, at the end.
    found: Callable[[], Json] = lambda: {"items": []}

    def say(self, line: str, namespace: str = "") -> None:
        line = f"{namespace} {line}" if namespace and self.session.all_namespaces else line
        typer.echo(one_line(line), err=self.output in (Format.JSON, Format.YAML))

    def run(self, work: Callable[[ClusterReader], Awaitable[T]]) -> T:
        try:
            return self.session.run(work)
        except UserError as error:
            self.end("timeout" if isinstance(error, TimedOutError) else "failed", str(error))
            raise

    def end(self, result: str, message: str) -> bool:
        """Prints the final document if the format is JSON or YAML, and returns whether it did."""
        ending = {"result": result, "message": message, "notes": list(self.session.notes)}
        return print_data(self.output, ending | self.found())


def for_workloads(session: Session, wanted: list[Target], seconds: float, output: Format) -> None:
    transcript = _Transcript(session, output)

    def keep(rows: list[Row]) -> None:
        transcript.found = lambda: {"items": [summary(row.report, row.status) for row in rows]}

    def show(row: Row) -> None:
        report, status, _ = row
        detail = f" ({status.detail})" if status.detail else ""
        transcript.say(f"{report.name}: {status.word}{detail}", report.workload.id.namespace)

    transcript.run(lambda reader: wait(reader, wanted, seconds, show, keep))
    transcript.end("done", "no workload has a config change left to take")


def for_sources(
    session: Session,
    question: Question,
    changed_after: float | None,
    ignored: Collection[str],
    seconds: float,
    output: Format,
) -> None:
    """For many sources it shows one line of progress, and at the end the stragglers."""
    transcript = _Transcript(session, output, lambda: {"items": [], "releases": []})
    progress, said, late = ListProgress(), set[str](), dict[str, list[str]]()

    def show(findings: Findings) -> None:
        nonlocal late
        transcript.found = lambda: {
            "items": [reader_data(r) | {"ignored": is_among(r, ignored)} for r in findings.readers],
            "releases": list(map(staged_rollout_data, findings.staged_rollouts)),
        }
        if question.is_of_many:
            late = stragglers(findings, question, changed_after, ignored)
            progress.show_line(progress_line(findings, late))
            return
        for line in _lines(findings, question, ignored, session.all_namespaces):
            if line not in said:
                said.add(line)
                transcript.say(line)

    try:
        with progress:
            findings = transcript.run(
                lambda r: wait_for_readers(r, question, changed_after, ignored, seconds, show)
            )
    except UserError:
        for namespace, found in late.items():
            transcript.say(f"{namespace}: {', '.join(found)}")
        raise
    message = verdict_line(findings, question, changed_after)
    if not transcript.end("done", message):
        say(message)


def _lines(
    findings: Findings, question: Question, ignored: Collection[str], with_namespace: bool
) -> Iterator[str]:
    for history in findings.histories:
        yield source_line(history, list(question.keys), with_namespace)
    for rollout in findings.staged_rollouts:
        if not rollout.stop:
            yield staged_rollout_line(rollout, with_namespace)
    for found in findings.readers:
        where = f"{found.pod.namespace} " if with_namespace else ""
        what = "ignored" if is_among(found, ignored) else advice_on(found)
        detail = "" if found.answer.has is Has.NEW else f" ({found.answer.evidence}); {what}"
        yield f"{where}pod/{found.pod.name} {found.container}: {found.answer.has}{detail}"


def stragglers(
    findings: Findings, question: Question, changed_after: float | None, ignored: Collection[str]
) -> dict[str, list[str]]:
    """By namespace, what keeps the old value from being revoked."""
    found: dict[str, dict[str, str]] = {}
    for history in findings.histories:
        name, why = history.source.seen_from(history.source.namespace), history.unknown_because
        if why or (
            changed_after is not None
            and not history.has_changed_after(changed_after, question.keys)
        ):
            found.setdefault(history.source.namespace, {})[name] = why or "it has not changed"
    for workload, state in unfinished(findings, ignored):
        found.setdefault(workload.id.namespace, {})[workload.kubectl_name] = state
    for reader in findings.readers:
        if reader.answer.has is not Has.NEW and not is_among(reader, ignored):
            why = f"{reader.answer.has}; {advice_on(reader)}"
            found.setdefault(reader.pod.namespace, {}).setdefault(reader.consumer, why)
    return {name: [f"{who} ({why})" for who, why in found[name].items()] for name in sorted(found)}


def progress_line(findings: Findings, waiting_in: Collection[str]) -> str:
    pods = {reader.pod.uid for reader in findings.readers}
    lacking = {reader.pod.uid for reader in findings.readers if reader.answer.has is not Has.NEW}
    line = f"{len(findings.histories)} sources: {len(pods - lacking)} of {len(pods)} pods are new"
    return line + f"; waiting in {listing(waiting_in, 3)}" * bool(waiting_in)
