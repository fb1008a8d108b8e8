"""Which keys caused a config rollout and who wrote them, where the history proves that."""

from collections.abc import Callable, Sequence

from restamp.evidence.history import History
from restamp.model.source import SourceId, covers
from restamp.stamp.causes import ChangedKeys
from restamp.stamp.record import ABSENT, AWAITED, Record

# As many sources as a cause names.
_MOST_SOURCES, _MOST_KEYS, _LONGEST_NAME = 5, 5, 64


def changed_keys(
    changed: Sequence[SourceId],
    before: Record,
    after: Record,
    namespace: str,
    history: Callable[[SourceId], History | None],
) -> dict[str, ChangedKeys]:
    """By source, what differs between two records. Another namespace's source reveals nothing."""
    found = {}
    for source in (source for source in changed[:_MOST_SOURCES] if source.namespace == namespace):
        if keys := sorted(_managers(source, before, after, history(source)).items()):
            named = tuple((_cut(key), _cut(manager)) for key, manager in keys[:_MOST_KEYS])
            found[source.seen_from(namespace)] = ChangedKeys(named, len(keys) - len(named))
    return found


def _managers(
    source: SourceId, before: Record, after: Record, history: History | None
) -> dict[str, str]:
    """Who wrote each of the watched keys that changed. Empty unless all those keys are known."""
    old, new = before.entries.get(source), after.entries.get(source)
    if not (old and new) or old == new or {old.digest, new.digest} & {ABSENT, AWAITED}:
        return {}
    # A key that the same key list matches now, and that the earlier record lacks, has been added.
    listed = after.key_lists.get(source)
    is_same_list = listed is not None and listed == before.key_lists.get(source)
    added = {*(new.scope or ())} - {*(old.scope or ())} if is_same_list else set()
    if history is None or (differing := history.changed_keys(old, new, added)) is None:
        return (
            {new.scope[0]: ""}
            if new.scope == old.scope and len(new.scope or ()) == 1 and new.scope
            else {}
        )
    return {key: by for key, by in differing.items() if key in added or covers(old.scope, (key,))}


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 3] + "..."
