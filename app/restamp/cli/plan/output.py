"""A plan as tables, as data, and as Markdown for a pull request's comment."""

from collections import Counter
from collections.abc import Sequence

from restamp.cli.common.output import Format, print_data, say, table
from restamp.cli.common.views import identity
from restamp.cli.plan.effects import Effect
from restamp.cli.plan.query import Plan
from restamp.model.text import one_line

_SOURCE_COLUMNS = ("Namespace", "Source", "Change", "Keys")
_WORKLOAD_COLUMNS = ("Namespace", "Workload", "Effect", "Because", "Detail")
_NOTHING = "Nothing would roll."
# GitHub takes 65,536 characters in a comment. These are for workloads, sources and notes.
_ROOM = (40_000, 12_000, 8_000)
_LONGEST_CELL = 400
# A backtick would end the code span, and a pipe the table's cell.
_ESCAPES = str.maketrans({"`": r"\x60", "|": r"\x7c"})

_Row = tuple[str, ...]


def show(plan: Plan, output: Format) -> None:
    data = {
        "sources": [
            source._asdict()
            | {"change": edit.change, "keys": edit.keys, "through": edit.through or None}
            for source, edit in plan.edits.items()
        ],
        "items": [identity(report) | found._asdict() for report, found in plan.changes],
        "gaps": list(plan.gaps),
    }
    if print_data(output, data):
        return
    if plan.edits:
        table([name.upper() for name in _SOURCE_COLUMNS], _source_rows(plan))
        say()
    table([name.upper() for name in _WORKLOAD_COLUMNS], _workload_rows(plan))
    if plan.gaps:
        say("This plan is incomplete: more may roll for what the notes name.")
    elif not plan.changes:
        say(_NOTHING)


def markdown(plan: Plan, notes: Sequence[str]) -> str:
    """Formats a plan. Text from objects goes in code spans, which disable markup and mentions."""
    counts = Counter(found.effect for _, found in plan.changes)
    totals = [f"{counts[effect]} {effect}" for effect in Effect if counts[effect]]
    summary = ", ".join(totals + ["incomplete (see the notes)"] * bool(plan.gaps))
    sources = [row for row in _source_rows(plan) if not row[2].startswith("unchanged")]
    parts = [
        [f"### restamp plan: {summary or _NOTHING.lower().rstrip('.')}"],
        _table(_WORKLOAD_COLUMNS, _workload_rows(plan), _ROOM[0]),
        _table(_SOURCE_COLUMNS, sources, _ROOM[1]),
        _within([f"- Note: {_code(note)}" for note in notes], _ROOM[2]),
    ]
    return "\n\n".join("\n".join(lines) for lines in parts if lines)


def _source_rows(plan: Plan) -> list[_Row]:
    return [
        (
            source.namespace,
            f"{source.kind}/{source.name}",
            edit.change + (f" by {edit.through}" if edit.through else ""),
            ",".join(edit.keys),
        )
        for source, edit in plan.edits.items()
    ]


def _workload_rows(plan: Plan) -> list[_Row]:
    return [
        (
            report.workload.id.namespace,
            report.name,
            found.effect,
            " ".join(f"{source}[{','.join(keys)}]" for source, keys in found.causes.items()),
            found.detail,
        )
        for report, found in plan.changes
    ]


def _table(header: _Row, rows: Sequence[_Row], room: int) -> list[str]:
    lines = [header, ("---",) * len(header), *(tuple(map(_code, row)) for row in rows)]
    return _within([f"| {' | '.join(cells)} |" for cells in lines], room) if rows else []


def _within(lines: list[str], room: int) -> list[str]:
    for count, line in enumerate(lines):
        if (room := room - len(line.encode()) - 1) < 0:
            return [*lines[:count], "", f"And {len(lines) - count} more; `-o json` has all."]
    return lines


def _code(text: str) -> str:
    short = one_line(text[:_LONGEST_CELL]).translate(_ESCAPES).strip()
    return f"`{short}{'...' * (len(text) > _LONGEST_CELL)}`" if short else ""
