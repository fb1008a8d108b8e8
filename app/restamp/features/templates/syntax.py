"""Expands `$(NAME|filter)` in one pass, so a reference inside a value is never expanded."""

import json
import re
from collections.abc import Mapping

from restamp.features.templates.filters import FILTERS, LINE_BREAKS, indent
from restamp.model.text import bare_or_quoted, quoted
from restamp.model.values import nearest

# What a Secret or ConfigMap can hold.
MAX_BYTES = 1024 * 1024

_STRING = r'"(?:[^"\\\n]|\\.)*+"'
_STEP = re.compile(rf"\|\s*(\w*)\s*(?::\s*({_STRING}|[^|)\n]*+)\s*)?")
_NAME = re.compile(r"[^|)\n]*+")
_START = re.compile(r"\$[$(]")
_PLAIN = re.compile(r"\$\$|\$\(([^)]{0,253}+)\)")
_MOST_FILTERS = 8
_DEEPEST_INDENT = 100


class TemplateError(Exception):
    """A failed render. `reason` is for the Ready condition. The message quotes no value."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def render_file(name: str, text: str, variables: Mapping[str, str], room: int = MAX_BYTES) -> str:
    parts, position, size, line_start, searched = [], 0, 0, 0, 0
    while start := _START.search(text, position):
        parts.append(text[position : start.start()])
        line_start = text.rfind("\n", searched, start.start()) + 1 or line_start
        searched = start.start()
        try:
            if start[0] == "$$":
                value, position = "$", start.end()
            else:
                value, position = _reference(text, start.start(), line_start, variables)
            if (size := size + len(parts[-1]) + len(value)) > room:
                raise too_large()
        except TemplateError as error:
            line = text.count("\n", 0, start.start()) + 1
            raise TemplateError(error.reason, f"{bare_or_quoted(name)}:{line}: {error}") from None
        parts.append(value)
    return "".join((*parts, text[position:]))


def expand_plainly(text: str, variables: Mapping[str, str]) -> str:
    """Expands a variable's `value` as the kubelet does: no filters, and unknown names stay."""
    size = 0

    def replacement(found: re.Match[str]) -> str:
        nonlocal size
        value = "$" if found[1] is None else variables.get(found[1], found[0])
        if (size := size + len(value)) > MAX_BYTES:
            raise too_large()
        return value

    return _PLAIN.sub(replacement, text)


def count_references(text: str) -> int:
    """Counts `$(`, and also `$$`, which takes as long to process."""
    return text.count("$(") + text.count("$$")


def too_large() -> TemplateError:
    return TemplateError("TooLarge", "the output would be over 1 MiB")


def _reference(
    text: str, start: int, line_start: int, variables: Mapping[str, str]
) -> tuple[str, int]:
    found = _NAME.match(text, start + 2)
    name, position = (found[0].strip(), found.end()) if found else ("", start)
    steps: list[tuple[str, str | None]] = []
    while len(steps) < _MOST_FILTERS and (step := _STEP.match(text, position)):
        steps.append((step[1], step[2]))
        position = step.end()
    if text.startswith("|", position):
        raise _bad(f"a reference takes {_MOST_FILTERS} filters at most")
    if not text.startswith(")", position):
        raise _bad("this $( is not closed; write $$( to keep it as text")

    value = variables.get(name)
    for filter_name, argument in steps:
        if filter_name == "default":
            value = _default(argument) if value is None else value
        elif filter_name == "indent":
            columns = _columns(argument, text[line_start : line_start + _DEEPEST_INDENT])
            value = value and _indented(value, columns)
        elif filter_name not in FILTERS:
            meant = nearest(filter_name, (*FILTERS, "default", "indent"))
            raise _bad(f"there is no filter {quoted(filter_name)}; did you mean {meant}?")
        elif argument is not None:
            raise _bad(f"{filter_name} takes no argument")
        elif value is None:
            break  # a default further on would slip past this filter unescaped
        else:
            try:
                value = FILTERS[filter_name](value)
            except ValueError as error:
                raise TemplateError(
                    "BadValue", f"{bare_or_quoted(name)}|{filter_name}: {error}"
                ) from None
        if value and len(value) > MAX_BYTES:
            raise too_large()
    if value is None:
        fix = "define it, give it a default as its first filter, or write $$( to keep it as text"
        raise TemplateError("UnknownName", f"{quoted(name)} is not a variable; {fix}")
    return value, position + 1


def _indented(value: str, columns: int) -> str:
    """Indents a value, checking the size first: a value of line breaks can grow a hundredfold."""
    if len(value) + sum(map(value.count, LINE_BREAKS)) * columns > 2 * MAX_BYTES:
        raise too_large()
    return indent(value, columns)


def _default(argument: str | None) -> str:
    if argument is None or not argument.startswith('"'):
        return (argument or "").strip()
    try:
        return str(json.loads(argument)).encode().decode()
    except ValueError:
        raise _bad("a default in quotes must be a JSON string") from None


def _columns(argument: str | None, line: str) -> int:
    """The width for `indent`: its argument, or else the indentation of the reference's line."""
    if argument is None:
        return len(line) - len(line.lstrip(" "))
    if not re.fullmatch(r"[0-9]{1,2}", argument.strip()):
        raise _bad("indent takes a number of columns below 100, as in indent:4")
    return int(argument.strip())


def _bad(message: str) -> TemplateError:
    return TemplateError("BadSyntax", message)
