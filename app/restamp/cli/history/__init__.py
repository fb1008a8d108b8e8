"""`restamp history`."""

import re
from typing import Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format
from restamp.cli.common.session import Session, Targets, targets_of, with_session
from restamp.errors import UsageError
from restamp.model.times import parse_duration


@with_session()
def command(
    session: Session,
    targets: Targets = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION", help="List what restamp rolled in that time, such as 6h or 2d."
        ),
    ] = None,
    output: o.Output = Format.TABLE,
) -> None:
    """List a workload's revisions with their causes, or with --since what restamp rolled."""
    from restamp.cli.common.revisions import caused_revisions, rolled_within
    from restamp.cli.history.output import show_revisions, show_rolled

    wanted = targets_of(targets, session)
    if since is not None:
        try:
            seconds = _with_days(since)
        except ValueError as error:
            raise UsageError(f"--since: {error}") from None
        rolled = session.run(lambda reader: rolled_within(reader, wanted, seconds))
        show_rolled(rolled, output, session.all_namespaces)
    elif session.all_namespaces or session.selector or not wanted:
        raise UsageError(
            "name one workload, such as deploy/web, or give --since 6h; -A and -l go with --since"
        )
    else:
        revisions = session.run(lambda reader: caused_revisions(reader, wanted))
        show_revisions(revisions, output)


def _with_days(written: str) -> float:
    if days := re.fullmatch(r"([0-9]{1,4})d(.*)", written.strip()):
        return int(days[1]) * 86400 + parse_duration(days[2] or "0")
    return parse_duration(written)
