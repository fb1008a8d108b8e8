"""Answers the command line's question, which arrives as a dry run. Nothing of it is stored."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace

from pydantic_core import to_json

from restamp.cache.cluster import Cluster
from restamp.cache.observe import Gathered, compare, gather_live, present_copies, unwatched_missing
from restamp.cache.views import LiveView
from restamp.evidence.history import evidence_of
from restamp.features.snapshots.rollback import recreated_conditions, refuses_again, snapshot_status
from restamp.features.stages.verification import (
    for_running_pods,
    progress_of_stamp,
    sources_in_verification,
)
from restamp.model import names
from restamp.model.conditions import NEWER_RECORD, Condition
from restamp.model.limits import LimitError
from restamp.model.objects import AnnotationsTooLargeError, set_annotations
from restamp.selection.rules import Unmanaged
from restamp.selection.sources import past_limit
from restamp.selection.warnings import about_opting_in, about_workload
from restamp.stamp.compare import State
from restamp.stamp.copies import pin_message
from restamp.stamp.digest import Key
from restamp.stamp.noting import Unwatched, next_notes
from restamp.stamp.patch import Decision
from restamp.stamp.record import Record
from restamp.stamp.write import Write, WriteKind
from restamp.webhook.explanation import Explanation, ServerHealth, Standing, report_sources


@dataclass(frozen=True)
class Explainer:
    """Whoever may dry-run a write to a workload may also mount its sources, so nothing leaks."""

    cluster: Cluster
    key: Callable[[], Key]
    standing: Callable[[Gathered, Record], Standing]
    health: Callable[[], Awaitable[ServerHealth]]
    outdated_outputs: Callable[[Gathered, LiveView], Awaitable[list[Condition]]]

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
        cluster, alone = self.cluster, write.workload
        explanation = Explanation(notices=about_workload(alone, cluster.install), is_verified=True)
        view, key = LiveView(cluster), self.key()
        if (record := write.record) is None:
            return explanation.stopped_by(NEWER_RECORD)
        try:
            namespace, gathered = await gather_live(alone, record, cluster, view)
        except LimitError as error:
            return explanation.stopped_by(past_limit(error))
        explanation.notices += namespace.problems(cluster.notify_routes)
        if isinstance(gathered, Unmanaged):
            explanation.notices += about_opting_in(alone, namespace, cluster.install)
            return replace(explanation, unmanaged=gathered.reason)
        workload = gathered.workload
        changes = await compare(gathered, record, write.old_copies, key, view)
        lacking = await unwatched_missing(gathered, cluster.install.source_kinds, view)
        copies = await present_copies(gathered, key, view, view)
        explanation.sources = report_sources(workload, gathered.choices, gathered.metas, changes)
        here, now = workload.id.namespace, cluster.clock.now()
        record = record.with_verification(for_running_pods(record, changes, now))
        verifying = sources_in_verification(record, changes)
        noted = next_notes(here, record, changes, Unwatched(), now, replaces_pods=False).sources
        metas = gathered.metas
        for report in explanation.sources:
            # Only pods of its own namespace can read it.
            if report.namespace == here and (note := noted.get(report.id.seen_from(here))):
                version = metas[report.id].version if report.id in metas else None
                report.sighting = evidence_of(workload, note, version)
            report.copy, report.is_lacking = copies.get(report.id), report.id in lacking
            report.is_tried = report.id in verifying
            if report.is_lacking and changes.changed:
                report.state = State.MISSING
        cover = snapshot_status(workload, gathered.selection.options, changes, copies)
        if gathered.selection.observes:
            explanation.is_observed, cover = True, cover.while_observed()
        explanation.rollback = cover.rollback
        explanation.notices += [*gathered.warnings, *cover.gaps]
        explanation = explanation.with_progress(progress_of_stamp(workload, record))
        explanation.evicts = gathered.selection.evicts
        options = gathered.selection.options
        explanation.order = options.order or 0
        explanation.progress_deadline = options.progress_deadline
        explanation.is_rejected = refuses_again(record, changes, options)
        explanation.source_defaults = cluster.install.source_defaults.pacing
        explanation.pinned = None if changes.ends_pin else pin_message(workload, record)
        explanation.doubts = recreated_conditions(workload, changes, copies)
        explanation.doubts += await self.outdated_outputs(gathered, view)
        explanation.standing = self.standing(gathered, record)
        return explanation


def _carrying(write: Write, explanation: Explanation) -> Decision:
    wanted = {
        names.EXPLANATION: to_json(explanation).decode(),
        names.RECORD: None,
        names.NOTES: None,
    }
    return Decision(set_annotations(write.new, (), wanted), [])
