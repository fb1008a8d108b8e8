"""Makes and reads copies, and tells real ones from forged ones."""

from collections.abc import Callable
from dataclasses import dataclass, field

from restamp.cache.cluster import Cluster
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.snapshots.copies import CopyContents, compare_copies
from restamp.kube.resources import SOURCES
from restamp.model import names
from restamp.model.source import Content, Source, SourceId, fingerprints
from restamp.stamp.compare import Comparison
from restamp.stamp.copies import copy_name, decode_copies
from restamp.stamp.digest import Key
from restamp.stamp.record import Record


class RefusedError(Exception):
    """The copy cannot be had, now or on a retry."""


@dataclass
class CopyStore:
    cluster: Cluster
    key: Callable[[], Key]
    # The kinds of source that this installation may copy. Filled in at start.
    kinds: list[str] = field(default_factory=list)

    async def present(self, diff: Comparison, view: View, live: View) -> dict[SourceId, str]:
        """The listed copies that new pods would get. `live` confirms what `view` has not seen."""
        if not (copies := diff.workload.copies) or not self.kinds:
            return {}
        genuine = await _contents(diff, copies, view)
        listed = {s: name for s, name in _listed(diff, copies).items() if s in genuine}
        ids = [source._replace(name=name) for source, name in listed.items() if name]
        unseen = [copy for copy, meta in (await view.metas(ids)).items() if meta is None]
        gone = {copy for copy, meta in (await live.metas(unseen)).items() if meta is None}
        return {s: name for s, name in listed.items() if s._replace(name=name) not in gone}

    async def genuine(self, source: SourceId, name: str) -> Source | None:
        """The copy, if it exists and restamp made it, of this very source."""
        copy = await self.cluster.sources.live(
            source._replace(name=name), self.cluster.clock.monotonic()
        )
        is_ours = copy and copy_name(source, copy.content, self.key()) == name
        return copy if is_ours else None

    async def make(self, source: SourceId, content: Content) -> None:
        name, client = copy_name(source, content, self.key()), self.cluster.client
        is_cached = self.cluster.sources.meta(source._replace(name=name))
        if is_cached and await self.genuine(source, name):
            return
        resource = SOURCES[source.kind]
        obj = await client.get(resource.path(source.namespace, source.name))
        if obj is None or fingerprints(source.kind, obj) != content:
            raise ApiError(409, f"{source.seen_from(source.namespace)} changed while it was copied")
        metadata = {
            "name": name,
            "labels": {names.COPY_LABEL: "true"},
            "annotations": {names.COPY_OF: source.name},
        }
        copy = {part: obj[part] for part in ("data", "binaryData") if part in obj}
        try:
            is_made = await client.create(
                resource.path(source.namespace), copy | {"metadata": metadata, "immutable": True}
            )
        except ApiError as error:
            if error.status in (400, 403, 413, 422):
                raise RefusedError(str(error)) from None
            raise
        if not is_made and not await self.genuine(source, name):
            raise RefusedError(f"something else is named {name}")


async def correct_by_copies(
    diff: Comparison, record: Record, copies: str, view: View
) -> Comparison:
    """The observer's correction for pods that run on copies."""
    return compare_copies(diff, record, copies, await _contents(diff, copies, view))


def _listed(diff: Comparison, copies: str | None) -> dict[SourceId, str]:
    listed = decode_copies(copies, diff.workload.id.namespace)
    return {source: name for source, name in listed.items() if source in diff.watched}


async def _contents(diff: Comparison, copies: str, view: View) -> CopyContents:
    contents: dict[SourceId, Content | None] = {}
    to_read = {}
    for source, name in _listed(diff, copies).items():
        live = diff.watched[source].source
        # A name follows from the content, so most copies need no read.
        if not name or (live and name == copy_name(source, live.content, diff.key)):
            contents[source] = live.content if live and name else None
        else:
            to_read[source._replace(name=name)] = source
    await view.metas(to_read)
    for copy, found in (await view.sources(to_read)).items():
        if found and copy_name(to_read[copy], found.content, diff.key) == copy.name:
            contents[to_read[copy]] = found.content
    return contents
