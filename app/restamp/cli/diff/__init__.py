"""`restamp diff`."""

from typing import TYPE_CHECKING, Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, print_data, say
from restamp.cli.common.session import Session, targets_of, with_session
from restamp.errors import UsageError, UserError

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.diff.query import RevisionDifference


@with_session("all_namespaces", "selector")
def command(
    session: Session,
    target: Annotated[str, typer.Argument(metavar="KIND/NAME")],
    numbers: Annotated[
        list[int] | None,
        typer.Argument(metavar="[FROM [TO]]", help="Default: the last two revisions."),
    ] = None,
    output: o.Output = Format.TABLE,
) -> None:
    """Show what changed between two revisions: lines of ConfigMaps, only key names of Secrets."""
    if len(numbers or ()) > 2:
        raise UsageError("give at most two revisions")
    from restamp.cli.common.revisions import history
    from restamp.cli.diff.query import differences

    async def work(reader: "ClusterReader") -> "list[RevisionDifference]":
        workload, revisions = await history(reader, targets_of([target], None))
        known = {revision.number: revision for revision in revisions}
        chosen = [*numbers, *list(known)[-1:]][:2] if numbers else list(known)[-2:]
        if len(chosen) < 2 or not set(chosen) <= set(known):
            raise UserError(f"give two of the revisions of {target}: {', '.join(map(str, known))}")
        return await differences(reader, workload.id.namespace, *(known[n] for n in chosen))

    found = session.run(work)
    if print_data(output, {"items": [difference._asdict() for difference in found]}):
        return
    for difference in found:
        say(f"{difference.what}: {difference.change}")
        for line in difference.lines:
            say(f"    {line.expandtabs()}")
    if not found:
        say("No difference is known.")
