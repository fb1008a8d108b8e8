"""The words for why a workload was rolled: its sources, their changed keys, and who wrote those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from restamp.model.names import CAUSE_PREFIX
from restamp.model.text import bare_or_quoted
from restamp.stamp.record import BY_FAILURE, Rollout, Whole


@dataclass(frozen=True, slots=True)
class ChangedKeys:
    # Each with the field manager that wrote it, which is empty if that is not known.
    keys: tuple[tuple[str, str], ...]
    # How many others changed.
    more: Whole = 0


@dataclass(frozen=True, slots=True)
class ConfigRollout:
    number: int
    time: Whole
    cause: str
    # By source, where the changed keys are known.
    keys: Mapping[str, ChangedKeys] = field(default_factory=dict)
    forced_by: str = ""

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
        words = f"{words} ({self.details})" if self.keys else words
        by = bare_or_quoted(self.forced_by)
        return f"{words}, forced past a freeze by {by}" if self.forced_by else words


def rolled_for(cause: str) -> str:
    """The change-cause of a config rollout."""
    return f"{CAUSE_PREFIX}{cause} changed"


def rolled_back(by: str) -> str:
    return f"{CAUSE_PREFIX}rolled back{' after a failure' if by == BY_FAILURE else ''}"


def described(rollout: Rollout, known: Iterable[ConfigRollout]) -> ConfigRollout:
    """A record's rollout, with what the watcher has found out about it."""
    same = (each for each in known if (each.number, each.time) == (rollout.number, rollout.time))
    return next(
        same, ConfigRollout(rollout.number, rollout.time, rollout.cause, {}, rollout.forced)
    )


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
