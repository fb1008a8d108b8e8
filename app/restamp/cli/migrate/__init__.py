"""`restamp migrate`."""

from enum import StrEnum
from typing import Annotated

import typer

from restamp.cli.common.output import Format, note, print_data


class Tool(StrEnum):
    RELOADER = "reloader"


def command(
    tool: Annotated[Tool, typer.Argument(help="The tool that you move from.")],
    files: Annotated[
        list[str],
        typer.Option(
            "--values",
            "--filename",
            "-f",
            help="Its Helm values, or - for standard input.",
        ),
    ],
    namespace: Annotated[
        str | None, typer.Option("--namespace", "-n", help="The namespace that it runs in.")
    ] = None,
    under: Annotated[
        str | None, typer.Option(help="The key that has its values, such as infra.reloader.")
    ] = None,
) -> None:
    """Turn Reloader's Helm values into restamp's, and name each that has no equal.

    It needs no cluster. The values go to standard output, and the notes to standard error.
    """
    from restamp.cli.manifests.loading import read_file
    from restamp.cli.migrate.reloader import migrate

    chart = {Tool.RELOADER: migrate}[tool](map(read_file, files), namespace, under)
    print_data(Format.YAML, chart.values)
    for message in chart.notes:
        note(message)
