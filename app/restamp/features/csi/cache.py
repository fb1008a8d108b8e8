"""The cache of SecretProviderClasses and their mounts."""

from collections.abc import Callable, Collection, Iterable

from restamp.cache.cluster import Cluster
from restamp.features.csi.rotation import (
    Mount,
    ProviderClass,
    read_mount,
    synced_secrets,
    updated,
)
from restamp.kube.informer import Seen
from restamp.kube.resources import CLASS_MOUNTS, PROVIDER_CLASSES, Name, name_of, version_of
from restamp.model.names import PROVIDER_CLASS
from restamp.model.objects import Json
from restamp.model.source import SourceId


class StoreCache:
    def __init__(self, cluster: Cluster) -> None:
        self.install = cluster.install
        self.classes: dict[Name, ProviderClass] = {}
        self.class_of: dict[Name, SourceId] = {}
        self._mounts: dict[SourceId, dict[str, Mount]] = {}
        self.listeners: list[Callable[[SourceId], None]] = []
        if cluster.install.follows_csi:
            cluster.watch(PROVIDER_CLASSES, ClassStore(self), is_crd=True)
            cluster.watch(CLASS_MOUNTS, MountStore(self), is_crd=True)

    def mounts(self, source: SourceId) -> Collection[Mount]:
        return self._mounts.get(source, {}).values()

    def as_known(self, obj: Json) -> Mount:
        """Reads a mount, and leaves out the writes that changed no version."""
        source = self.class_of.get(name := name_of(obj))
        return updated(self._mounts[source][name[1]] if source else None, read_mount(obj))

    def read_class(self, obj: Json) -> ProviderClass:
        return ProviderClass(version_of(obj), self.install.read_source(obj), synced_secrets(obj))

    def set_mount(self, name: Name, mount: Mount | None) -> None:
        source = self.class_of.get(name)
        before = self._mounts[source][name[1]] if source else None
        if before == mount:
            return
        if source and before:
            del self.class_of[name], self._mounts[source][name[1]]
            if not self._mounts[source]:
                del self._mounts[source]
        if mount:
            self.class_of[name] = SourceId(PROVIDER_CLASS, name[0], mount.provider_class)
            self._mounts.setdefault(self.class_of[name], {})[name[1]] = mount
        # A first mount is a new pod, which is no news.
        for rewritten in {
            each.provider_class for each in (before, mount) if each and each.rewrites
        }:
            self.changed((name[0], rewritten))

    def changed(self, name: Name) -> None:
        for listener in self.listeners:
            listener(SourceId(PROVIDER_CLASS, *name))


class ClassStore:
    """The classes' share of the cache, as an informer sees it."""

    def __init__(self, cache: StoreCache) -> None:
        self._cache = cache

    def put(self, obj: Json, seen: Seen) -> None:
        self._cache.classes[name_of(obj)] = self._cache.read_class(obj)
        self._cache.changed(name_of(obj))

    def remove(self, name: Name, obj: Json | None) -> None:
        self._cache.classes.pop(name, None)
        self._cache.changed(name)

    def names(self, namespace: str) -> Iterable[Name]:
        return (name for name in self._cache.classes if namespace in ("", name[0]))


class MountStore:
    """The mounts' share of the cache, as an informer sees it."""

    def __init__(self, cache: StoreCache) -> None:
        self._cache = cache

    def put(self, obj: Json, seen: Seen) -> None:
        self._cache.set_mount(name_of(obj), self._cache.as_known(obj))

    def remove(self, name: Name, obj: Json | None) -> None:
        self._cache.set_mount(name, None)

    def names(self, namespace: str) -> Iterable[Name]:
        return (name for name in self._cache.class_of if namespace in ("", name[0]))
