"""Matches names and keys with patterns, within a fixed amount of work for each workload."""

from bisect import bisect_left
from collections.abc import Collection, Iterable, Sequence

from restamp.model import limits
from restamp.model.limits import LimitError
from restamp.model.patterns import Pattern, wildcard_matcher
from restamp.model.source import KeyList, WatchedKeys

# Sorts after every character of a name.
_LAST = "\U0010ffff"
# RE2's measured worst case: 4 µs a call, plus 15 ns for each character and instruction. Building a
# state costs as much as 50 more instructions. A step is about 1 µs.
_STEPS_A_CALL, _INSTRUCTIONS_A_STATE, _INSTRUCTIONS_A_STEP = 4, 50, 64

EVERY_KEY = "*"
_EXCEPT = "!"
# What a key name costs in the record besides itself: two quotes and a comma.
_AROUND_A_NAME = 3


class Matcher:
    """Matches source names. Its budget is in steps, not seconds, so every process agrees."""

    def __init__(self) -> None:
        self._steps = 0

    def among(self, pattern: Pattern, names: Sequence[str]) -> Sequence[str]:
        """Returns the matches among the sorted `names`.

        Raises LimitError instead of overspending.
        """
        start = pattern.literal or pattern.start
        first = bisect_left(names, start)
        if pattern.literal:
            return [name for name in names[first : first + 1] if name == pattern.literal]
        near = names[first : bisect_left(names, start + _LAST)]
        self._steps += _steps(pattern, near)
        advice = "begin each pattern with fixed text, or use fewer"
        limits.MATCHING.check(self._steps, "the workload", advice)
        return list(filter(pattern.matcher(), near)) if near else ()


def _steps(pattern: Pattern, names: Sequence[str]) -> int:
    if pattern.wildcard:
        return len(names) * max(1, pattern.wildcard.count("*"))
    work = sum(map(len, names)) * (pattern.instructions + _INSTRUCTIONS_A_STATE)
    return len(names) * _STEPS_A_CALL + work // _INSTRUCTIONS_A_STEP


def key_list(wanted: Iterable[str], excluded: Iterable[str] = ()) -> KeyList:
    patterns = set(wanted)
    kept = [EVERY_KEY] if EVERY_KEY in patterns else sorted(patterns)
    return (*kept, *sorted({_EXCEPT + pattern for pattern in excluded}))


def is_open(listed: KeyList) -> bool:
    """Whether the list selects by wildcard, so that its keys depend on the source's content."""
    return any("*" in pattern and not pattern.startswith(_EXCEPT) for pattern in listed)


class KeyMatcher:
    """Matches key lists within one workload's budget of work, and raises LimitError past it."""

    def __init__(self) -> None:
        self._steps = self._characters = 0

    def among(self, listed: KeyList, keys: Collection[str]) -> list[str]:
        stars = sum(pattern.count("*") for pattern in listed if pattern != EVERY_KEY)
        self._steps += len(keys) * stars
        limits.MATCHING.check(self._steps, "the workload", "use fewer wildcards in its key lists")
        excluded = _matching([p[1:] for p in listed if p.startswith(_EXCEPT)], keys)
        return sorted(_matching([p for p in listed if not p.startswith(_EXCEPT)], keys) - excluded)

    def may_match(self, listed: KeyList, keys: Collection[str]) -> bool:
        """Whether any key matches. True past the budget too, so that no change is missed."""
        try:
            return bool(keys and self.among(listed, keys))
        except LimitError:
            return True

    def scope(self, listed: KeyList, present: Iterable[str]) -> WatchedKeys:
        """The keys that the list selects.

        A key that is named in full is included even while absent, so the record alone detects its
        arrival.
        """
        named = (pattern for pattern in listed if "*" not in pattern and pattern[:1] != _EXCEPT)
        return tuple(self.among(listed, {*named, *present}))

    def count(self, names: Iterable[str], times: int = 1) -> None:
        """Counts key names against the room that they may take in the record and the notes."""
        self._characters += times * sum(len(name) + _AROUND_A_NAME for name in names)
        advice = "list fewer keys, or watch a source whole"
        limits.KEY_NAMES.check(self._characters, "the workload", advice)


def _matching(patterns: Collection[str], keys: Collection[str]) -> set[str]:
    found = set(patterns).intersection(keys)
    for pattern in patterns:
        if "*" in pattern:
            found.update(filter(wildcard_matcher(pattern), keys))
    return found
