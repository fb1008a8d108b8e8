"""Finds the entries of a workload's lists that select nothing: a typo looks like quiet config."""

from collections.abc import Collection
from difflib import SequenceMatcher
from typing import NamedTuple

from restamp.model import limits
from restamp.model.patterns import wildcard_matcher
from restamp.model.source import SourceId
from restamp.model.text import quoted
from restamp.model.workload import Workload
from restamp.selection.rules import Exclusion, Rule

# As alike as `db-password` and `db-pasword`, or `db1` and `db2`.
_ALIKE = 0.66
_MOST_COMPARED, _LONGEST_COMPARED = 50, 64


class Unmatched(NamedTuple):
    message: str
    # It is a mistake by the workload alone. Otherwise its source may be about to be created.
    is_evident: bool


def about_unmatched(
    workload: Workload, entries: Collection[Rule | Exclusion], watched: Collection[SourceId]
) -> list[Unmatched]:
    """A namespace's defaults are left out, since they are written for many workloads."""
    if not entries:
        return []
    own = {*workload.options.given, *workload.template_options.given}
    read = sorted({reference.source for reference in workload.references})
    found = []
    for entry in (entry for entry in entries if entry.origin in own and entry.pattern):
        # It was probably meant for a source with which the pod is left as if it were not there.
        is_exclusion = isinstance(entry, Exclusion)
        missed = [source for source in read if (source in watched) == is_exclusion]
        each = _about(entry, entry.pattern.text if entry.pattern else "", missed[:_MOST_COMPARED])
        found += [each] if each.is_evident or not is_exclusion else []
        if len(found) >= limits.WARNINGS.most:
            break
    return found


def _about(entry: Rule | Exclusion, text: str, missed: list[SourceId]) -> Unmatched:
    def likeness(source: SourceId) -> float:
        if ".*" in text and wildcard_matcher(text.replace(".*", "*"))(source.name):
            return 1
        return SequenceMatcher(
            None, text[:_LONGEST_COMPARED], source.name[:_LONGEST_COMPARED]
        ).ratio()

    message = f"{entry.origin}: {quoted(text)} matches no {entry.kind}"
    nearest = max(missed, key=lambda s: (likeness(s), s.kind == entry.kind), default=None)
    is_switch, is_several = text.lower() in ("true", "false"), len(text.split()) > 1
    message += "; it takes names, and is no switch" * is_switch
    message += "; put commas between names" * is_several
    is_expression = ".*" in text and entry.origin.startswith("restamp.dev/")
    message += "; write * and not .*" * is_expression
    message += f"; the pod reads {nearest.seen_from(nearest.namespace)}" if nearest else ""
    return Unmatched(
        message, is_switch or is_several or bool(nearest and likeness(nearest) >= _ALIKE)
    )
