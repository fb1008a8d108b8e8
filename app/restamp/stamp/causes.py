"""Which keys caused a config rollout and who wrote them, where that can be proved."""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from restamp.model.names import CAUSE_PREFIX
from restamp.model.source import SourceId, covers
from restamp.model.text import bare_or_quoted
from restamp.stamp.compare import Comparison
from restamp.stamp.notes import Cause, ChangedKeys
from restamp.stamp.record import ABSENT, AWAITED, BY_FAILURE, Record

# As many sources as the record's cause names. The notes grow by 4 KiB at most, for ASCII names.
_MOST_SOURCES, _MOST_KEYS, _LONGEST_NAME = 5, 5, 64


class ConfigRollout(NamedTuple):
    number: int
    time: int
    # The record's list of sources.
    cause: str
    # By source, where the changed keys are known.
    keys: Mapping[str, ChangedKeys]

    @property
    def occurrence(self) -> str:
        """Tells this rollout's Event from any other's."""
        return f"{self.number} {self.time}"

    @property
    def details(self) -> str:
        """Such as `keys a, b by helm`. With several sources, each part names its own."""
        parts = [
            ("" if name == self.cause else f"{name}: ") + _describe(changed)
            for name, changed in self.keys.items()
        ]
        return "; ".join(parts)

    @property
    def message(self) -> str:
        return self.detailed(f"{self.cause} changed")

    def detailed(self, words: str) -> str:
        return f"{words} ({self.details})" if self.keys else words


def rolled_for(cause: str) -> str:
    """The change-cause of a config rollout."""
    return f"{CAUSE_PREFIX}{cause} changed"


def rolled_back(by: str) -> str:
    return f"{CAUSE_PREFIX}rolled back{' after a failure' if by == BY_FAILURE else ''}"


def last_config_rollout(record: Record | None) -> ConfigRollout | None:
    if record is None or (rollout := record.rollout) is None:
        return None
    # The notes may be about an earlier rollout than the record.
    cause = record.notes.cause
    keys = cause.sources if cause and (cause.rollout, cause.time) == rollout[:2] else {}
    return ConfigRollout(rollout.number, rollout.time, rollout.cause, keys)


def with_cause(record: Record, diff: Comparison) -> Record:
    """Adds the changed keys to a record whose rollout has just been made."""
    cause = None
    if record.rollout and (sources := changed_keys(diff)):
        cause = Cause(rollout=record.rollout.number, time=record.rollout.time, sources=sources)
    return replace(record, notes=record.notes.model_copy(update={"cause": cause}))


def changed_keys(diff: Comparison) -> dict[str, ChangedKeys]:
    """The changed keys by source. A source in another namespace does not reveal them."""
    namespace, found = diff.workload.id.namespace, {}
    for source in diff.changed[:_MOST_SOURCES]:
        if source.namespace == namespace and (keys := sorted(_managers(source, diff).items())):
            named = tuple((_cut(key), _cut(manager)) for key, manager in keys[:_MOST_KEYS])
            more = len(keys) - len(named)
            found[source.seen_from(namespace)] = ChangedKeys(keys=named, more=more)
    return found


def _managers(source: SourceId, diff: Comparison) -> dict[str, str]:
    """Who wrote each of the watched keys that changed. Empty unless all those keys are known."""
    compared = diff.sources[source]
    recorded, scope = compared.recorded, compared.live.scope
    if not (recorded and compared.differs) or recorded.digest in (ABSENT, AWAITED):
        return {}
    if (differing := diff.changed_keys.get(source)) is None:
        return {scope[0]: ""} if scope and len(scope) == 1 and scope == recorded.scope else {}
    # With a key list, a key that comes to match is a change too.
    listed = diff.watched[source].usage.key_list
    counted = scope if listed is not None and listed == compared.note.key_list else recorded.scope
    return {
        key: manager
        for key, manager in differing.items()
        if covers(recorded.scope, (key,)) or covers(counted, (key,))
    }


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."


def _describe(changed: ChangedKeys) -> str:
    """Keys whose manager is not known come last, so that no `by` seems to cover them."""
    by_manager: dict[str, list[str]] = {}
    for key, manager in sorted(changed.keys, key=lambda entry: not entry[1]):
        by_manager.setdefault(manager, []).append(bare_or_quoted(key))
    groups = [
        f"key{'s' * (len(keys) > 1)} {', '.join(keys)}"
        + (f" by {bare_or_quoted(manager)}" if manager else "")
        for manager, keys in by_manager.items()
    ]
    return ", ".join([*groups, f"and {changed.more} more"] if changed.more else groups)
