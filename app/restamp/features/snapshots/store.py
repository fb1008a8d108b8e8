"""Makes copies, and tells real ones from forged ones."""

from collections.abc import Callable
from dataclasses import dataclass

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.kube.resources import SOURCES
from restamp.model import names
from restamp.model.source import Content, Source, SourceId, fingerprints
from restamp.stamp.copies import copy_name
from restamp.stamp.digest import Key


class RefusedError(Exception):
    """The copy cannot be had, now or on a retry."""


@dataclass
class CopyStore:
    cluster: Cluster
    key: Callable[[], Key]

    def __post_init__(self) -> None:
        self.kinds = self.cluster.copy_kinds

    async def genuine(self, source: SourceId, name: str) -> Source | None:
        """The copy, if it exists and restamp made it, of this very source."""
        copy = await self.cluster.sources.live(
            source._replace(name=name), self.cluster.clock.monotonic()
        )
        is_ours = copy and copy_name(source, copy.content, self.key()) == name
        return copy if is_ours else None

    async def make(self, source: SourceId, content: Content) -> None:
        name, client = copy_name(source, content, self.key()), self.cluster.client
        if self.cluster.sources.meta(source._replace(name=name)) and await self.genuine(
            source, name
        ):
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
