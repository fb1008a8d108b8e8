"""`restamp cleanup`."""

from typing import TYPE_CHECKING, Annotated

import typer

from restamp.cli.common.output import note, say
from restamp.cli.common.session import Session, with_session

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader


@with_session("selector")
def command(
    session: Session,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go, and change nothing.")
    ] = False,
) -> None:
    """After an uninstall, remove restamp's copies and status objects. That rolls nothing."""
    from restamp.cli.cleanup.query import find_leftovers

    async def work(reader: "ClusterReader") -> None:
        leftovers = await find_leftovers(reader)
        for found in leftovers:
            name = f"{found.namespace} " * session.all_namespaces + found.name
            if found.users:
                say(f"{name} is kept: {found.users} still uses it")
                continue
            if not dry_run:
                await reader.client.delete(found.path, found.version)
            say(f"{name} {'would be deleted' if dry_run else 'deleted'}")
        if not leftovers:
            note("nothing is left")

    session.run(work)
