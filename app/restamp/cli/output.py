"""Prints as kubectl does: aligned columns that are never wrapped, and colour only on a terminal."""

import json
import os
import sys
from collections.abc import Sequence
from enum import StrEnum

import typer

from restamp.core.util.objects import Json
from restamp.core.util.text import one_line


class Format(StrEnum):
    TABLE = "table"
    WIDE = "wide"
    JSON = "json"
    YAML = "yaml"


_COLOURS = (
    dict.fromkeys(("current", "good", "ok", "starts", "new"), "green")
    | dict.fromkeys(("rolling", "baking", "roll", "may-roll"), "cyan")
    | dict.fromkeys(
        ("stale", "held", "pinned", "stamped-not-rolled", "adopted-older", "warning"), "yellow"
    )
    | dict.fromkeys(("failed", "blocked", "old"), "red")
)


def say(line: str = "") -> None:
    """Text from objects is their authors', and must not steer the terminal."""
    typer.echo(one_line(line))


def note(message: str, label: str = "note") -> None:
    typer.echo(f"{label}: {one_line(message)}", err=True)


def table(header: Sequence[str], rows: Sequence[Sequence[object]], indent: str = "") -> None:
    lines = [[one_line(str(cell)) for cell in row] for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in lines:
        cells = (
            (typer.style(cell, _COLOURS[cell]) if is_coloured and cell in _COLOURS else cell)
            + " " * (width - len(cell))
            for cell, width in zip(line, widths, strict=True)
        )
        typer.echo(indent + "   ".join(cells).rstrip())


def namespaced_table(
    header: Sequence[str], rows: Sequence[Sequence[object]], with_namespace: bool, indent: str = ""
) -> None:
    """The first column is the namespace, which shows only with -A. No rows print nothing."""
    first = 0 if with_namespace else 1
    if rows:
        table(header[first:], [row[first:] for row in rows], indent)


def print_data(output: Format, data: Json) -> bool:
    """Whether the format was one for machines, and so has been printed."""
    if output not in (Format.JSON, Format.YAML):
        return False
    if output is Format.JSON:
        typer.echo(json.dumps(data, indent=2))
    else:
        from restamp.cli.manifests.documents import write_yaml

        typer.echo(write_yaml(json.loads(json.dumps(data))), nl=False)
    return True
