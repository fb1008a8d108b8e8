"""`restamp doctor`."""

from typing import TYPE_CHECKING

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, print_data, table
from restamp.cli.common.session import Session, with_session

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.doctor.checks import Check


@with_session("selector")
def command(session: Session, output: o.Output = Format.TABLE) -> None:
    """Check that restamp works, and say how to fix what does not. Exits with 1 on a failure."""
    from restamp.cli.doctor.checks import CheckResult
    from restamp.cli.doctor.checkup import checkup

    async def work(reader: "ClusterReader") -> "list[Check]":
        return [check async for check in checkup(reader)]

    checks = session.run(work)
    if not print_data(output, {"items": [check._asdict() for check in checks]}):
        rows: list[tuple[str, ...]] = []
        for check in checks:
            rows += [check[:3], ("", "", f"Fix: {check.fix}")] if check.fix else [check[:3]]
        table(("CHECK", "RESULT", "DETAIL"), rows)
    raise typer.Exit(int(any(check.result is CheckResult.FAILED for check in checks)))
