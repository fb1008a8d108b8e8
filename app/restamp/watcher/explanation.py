"""What restamp makes of one workload. A WorkloadStatus stores it, and the commands show it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from restamp.model.conditions import Condition, StatusReason
from restamp.model.kind import Phase, Progress
from restamp.model.names import PROVIDER_CLASS
from restamp.model.options import SourceOptions, WorkloadOptions, settings_of
from restamp.model.references import Reference
from restamp.model.source import KeyList, SourceId, SourceMeta
from restamp.model.workload import Workload
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import State
from restamp.stamp.observation import Observation
from restamp.stamp.record import AWAITED
from restamp.stamp.rejections import Rejection

_LONGEST_VALUE = 200


@dataclass
class SourceReport:
    kind: str
    namespace: str
    name: str
    watched: bool
    why: str
    references: list[str] = field(default_factory=list)
    # None is all of them.
    keys: list[str] | None = None
    # What chose them. If it has wildcards and the source was not read, `keys` is None.
    key_list: KeyList | None = None
    required: bool = False
    required_keys: list[str] = field(default_factory=list)
    # Its pods are blocked until this source exists.
    awaited: bool = False
    # None where it cannot be known: that takes the key.
    state: State | None = None
    is_absent: bool = False
    passes_freeze: bool = False
    # The name of its copy, if that exists. Empty is an optional source that is kept absent.
    copy: str | None = None
    # A rollback took its recorded content away from the pods.
    is_rejected: bool = False
    # Its own annotations or labels keep it from being watched, or it only lacks a mark.
    is_unwatched: bool = False
    lacks_mark: bool = False
    # Its annotations that bear on when its consumers roll, over the installation's defaults.
    settings: dict[str, str] = field(default_factory=dict)
    # The workload's verification is about this source's live value.
    is_verifying: bool = False
    # The known failures on that value, if the workload lacks it.
    rejections: tuple[Rejection, ...] = ()

    @property
    def options(self) -> SourceOptions:
        return SourceOptions.parse(self.settings)

    @property
    def failures(self) -> list[Rejection]:
        """Those that speak against the value."""
        return [each for each in self.rejections if not each.was_unhealthy]

    @property
    def id(self) -> SourceId:
        return SourceId(self.kind, self.namespace, self.name)


@dataclass
class Explanation:
    unmanaged: str | None = None
    sources: list[SourceReport] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    # Whether automatic rollback is armed, in words. None if it asks for none.
    rollback: str | None = None
    # What would hold a change that was made now.
    would_hold: list[Condition] = field(default_factory=list)
    is_observed: bool = False
    # It refuses its sources' present content, which was rolled back before.
    is_rejected: bool = False
    # The rest is what its turn in a staged rollout follows from.
    evicts: bool = False
    order: int = 0
    progress_deadline: float | None = None
    # Of its last stamp, by `workloadRef`, bake and eviction too.
    phase: Phase = Phase.DONE
    is_baking: bool = False
    # Each setting that applies: its name, its value, and where it comes from.
    settings: list[tuple[str, str, str]] = field(default_factory=list)

    def with_progress(self, progress: Progress) -> "Explanation":
        return replace(self, phase=progress.phase, is_baking=progress.is_baking)

    @property
    def watched(self) -> list[SourceId]:
        return [source.id for source in self.sources if source.watched]

    def in_state(self, state: State) -> list[SourceReport]:
        return [source for source in self.sources if source.state is state]


def explain(observation: Observation, notices: list[str], holds: list[Condition]) -> Explanation:
    """The watcher's explanation, or with no comparison what the selection alone tells."""
    if why := observation.unmanaged:
        # One that is past a limit is not `unmanaged`, which `wait` passes over.
        if why.reason == StatusReason.UNMANAGED:
            return Explanation(why.message, notices=notices)
        return Explanation(notices=[why.message, *notices])
    selection, diff = observation.selection, observation.diff
    reports = report_sources(observation.workload, observation.choices, observation.metas)
    for report in reports:
        source = report.id
        report.copy, report.is_verifying = (
            observation.copies.get(source),
            source in observation.verifying,
        )
        report.passes_freeze = source in observation.passing
        if diff and report.watched:
            report.state, recorded = diff.sources[source][:2]
            report.is_rejected = source in diff.rejected
            report.rejections = tuple(
                _seen_from(each, observation.workload.id.namespace, source)
                for each in observation.rejections.get(source, ())
            )
            report.settings = diff.options_of(source).pacing
            report.is_absent = diff.watched[source].source is None
            is_missed = report.is_absent and report.state is State.MISSING
            report.awaited = is_missed and recorded is not None and recorded.digest == AWAITED
        elif source in observation.missing:
            report.state = State.MISSING
    return Explanation(
        None,
        reports,
        notices,
        observation.rollback,
        holds,
        selection.observes,
        observation.is_rejected,
        selection.evicts,
        selection.options.order or 0,
        selection.options.progress_deadline,
        settings=_settings(observation),
    ).with_progress(observation.progress)


def _settings(observation: Observation) -> list[tuple[str, str, str]]:
    workload = observation.workload
    origins = {
        "its pod template": workload.from_template,
        "the workload": workload.options.given,
        "its namespace": observation.namespace.annotated,
        "defaults.selected": workload.selected,
    }
    return [
        (
            key,
            value[:_LONGEST_VALUE],
            next((where for where, keys in origins.items() if key in keys), "defaults.workload"),
        )
        for key, value in sorted(observation.selection.options.given.items())
        if key in settings_of(WorkloadOptions)
    ]


def report_sources(
    workload: Workload,
    choices: Mapping[SourceId, SourceChoice],
    metas: Mapping[SourceId, SourceMeta | None],
) -> list[SourceReport]:
    references: dict[SourceId, list[str]] = {}
    for reference in workload.references:
        references.setdefault(reference.source, []).append(_describe(reference))
    for name in workload.store_volumes.classes if workload.store_volumes else ():
        references[SourceId(PROVIDER_CLASS, workload.id.namespace, name)] = ["csi"]
    reports = []
    for source, (usage, why, _, is_unwatched, lacks_mark) in sorted(choices.items()):
        report = SourceReport(*source, usage is not None, why, references.get(source, []))
        report.is_unwatched, report.lacks_mark = is_unwatched, lacks_mark
        if usage:
            report.keys = None if usage.scope is None else list(usage.scope)
            report.key_list = usage.key_list
            report.required, report.required_keys = usage.required, list(usage.required_keys)
            report.settings = meta.options.pacing if (meta := metas.get(source)) else {}
        reports.append(report)
    return reports


def _seen_from(rejection: Rejection, namespace: str, source: SourceId) -> Rejection:
    """The keys that another consumer reads are not for another namespace to know."""
    return replace(rejection, keys=None, digest="") if source.namespace != namespace else rejection


def _describe(reference: Reference) -> str:
    keys = f"[{','.join(reference.keys)}]" if reference.keys else ""
    return f"{reference.form}{keys}{'' if reference.required else ' (optional)'}"
