"""Answers the command line's question, which arrives as a dry run. Nothing of it is stored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic_core import to_json

from restamp.cache.observe import Observer, unwatched_missing
from restamp.cache.views import LiveView
from restamp.features.snapshots.rollback import (
    recreated_conditions,
    refuses_again,
    snapshot_status,
    true_pin_message,
)
from restamp.features.snapshots.store import CopyStore
from restamp.features.stages.verification import (
    for_running_pods,
    progress_of_stamp,
    sources_in_verification,
)
from restamp.model import names
from restamp.model.conditions import NEWER_RECORD, Condition
from restamp.model.limits import LimitError
from restamp.model.objects import AnnotationsTooLargeError, set_annotations
from restamp.selection.sources import past_limit
from restamp.selection.warnings import about_opting_in
from restamp.stamp.compare import State
from restamp.stamp.observation import Observation
from restamp.stamp.patch import Decision
from restamp.stamp.write import Write, WriteKind
from restamp.watcher.reconcile import Standing
from restamp.webhook.explanation import Explanation, ServerHealth, report_sources


@dataclass(frozen=True)
class Explainer:
    """Whoever may dry-run a write to a workload may also mount its sources, so nothing leaks."""

    observer: Observer
    copies: CopyStore
    standing: Callable[[Observation], Standing]
    health: Callable[[], Awaitable[ServerHealth]]
    outdated_outputs: Callable[[Observation, LiveView], Awaitable[list[Condition]]]

    async def answer(self, write: Write) -> Decision:
        explanation = await self._explain(write)
        if write.kind is WriteKind.CREATE:
            explanation.health = await self.health()
        try:
            return _carrying(write, explanation)
        except AnnotationsTooLargeError:
            unusual = [s for s in explanation.sources if s.state not in (None, "same")]
            cut = ["too many sources to list: only some that are not current are shown"]
            return _carrying(write, replace(explanation, sources=unusual[:100], notices=cut))

    async def _explain(self, write: Write) -> Explanation:
        cluster, alone = self.observer.cluster, write.workload
        warnings = self.observer.about_workload(alone, cluster.install)
        explanation = Explanation(notices=warnings, is_verified=True)
        view = LiveView(cluster)
        if (record := write.record) is None:
            return explanation.stopped_by(NEWER_RECORD)
        try:
            observation = await self.observer.observe_write(write, view, write.old_copies)
        except LimitError as error:
            return explanation.stopped_by(past_limit(error))
        explanation.notices += observation.namespace.problems(cluster.notify_routes)
        if observation.unmanaged:
            explanation.notices += about_opting_in(alone, observation.namespace, cluster.install)
            return replace(explanation, unmanaged=observation.unmanaged.message)
        workload, diff = observation.workload, observation.diff
        assert diff
        lacking = await unwatched_missing(diff, cluster.install.source_kinds, view)
        copies = await self.copies.present(diff, view, view)
        metas = {name: found.meta for name, (_, found) in diff.watched.items() if found}
        explanation.sources = report_sources(workload, observation.choices, metas, diff)
        now = cluster.clock.now()
        record = record.with_verification(for_running_pods(record, diff, now))
        verifying = sources_in_verification(record, diff)
        for report in explanation.sources:
            report.copy, report.is_lacking = copies.get(report.id), report.id in lacking
            report.is_tried = report.id in verifying
            if report.is_lacking and diff.changed:
                report.state = State.MISSING
        snapshots = snapshot_status(workload, observation.selection.options, diff, copies)
        if observation.selection.observes:
            explanation.is_observed, snapshots = True, snapshots.while_observed()
        explanation.rollback = snapshots.rollback
        explanation.notices += [*self.observer.warnings(observation), *snapshots.gaps]
        explanation = explanation.with_progress(progress_of_stamp(workload, record))
        explanation.evicts = observation.selection.evicts
        options = observation.selection.options
        explanation.order = options.order or 0
        explanation.progress_deadline = options.progress_deadline
        explanation.is_rejected = refuses_again(record, diff, options)
        explanation.source_defaults = cluster.install.source_defaults.pacing
        explanation.pinned = None if diff.ends_pin else true_pin_message(observation, copies)
        explanation.doubts = recreated_conditions(workload, diff, copies)
        explanation.doubts += await self.outdated_outputs(observation, view)
        explanation.standing = self.standing(observation)
        return explanation


def _carrying(write: Write, explanation: Explanation) -> Decision:
    wanted = {
        names.EXPLANATION: to_json(explanation).decode(),
        names.RECORD: None,
        names.NOTES: None,
    }
    return Decision(set_annotations(write.new, (), wanted), [])
