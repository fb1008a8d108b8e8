"""The selection: what a workload watches, by restamp's, Reloader's or Wave's annotations."""

from collections.abc import Mapping
from typing import NamedTuple

from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.patterns import Pattern
from restamp.model.source import SourceId, SourceMeta
from restamp.model.values import Freeze


class Rule(NamedTuple):
    """One reason to watch sources of one kind."""

    kind: str
    # The annotation or label that the rule comes from.
    origin: str
    # None is whatever the pod references.
    pattern: Pattern | None = None
    # If set, only sources on which this annotation, or `restamp.dev/trigger`, is true.
    mark: str | None = None
    # Every key counts, even if the pod uses only some.
    whole: bool = False


class Exclusion(NamedTuple):
    kind: str
    origin: str
    pattern: Pattern


class PausePeriod(NamedTuple):
    """Reloader's `pause-period`: how long to gather changes, counted from the first."""

    written: str
    seconds: float = 0
    problem: str | None = None


class Selection(NamedTuple):
    rules: tuple[Rule, ...] = ()
    exclusions: tuple[Exclusion, ...] = ()
    # The source kinds for which Reloader's or Wave's annotations decide whether the pod's
    # references are watched. A namespace's default does not apply to these kinds.
    settled: frozenset[str] = frozenset()
    static: bool = False
    # Roll by `spec.restartAt` and leave the template alone.
    restarts: bool = False
    pause_period: PausePeriod | None = None
    # The workload's options, with its namespace's defaults filled in.
    options: WorkloadOptions = WorkloadOptions()
    # Set if the workload is past a limit. What it watches is then not known.
    excess: str | None = None
    # Keep the record and report, and replace no pod.
    observes: bool = False
    freeze: Freeze | None = None
    # The workload asks for eviction, and the installation allows it.
    evicts: bool = False
    # Whether the installation follows Secrets Store CSI rotation at all.
    follows_csi: bool = False
    # The installation's defaults for sources, which also apply to a deleted source.
    source_defaults: SourceOptions = SourceOptions()

    def is_frozen(self, now: float) -> bool:
        return self.freeze is not None and self.freeze.is_in_force(now)

    def passing(
        self, metas: Mapping[SourceId, SourceMeta | None], now: float
    ) -> frozenset[SourceId]:
        """The sources whose changes pass the freeze that is in force."""
        if not (self.freeze and self.is_frozen(now)):
            return frozenset()
        return frozenset(
            s for s, meta in metas.items() if meta and self.freeze.lets_pass(meta.labels, now)
        )

    def __or__(self, other: "Selection") -> "Selection":
        return Selection(
            self.rules + other.rules,
            self.exclusions + other.exclusions,
            self.settled | other.settled,
            self.static or other.static,
            self.restarts or other.restarts,
            self.pause_period or other.pause_period,
            excess=self.excess or other.excess,
        )


class Unmanaged(NamedTuple):
    reason: str
