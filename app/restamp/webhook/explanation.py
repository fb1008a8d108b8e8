"""Everything that restamp makes of one workload, in a form that can travel in a dry run."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from restamp.model.conditions import Condition
from restamp.model.kind import Phase, Progress
from restamp.model.names import PROVIDER_CLASS
from restamp.model.options import SourceOptions
from restamp.model.references import Reference
from restamp.model.source import KeyList, SourceId, SourceMeta
from restamp.model.workload import Workload
from restamp.selection.sources import SourceChoice
from restamp.stamp.compare import Comparison, State
from restamp.stamp.record import AWAITED
from restamp.watcher.reconcile import Standing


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
    edited: str = ""
    max_concurrent: int | None = None
    # The name of its copy, if that exists. Empty is an optional source that is kept absent.
    copy: str | None = None
    # A rollback took its recorded content away from the pods.
    is_rejected: bool = False
    # Not watched, but new pods need it or a key of it, and that is absent.
    is_lacking: bool = False
    # Its annotations that bear on when its consumers roll, over the installation's defaults.
    settings: dict[str, str] = field(default_factory=dict)
    # The workload's verification is about this source's live value.
    is_tried: bool = False

    @property
    def options(self) -> SourceOptions:
        return SourceOptions.parse(self.settings)

    @property
    def id(self) -> SourceId:
        return SourceId(self.kind, self.namespace, self.name)


@dataclass
class ServerHealth:
    version: str
    certificate_expires: float
    has_leader: bool
    problems: list[str]
    leader_version: str
    certificate_lifetime: float
    # What is off for want of an optional permission, by the chart value that grants it.
    switched_off: dict[str, str] = field(default_factory=dict)
    evicts_pods: bool = False
    notify_problems: list[str] = field(default_factory=list)


@dataclass
class Explanation:
    unmanaged: str | None = None
    sources: list[SourceReport] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    phase: Phase = Phase.DONE
    phase_detail: str = ""
    pinned: str | None = None
    doubts: list[Condition] = field(default_factory=list)
    # Whether automatic rollback is armed, in words. None if it asks for none.
    rollback: str | None = None
    standing: Standing = field(default_factory=Standing)
    # Whether it comes from the webhook. If not, no source's state is known.
    is_verified: bool = False
    health: ServerHealth | None = None
    is_observed: bool = False
    is_baking: bool = False
    order: int = 0
    progress_deadline: float | None = None
    # It refuses its sources' present content, which was rolled back before.
    is_rejected: bool = False
    evicts: bool = False
    source_defaults: dict[str, str] = field(default_factory=dict)

    def with_progress(self, progress: Progress) -> "Explanation":
        phase, detail = progress[:2]
        return replace(self, phase=phase, phase_detail=detail, is_baking=progress.is_baking)

    def stopped_by(self, limit: Condition) -> "Explanation":
        """Not `unmanaged`, which `wait` passes over."""
        warnings = [warning for warning in self.notices if warning not in limit.message]
        return replace(self, notices=[limit.message, *warnings], doubts=[limit])

    @property
    def watched(self) -> list[SourceId]:
        return [source.id for source in self.sources if source.watched]

    def in_state(self, state: State) -> list[SourceReport]:
        return [source for source in self.sources if source.state is state]


def report_sources(
    workload: Workload,
    choices: Mapping[SourceId, SourceChoice],
    metas: Mapping[SourceId, SourceMeta | None],
    diff: Comparison | None,
) -> list[SourceReport]:
    references: dict[SourceId, list[str]] = {}
    for reference in workload.references:
        references.setdefault(reference.source, []).append(_describe(reference))
    for name in workload.store_volumes.classes if workload.store_volumes else ():
        references[SourceId(PROVIDER_CLASS, workload.id.namespace, name)] = ["csi"]
    reports = []
    for source, (usage, why, *_) in sorted(choices.items()):
        report = SourceReport(*source, usage is not None, why, references.get(source, []))
        if usage:
            report.keys = None if usage.scope is None else list(usage.scope)
            report.key_list = usage.key_list
            report.required, report.required_keys = usage.required, list(usage.required_keys)
            if diff:
                report.state, recorded = diff.sources[source][:2]
                report.is_rejected = source in diff.rejected
                is_absent = report.state is State.MISSING and source not in metas
                report.awaited = is_absent and recorded is not None and recorded.digest == AWAITED
                report.settings = diff.options_of(source).pacing
            if meta := metas.get(source):
                report.edited = meta.edited
                report.max_concurrent, report.settings = (
                    meta.options.max_concurrent,
                    meta.options.pacing,
                )
        reports.append(report)
    return reports


def _describe(reference: Reference) -> str:
    keys = f"[{','.join(reference.keys)}]" if reference.keys else ""
    return f"{reference.form}{keys}{'' if reference.required else ' (optional)'}"
