"""The reads and writes that snapshots add to admission."""

import asyncio
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from restamp.features.snapshots.copies import asked_kinds, redirections, suits, to_copy
from restamp.features.snapshots.store import CopyStore, RefusedError
from restamp.kube.revisions import Revision, revisions_of
from restamp.model import limits, names
from restamp.model.objects import Json, annotations, mapping, patched
from restamp.model.references import by_source, find_references
from restamp.model.source import Content, SourceId
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.stamp.compare import Comparison
from restamp.stamp.copies import copy_name, decode_copies, encode_copies
from restamp.stamp.decision import AdmissionInputs, Rollback, refusal, replaces_pods
from restamp.stamp.patch import Decision
from restamp.stamp.record import Record
from restamp.stamp.request import RollBack, WarningCode
from restamp.stamp.state import WorkloadState
from restamp.stamp.stored import load_record, unsealed
from restamp.stamp.write import Write, same_template


@dataclass(frozen=True)
class SnapshotAdmitter:
    store: CopyStore
    # Reads what the leader has stored of a workload.
    stored_state: Callable[[Workload], Awaitable[WorkloadState]]

    async def complete(
        self,
        write: Write,
        record: Record,
        inputs: AdmissionInputs,
        dry_run: bool,
        warnings: list[str],
    ) -> AdmissionInputs:
        """Adds the revision that the write goes back to, or else the copies for its new pods."""
        if (
            inputs.selection.observes
            or refusal(write, inputs)
            or not write.workload.id.kind.revisions
        ):
            return inputs
        if write.may_roll_back and (rollback := await self._rollback(write, record, inputs)):
            return inputs._replace(rollback=rollback)
        options, diff = inputs.selection.options, inputs.diff
        asked = asked_kinds(options)
        # A node may hold old content under a recreated source's name, and never under a copy's.
        needed = () if options.snapshot == "none" else diff.recreated
        if not (asked or needed) or not replaces_pods(write, record, inputs):
            return inputs
        if refused := [f"{kind}s" for kind in asked if kind not in self.store.kinds]:
            warnings.append(
                f"{WarningCode.NO_SNAPSHOT} {listing(refused)}: this installation has no "
                "permission for that; switch it on with the chart's snapshots values"
            )
        wanted = {s for s in diff.watched if s.kind in asked} | {*needed}
        allowed = {source for source in wanted if source.kind in self.store.kinds}
        chosen = to_copy(write.workload.references, diff.watched, allowed)
        made = await asyncio.gather(
            *(self._copy(*entry, dry_run, warnings) for entry in chosen.items())
        )
        copies = {
            source: name for source, name in zip(chosen, made, strict=True) if name is not None
        }
        return inputs._replace(copies=encode_copies(copies))

    async def redirect(self, pod: Json, namespace: str) -> Decision:
        """Points a pod at its copies, except those that are gone, forged or lack a key."""
        references, key = by_source(find_references(pod, namespace)), self.store.key()
        listed = decode_copies(annotations(pod).get(names.COPIES), namespace)
        used = [source for source in references if source in listed]
        limits.SOURCES.check(len(used), "its list of copies")

        async def usable(source: SourceId) -> str | None:
            if not listed[source]:
                # A name that nothing has, so that the source stays absent for this revision.
                return copy_name(source, None, key) if suits(references[source], None) else None
            copy = await self.store.genuine(source, listed[source])
            return listed[source] if copy and suits(references[source], copy.content) else None

        found = zip(used, await asyncio.gather(*map(usable, used)), strict=True)
        patch = redirections(pod, namespace, {source: name for source, name in found if name})
        patched(pod, patch)
        return Decision(patch, [])

    async def _copy(
        self, source: SourceId, content: Content | None, dry_run: bool, warnings: list[str]
    ) -> str | None:
        if content is None:
            return ""
        try:
            if not dry_run:
                await self.store.make(source, content)
        except RefusedError as error:
            name = source.seen_from(source.namespace)
            warnings.append(f"{WarningCode.NO_SNAPSHOT} {name}, which stays live: {error}")
            return None
        return copy_name(source, content, self.store.key())

    async def _rollback(
        self, write: Write, record: Record, inputs: AdmissionInputs
    ) -> Rollback | None:
        workload, asked = write.workload, write.asked
        if not self.store.kinds:
            return None
        if isinstance(asked, RollBack):
            state = await self.stored_state(workload)
            if state.last_good_revision == asked.stamp and (copies := state.last_good_copies):
                # The leader names a revision only while every change since has had a copy.
                differs = await self._differs(copies, workload.id.namespace, inputs.diff)
                return None if differs is None else Rollback(asked.stamp, copies, differs, True)
        template = mapping(write.new, *workload.id.kind.template_path)
        for revision in reversed(
            await revisions_of(self.store.cluster.client, workload, write.new)
        ):
            is_meant = (
                revision.stamp == asked.stamp
                if isinstance(asked, RollBack)
                else (revision.stamp, revision.copies) == (workload.stamp, workload.copies)
            )
            if (
                is_meant
                and revision.copies
                and same_template(workload.id.kind, revision.template, template)
            ):
                differs = await self._differs(revision.copies, workload.id.namespace, inputs.diff)
                if differs is None:
                    return None
                is_whole = revision.stamp == write.old_stamp or _uncopied_are_same(
                    revision, record, inputs.diff
                )
                return Rollback(revision.stamp, revision.copies, differs or not is_whole, is_whole)
        return None

    async def _differs(self, copies: str, namespace: str, diff: Comparison) -> bool | None:
        """Whether the copies' watched keys differ from the live ones. None if a copy is gone."""
        differs = False
        for source, name in decode_copies(copies, namespace).items():
            copy = await self.store.genuine(source, name) if name else None
            if name and copy is None:
                return None
            if seen := diff.watched.get(source):
                then, now = (
                    version and diff.key.digest(source, version.content, seen.usage.scope)
                    for version in (copy, seen.source)
                )
                has_more = diff.has_other_listed_keys(source, copy.content if copy else None)
                differs = differs or then != now or has_more
        return differs


def _uncopied_are_same(revision: Revision, record: Record, diff: Comparison) -> bool:
    """Whether the sources with no copy are as they were then. That revision's pods may survive."""
    here = diff.workload.id.namespace
    then = load_record(here, unsealed(revision.record, diff.key), None, None) or Record()
    uncopied = diff.sources.keys() - decode_copies(revision.copies, here)
    # A rollout since may have been for what those pods have, though their record agreed.
    last, number = record.rollout, then.rollout.number if then.rollout else 0
    if last and last.number > number and any(last.was_for(source, here) for source in uncopied):
        return False
    return all(then.entries.get(source) == diff.sources[source].live for source in uncopied)
