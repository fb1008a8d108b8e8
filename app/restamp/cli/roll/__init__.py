"""`restamp roll`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import note, say
from restamp.cli.common.session import Session, Targets, question_of, targets_of, with_session
from restamp.errors import UsageError

if TYPE_CHECKING:
    from restamp.cli.common.consumers import Question
    from restamp.cli.common.reader import ClusterReader


@with_session()
def command(
    session: Session,
    targets: Targets = None,
    every: Annotated[bool, typer.Option("--all", help="Every stale workload.")] = False,
    users_of: Annotated[
        list[str] | None,
        typer.Option(
            metavar="secret/NAME",
            help="Each managed user of this source with a pod that is not new. It may be repeated.",
        ),
    ] = None,
    keys: o.Keys = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also past a freeze or a stopped release.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would roll, and change nothing.")
    ] = False,
) -> None:
    """Roll stale workloads now, past every hold but a freeze. Current ones are left alone."""
    from restamp.cli.roll.query import roll, roll_consumers

    async def work(reader: "ClusterReader") -> list[bool]:
        results = []
        async for report, is_ok, message in roll(reader, wanted, force, dry_run):
            where = f"{report.workload.id.namespace} " if session.all_namespaces else ""
            say(f"{where}{report.name} {message}")
            results.append(is_ok)
        return results

    async def work_on_consumers(reader: "ClusterReader", question: "Question") -> list[bool]:
        results = []
        async for namespace, consumer, is_ok, message in roll_consumers(
            reader, question, force, dry_run
        ):
            say(f"{f'{namespace} ' if session.all_namespaces else ''}{consumer} {message}")
            results.append(is_ok)
        return results

    wanted = targets_of(targets, session)
    sources = [target for word in users_of or () for target in targets_of([word], None, True)]
    question = question_of(session, sources, keys)
    if users_of and (question is None or question.selector or wanted or every):
        raise UsageError("--users-of takes a source, such as secret/db, and no workloads or -l")
    if not (any(target.name for target in wanted) or session.selector or every or question):
        raise UsageError("name the workloads, such as deploy/web, or give -l or --all")
    results = session.run(partial(work_on_consumers, question=question) if question else work)
    if not results:
        note("nothing is stale")
    if dry_run:
        note("this was a dry run, so nothing was changed")
    raise typer.Exit(0 if all(results) else 1)
