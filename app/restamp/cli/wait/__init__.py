"""`restamp wait`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, ListProgress, print_data, say
from restamp.cli.common.session import Session, Targets, question_of, targets_of, with_session
from restamp.errors import TimedOutError, UsageError, UserError
from restamp.model.objects import Json
from restamp.model.text import one_line
from restamp.model.times import parse_duration, parse_rfc3339

if TYPE_CHECKING:
    from restamp.cli.common.consumers import Findings, Question
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.common.statuses import Row
    from restamp.cli.common.targets import Target

T = TypeVar("T")


@dataclass
class _Transcript:
    """Prints progress lines, and for JSON or YAML one final document, however the wait ends."""

    output: Format
    # Builds the data of the last check. Called only once, at the end.
    found: Callable[[], Json] = lambda: {"items": []}
    notes: list[str] = field(default_factory=list)

    def say(self, line: str) -> None:
        typer.echo(one_line(line), err=self.output in (Format.JSON, Format.YAML))

    def run(self, session: Session, work: Callable[["ClusterReader"], Awaitable[T]]) -> T:
        async def noting(reader: "ClusterReader") -> T:
            try:
                return await work(reader)
            finally:
                self.notes = list(reader.notes)

        try:
            return session.run(noting)
        except UserError as error:
            self.end("timeout" if isinstance(error, TimedOutError) else "failed", str(error))
            raise

    def end(self, result: str, message: str) -> bool:
        """Prints the final document if the format is JSON or YAML, and returns whether it did."""
        ending = {"result": result, "message": message, "notes": self.notes}
        return print_data(self.output, ending | self.found())


@with_session()
def command(
    session: Session,
    targets: Targets = None,
    timeout: Annotated[str, typer.Option(help="How long to wait; 0 looks once.")] = "10m",
    keys: o.Keys = None,
    changed_after: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="With a source: first wait for it to change after this RFC 3339 time.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND/NAME", help="With a source: accept this user. It may be repeated."
        ),
    ] = None,
    output: o.Output = Format.TABLE,
) -> None:
    """Wait until the workloads' pods run on their current config.

    With secret/NAME..., or secrets -l KEY=VALUE: until every pod that reads them has their live
    content, so that the old value may be revoked. Exits with 1 if a rollout fails, 3 on timeout.
    """
    try:
        seconds = parse_duration(timeout)
    except ValueError as error:
        raise UsageError(f"--timeout: {error}") from None
    wanted = targets_of(targets, session, sources=True)
    if question := question_of(session, wanted, keys):
        _for_source(session, question, _time(changed_after), ignore or [], seconds, output)
    elif changed_after or ignore:
        raise UsageError("--changed-after and --ignore go with a source, such as secret/db")
    else:
        _for_workloads(session, wanted, seconds, output)


def _for_workloads(
    session: Session, wanted: "list[Target]", seconds: float, output: Format
) -> None:
    from restamp.cli.common.views import summary
    from restamp.cli.wait.query import wait

    transcript = _Transcript(output)

    def keep(rows: "list[Row]") -> None:
        transcript.found = lambda: {"items": [summary(row.report, row.status) for row in rows]}

    def show(row: "Row") -> None:
        where = f"{row.report.workload.id.namespace} " if session.all_namespaces else ""
        detail = f" ({row.status.detail})" if row.status.detail else ""
        transcript.say(f"{where}{row.report.name}: {row.status.word}{detail}")

    transcript.run(session, lambda reader: wait(reader, wanted, seconds, show, keep))
    transcript.end("done", "no workload has a config change left to take")


def _for_source(
    session: Session,
    question: "Question",
    changed_after: float | None,
    ignore: list[str],
    seconds: float,
    output: Format,
) -> None:
    from restamp.cli.common.installation import installation
    from restamp.cli.common.pod_views import advice_on, reader_data, source_line
    from restamp.cli.common.stages import staged_rollout_data, staged_rollout_line
    from restamp.cli.common.targets import parse_consumers
    from restamp.cli.wait.fleet import progress_line, stragglers
    from restamp.cli.wait.query import wait_for_readers
    from restamp.cli.wait.revocation import verdict_line
    from restamp.evidence.readers import is_among
    from restamp.evidence.rule import Has

    accepted, said = parse_consumers(ignore, installation()[1]), set()
    transcript = _Transcript(output, lambda: {"items": [], "releases": []})

    progress, late = ListProgress(), dict[str, list[str]]()

    def show(findings: "Findings") -> None:
        transcript.found = lambda: {
            "items": [
                reader_data(r) | {"ignored": is_among(r, accepted)} for r in findings.readers
            ],
            "releases": list(map(staged_rollout_data, findings.staged_rollouts)),
        }
        if question.is_of_many:
            late.clear()
            late.update(stragglers(findings, question, changed_after, accepted))
            progress.show_line(progress_line(findings, late))
            return
        lines = [
            source_line(h, list(question.keys), session.all_namespaces) for h in findings.histories
        ]
        lines += [
            staged_rollout_line(r, session.all_namespaces)
            for r in findings.staged_rollouts
            if not r.stop
        ]
        for found in findings.readers:
            where = f"{found.pod.namespace} " if session.all_namespaces else ""
            what = "ignored" if is_among(found, accepted) else advice_on(found)
            detail = "" if found.answer.has is Has.NEW else f" ({found.answer.evidence}); {what}"
            lines.append(
                f"{where}pod/{found.pod.name} {found.container}: {found.answer.has}{detail}"
            )
        for line in (line for line in lines if line not in said):
            said.add(line)
            transcript.say(line)

    try:
        with progress:
            findings = transcript.run(
                session,
                lambda reader: wait_for_readers(
                    reader, question, changed_after, accepted, seconds, show
                ),
            )
    except UserError:
        for namespace, found in late.items():
            transcript.say(f"{namespace}: {', '.join(found)}")
        raise
    message = verdict_line(findings, question, changed_after)
    if not transcript.end("done", message):
        say(message)


def _time(written: str | None) -> float | None:
    try:
        return None if written is None else parse_rfc3339(written)
    except ValueError as error:
        raise UsageError(f"--changed-after: {error}") from None
