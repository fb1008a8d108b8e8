"""Wave's annotations, and the include, exclude and only-annotated forms under its prefix."""

from collections.abc import Iterator, Mapping

from restamp.model.memo import memoized
from restamp.model.names import SOURCE_KINDS
from restamp.model.options import WorkloadOptions, settings_of
from restamp.model.text import quoted
from restamp.model.workload import Workload
from restamp.selection.rules import Exclusion, Rule, Selection

PREFIX = "wave.pusher.com/"
UPDATE = PREFIX + "update-on-config-change"
MARK = PREFIX + "update-deployment-on-config-change"

LISTS = [key for key, s in settings_of(WorkloadOptions, PREFIX).items() if s.values == "list"]


def read(workload: Workload) -> Selection:
    given = workload.options.given
    return _read(tuple(given.items())) if UPDATE in given else Selection()


@memoized(128 * 1024)  # most workloads carry the same few annotations
def _read(pairs: tuple[tuple[str, str], ...]) -> Selection:
    update = (given := dict(pairs))[UPDATE]
    if update == "false":
        return Selection(settled=frozenset(SOURCE_KINDS))
    if update not in ("true", "only-annotated"):
        return Selection()
    lists = _lists(given)
    if lists.excess:
        return Selection(excess=lists.excess)
    if lists.has_list("include"):
        rules = [Rule(*entry) for entry in lists.listed("include", PREFIX)]
    else:
        mark = MARK if update == "only-annotated" else None
        rules = [Rule(kind, UPDATE, mark=mark) for kind in SOURCE_KINDS]
    rules += [Rule(*entry, whole=True) for entry in lists.listed("extra", PREFIX)]
    exclusions = tuple(Exclusion(*entry) for entry in lists.listed("exclude", PREFIX))
    return Selection(tuple(rules), exclusions, frozenset(SOURCE_KINDS))


def problems(workload: Workload) -> Iterator[str]:
    update = workload.options.given.get(UPDATE, "true")
    if update not in ("true", "false", "only-annotated"):
        yield f'{UPDATE}: {quoted(update)} is not exactly "true", "false" or "only-annotated"'
    yield from _lists(workload.options.given).problems.values()


def _lists(given: Mapping[str, str]) -> WorkloadOptions:
    return WorkloadOptions.parse({key: given[key] for key in LISTS if key in given}, PREFIX)
