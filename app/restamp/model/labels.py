"""Label selectors, in kubectl's syntax."""

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from restamp.model.objects import Json

_KEY = r"[A-Za-z0-9][-\w./]*"
_VALUE = r"[-\w.]*"
_EQUALITY = re.compile(rf"({_KEY})\s*(==|=|!=|:)\s*({_VALUE}|\*)")
_SET = re.compile(rf"({_KEY})\s+(in|notin)\s*\(((?:[-\w.\s,])*)\)")
_EXISTENCE = re.compile(rf"(!?)\s*({_KEY})")


class Requirement(NamedTuple):
    key: str
    # None is any value.
    values: frozenset[str] | None
    negated: bool = False


Selector = tuple[Requirement, ...]


def parse_selector(selector: str) -> Selector:
    """Parses a label selector, including Reloader's older `key:value` and `key:*`."""
    terms = re.split(r",(?![^()]*\))", selector)
    return tuple(_requirement(term.strip()) for term in terms if term.strip())


def selects(selector: Selector, labels: Mapping[str, str]) -> bool:
    return all(
        (key in labels and (values is None or labels[key] in values)) != negated
        for key, values, negated in selector
    )


def as_label_selector(requirements: Iterable[Requirement]) -> Json:
    return {
        "matchExpressions": [
            {"key": key, "operator": "DoesNotExist" if negated else "Exists"}
            if values is None
            else {"key": key, "operator": "NotIn" if negated else "In", "values": sorted(values)}
            for key, values, negated in requirements
        ]
    }


def _requirement(term: str) -> Requirement:
    if match := _EQUALITY.fullmatch(term):
        values = None if match[3] == "*" else frozenset([match[3]])
        return Requirement(match[1], values, match[2] == "!=")
    if match := _SET.fullmatch(term):
        values = frozenset(value.strip() for value in match[3].split(","))
        return Requirement(match[1], values, match[2] == "notin")
    if match := _EXISTENCE.fullmatch(term):
        return Requirement(match[2], None, bool(match[1]))
    raise ValueError(f"{term!r} is no label selector; write key=value, key, !key or key in (a,b)")
