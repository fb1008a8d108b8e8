"""Prints as kubectl does: aligned columns that are never wrapped, and colour only on a terminal."""

import json
import os
import sys
from collections import Counter
from collections.abc import Mapping, Sequence
from enum import StrEnum
from shutil import get_terminal_size
from typing import Self

import typer

from restamp.model.objects import Json
from restamp.model.text import one_line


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
    """Prints one line, made safe for a terminal because it may hold text from cluster objects."""
    typer.echo(one_line(line))


def note(message: str, label: str = "note") -> None:
    typer.echo(f"{label}: {one_line(message)}", err=True)


def table(
    header: Sequence[str],
    rows: Sequence[Sequence[object]],
    indent: str = "",
    shows: Mapping[str, bool] = {},
) -> None:
    """Prints nothing if there are no rows. `shows` says which of the optional columns to print."""
    lines = [
        [
            one_line(str(cell))
            for name, cell in zip(header, row, strict=True)
            if shows.get(name, True)
        ]
        for row in (header, *rows)
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    is_coloured = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
    for line in lines if rows else ():
        cells = (
            (typer.style(cell, _COLOURS[cell]) if is_coloured and cell in _COLOURS else cell)
            + " " * (width - len(cell))
            for cell, width in zip(line, widths, strict=True)
        )
        typer.echo(indent + "   ".join(cells).rstrip())


def print_data(output: Format, data: Json) -> bool:
    """Prints `data` if the format is JSON or YAML, and returns whether it did."""
    if output not in (Format.JSON, Format.YAML):
        return False
    if output is Format.JSON:
        typer.echo(json.dumps(data, indent=2))
    else:
        from restamp.cli.manifests.documents import write_yaml

        typer.echo(write_yaml(json.loads(json.dumps(data))), nl=False)
    return True


# Without a terminal a line cannot be rewritten, so print one line per this many objects.
_EVERY = 2000
_CLEAR = "\r\x1b[K"


class ListProgress:
    def __init__(self) -> None:
        self._is_terminal = sys.stderr.isatty()
        self._logged: Counter[str] = Counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._is_terminal:
            typer.echo(_CLEAR, err=True, nl=False)

    def show_line(self, line: str) -> None:
        """Rewrites one line. Without a terminal, only the end is of interest."""
        if self._is_terminal:
            typer.echo(
                _CLEAR + one_line(line)[: get_terminal_size().columns - 1], err=True, nl=False
            )

    def show(self, what: str, count: int, remaining: int) -> None:
        line = f"read {count:,}{f' of {count + remaining:,}' if remaining else ''} {what}"
        if self._is_terminal:
            typer.echo(_CLEAR + line, err=True, nl=False)
        elif count >= self._logged[what] + _EVERY:
            self._logged[what] = count
            typer.echo(line, err=True)
