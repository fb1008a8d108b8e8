"""`restamp audit`."""

from typing import TYPE_CHECKING

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, ListProgress, print_data
from restamp.cli.common.session import Session, with_session

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader


@with_session("selector")
def command(
    session: Session, exit_code: o.ExitCode = False, output: o.Output = Format.TABLE
) -> None:
    """Find the pods that are older than their config, with nothing installed.

    Also shows what protects each workload today, and what would differ under restamp. It writes
    nothing, and lists only the metadata of Secrets and ConfigMaps.
    """
    from restamp.cli.audit.output import audit_data, show_audit
    from restamp.cli.audit.query import Audit, Auditor

    async def run(reader: "ClusterReader") -> Audit:
        with ListProgress() as progress:
            return await Auditor(reader, progress.show).run()

    audit = session.run(run)
    if not print_data(output, audit_data(audit)):
        show_audit(audit, session.all_namespaces, output is Format.WIDE)
    if exit_code and audit.needs_action:
        raise typer.Exit(o.NEEDS_ACTION)
