"""Which sources are copied, how a pod is pointed at the copies, and what those prove."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from restamp.model.names import CONFIG_MAP, SOURCE_KINDS
from restamp.model.objects import Json, pointer
from restamp.model.options import WorkloadOptions
from restamp.model.references import Reference, by_source, sites
from restamp.model.source import Content, SourceId, WatchedKeys, covers
from restamp.stamp.compare import Comparison, State, WatchedSource
from restamp.stamp.copies import decode_copies, is_pinned
from restamp.stamp.record import BY_FAILURE, Record


def asked_kinds(options: WorkloadOptions) -> tuple[str, ...]:
    return {"configmaps": (CONFIG_MAP,), "all": SOURCE_KINDS}.get(options.snapshot or "", ())


def to_copy(
    references: Collection[Reference],
    observed: Mapping[SourceId, WatchedSource],
    wanted: Collection[SourceId],
) -> dict[SourceId, Content | None]:
    """The watched sources that the pod reads. One of which it reads unwatched keys stays live."""
    chosen: dict[SourceId, Content | None] = {}
    for source, mine in by_source(references).items():
        if (seen := observed.get(source)) is None or source not in wanted:
            continue
        if seen.source and seen.source.meta.options.refuses_copies:
            continue
        content = seen.source.content if seen.source else None
        # A missing source is left live, so that the blocked pods start when it arrives.
        if suits(mine, content) and all(covers(seen.usage.scope, r.keys) for r in mine):
            chosen[source] = content
    return chosen


def suits(references: Collection[Reference], content: Content | None) -> bool:
    """Whether a pod with these references to one source could start on this content."""
    if content is None:
        return not any(reference.required for reference in references)
    return all(key in content for reference in references for key in reference.required_keys)


def redirections(pod: Json, namespace: str, names: Mapping[SourceId, str]) -> list[Json]:
    return [
        {"op": "replace", "path": pointer(*site.path), "value": names[source]}
        for site in sites(pod)
        if (source := SourceId(site.kind, namespace, site.name)) in names
    ]


def named_by(template: Json, listed: str | None, namespace: str) -> set[SourceId]:
    """Every source that a pod or template needs kept: by its references, or by its list."""
    copies = decode_copies(listed, namespace).items()
    named = {source._replace(name=name) for source, name in copies}
    return named | {SourceId(site.kind, namespace, site.name) for site in sites(template)}


# The content of each copy that exists. None is an optional source that did not.
CopyContents = Mapping[SourceId, Content | None]


def compare_copies(
    diff: Comparison, record: Record, listed: str | None, copies: CopyContents
) -> Comparison:
    """Corrects a comparison by what the pods' copies hold, which the record may not show."""
    if is_pinned(listed, record):
        return _compare_pin(diff, record, copies)
    # A template that was applied while restamp was down may read keys that the record did not
    # cover, and whose values in the copy are old.
    outdated = [
        reference.source
        for reference in diff.workload.references
        if reference.source in copies
        and diff.sources[reference.source].state in (State.SAME, State.NEW)
        and _differs(diff, reference.source, copies, reference.keys)
        and _is_watched(diff, reference)
    ]
    return diff.override(State.CHANGED, outdated)


def _compare_pin(diff: Comparison, record: Record, copies: CopyContents) -> Comparison:
    is_back = diff.changed and not diff.missing and copies.keys() >= {*diff.changed}
    # Otherwise surviving pods of that revision may have older content of a source with no copy.
    is_whole = record.pinned == BY_FAILURE or record.pin_is_whole
    if (
        is_back
        and (is_whole or copies.keys() == diff.sources.keys())
        and not any(_differs(diff, s, copies, diff.sources[s].live.scope) for s in copies)
        and not any(diff.has_other_listed_keys(s, copy) for s, copy in copies.items())
    ):
        return replace(diff.override(State.SAME, diff.changed), ends_pin=True)
    rejected = frozenset(
        source
        for source, content in copies.items()
        if (recorded := diff.sources[source].recorded)
        and recorded.digest != diff.digest(source, content, recorded.scope)
    )
    return replace(diff, rejected=rejected)


def _differs(diff: Comparison, source: SourceId, copies: CopyContents, keys: WatchedKeys) -> bool:
    live = found.content if (found := diff.watched[source].source) else None
    copy = copies[source]
    return copy is not live and diff.digest(source, copy, keys) != diff.digest(source, live, keys)


def _is_watched(diff: Comparison, reference: Reference) -> bool:
    return covers(diff.watched[reference.source].usage.scope, reference.keys)
