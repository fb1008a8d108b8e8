"""Adapts the webhook's explanation to a workload or namespace that the webhook has not seen.

A command does not know the server's settings. So it explains the workload with its own settings,
before and after the change, and applies only the difference to the webhook's explanation.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, TypeVar

from restamp.cli.common.report import Surroundings, WorkloadReport, explain_unverified
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.workload import Workload
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import SourceChoice, SourceUsage
from restamp.stamp.compare import State
from restamp.stamp.notes import NO_NOTE
from restamp.stamp.record import record_or_empty
from restamp.watcher.reconcile import Standing
from restamp.webhook.explanation import Explanation, SourceReport

T = TypeVar("T")


class Situation(NamedTuple):
    workload: Workload
    namespace: NamespaceOptions
    around: Surroundings

    def explain(self, install: InstallSettings, now: float) -> Explanation:
        explanation = explain_unverified(*self, install, now)
        options = self.around.resolve(self.workload).options.over(self.namespace.defaults)
        # Here `evicts` means that the workload asks for eviction, even if that is not allowed.
        return replace(
            explanation, order=options.order or 0, evicts=options.strategy == names.EVICT
        )


def adjust_explanation(
    served: Explanation, old: Situation, new: Situation, install: InstallSettings, now: float
) -> Explanation:
    """Applies the difference between `old` and `new` to `served`, the explanation of `old`."""
    workload = old.around.resolve(old.workload)
    if old.namespace.label is None and not served.unmanaged:
        # The workload is managed by --default-mode, or its namespace may not be read.
        guesses = (old.namespace._replace(mode=mode) for mode in (Mode.ANNOTATED, Mode.ALL))
        fitting = (g for g in guesses if not isinstance(select(workload, g, install), Unmanaged))
        old = old._replace(namespace=next(fitting, old.namespace))
        if new.namespace.label is None:
            new = new._replace(namespace=new.namespace._replace(mode=old.namespace.mode))
    before, after = old.explain(install, now), new.explain(install, now)
    if bool(before.unmanaged) != bool(after.unmanaged):
        return replace(after, evicts=after.evicts and install.evict_pods)

    holds_before, holds_after = before.standing.would_hold, after.standing.would_hold
    ended = {h.message for h in holds_before} - {h.message for h in holds_after}
    holds = [hold for hold in holds_after if hold not in holds_before]
    holds += [hold for hold in served.standing.would_hold if hold.message not in ended]
    return replace(
        served,
        sources=[] if served.unmanaged else _sources(served, before, after),
        standing=Standing(would_hold=holds),
        is_observed=_pick(served.is_observed, before.is_observed, after.is_observed),
        order=_pick(served.order if served.is_verified else after.order, before.order, after.order),
        evicts=after.evicts and (served.evicts or install.evict_pods),
    )


def _pick(served: T, before: T, after: T) -> T:
    return served if before == after else after


def _sources(*explanations: Explanation) -> list[SourceReport]:
    served, before, after = ({s.id: s for s in found.sources} for found in explanations)
    sources = []
    for name in sorted({*served, *after}):
        known, then = served.get(name), after.get(name)
        if _use(before.get(name)) == _use(then):
            sources += [known] if known else []
        elif then:
            sources.append(replace(then, state=known.state) if known and then.watched else then)
    return sources


def _use(source: SourceReport | None) -> object:
    return source and (source.watched, source.keys, source.key_list, source.required_keys)


Metas = Mapping[SourceId, SourceMeta | None]


def apply_source_settings(
    report: WorkloadReport,
    before: Metas,
    after: Metas,
    namespace: NamespaceOptions,
    install: InstallSettings,
) -> WorkloadReport:
    """Updates which sources are watched after their own settings change.

    The namespace's effective mode is unknown, so this uses the first that explains what is
    watched today.
    """
    own = {source.id: source for source in report.explanation.sources if source.id in after}
    for mode in (namespace.mode, Mode.ALL, Mode.ANNOTATED) if own else ():
        guess = namespace._replace(mode=mode)
        old, new = (
            _usages(report, {name: metas[name] for name in own}, guess, install)
            for metas in (before, after)
        )
        if old is None or new is None or any(bool(old[n]) != own[n].watched for n in own):
            continue
        sources = [
            _as_then(report, source, new[source.id]) if source.id in own else source
            for source in report.explanation.sources
        ]
        return report._replace(explanation=replace(report.explanation, sources=sources))
    return report


def _usages(
    report: WorkloadReport, metas: Metas, namespace: NamespaceOptions, install: InstallSettings
) -> dict[SourceId, SourceUsage | None] | None:
    if isinstance(selection := select(report.workload, namespace, install), Unmanaged):
        return None
    around = Surroundings({source: meta for source, meta in metas.items() if meta}, ())
    try:
        choices = around.choices(report.workload, selection, install, metas)
    except LimitError:
        return None
    return {source: choices.get(source, SourceChoice(None, "")).usage for source in metas}


def _as_then(
    report: WorkloadReport, source: SourceReport, usage: SourceUsage | None
) -> SourceReport:
    if usage is None or source.watched:
        return replace(source, watched=usage is not None)
    notes = record_or_empty(report.workload).notes
    note = notes.sources.get(source.id.seen_from(report.workload.id.namespace), NO_NOTE)
    if note.digest is None:
        return source  # it would be adopted as it is
    # A digest from before a gap in watching may not be that of the live content.
    is_live = note.lapsed is None and source.namespace == report.workload.id.namespace
    return replace(
        source,
        watched=True,
        keys=None if usage.scope is None else list(usage.scope),
        key_list=usage.key_list,
        required_keys=list(usage.required_keys),
        state=State.SAME if is_live else State.GONE,
    )
