"""The caches of SecretProviderClasses and of their mounts. Each is an informer's store."""

from collections.abc import Callable, Collection, Iterable

from restamp.features.csi.rotation import Mount, ProviderClass, read_class, read_mount, updated
from restamp.kube.informer import Seen
from restamp.kube.resources import Name, name_of
from restamp.model.installation import InstallSettings
from restamp.model.objects import Json


class ClassCache:
    def __init__(self, install: InstallSettings, on_change: Callable[[Name], None]) -> None:
        self._install, self._on_change = install, on_change
        self.known: dict[Name, ProviderClass] = {}

    def put(self, obj: Json, seen: Seen) -> None:
        self.known[name_of(obj)] = read_class(obj, self._install)
        self._on_change(name_of(obj))

    def remove(self, name: Name, obj: Json | None) -> None:
        self.known.pop(name, None)
        self._on_change(name)

    def names(self, namespace: str) -> Iterable[Name]:
        return (name for name in self.known if namespace in ("", name[0]))


class MountCache:
    def __init__(self, on_change: Callable[[str, Mount], None]) -> None:
        """`on_change` is told the namespace of each mount that has come or gone, and the mount."""
        self._on_change = on_change
        self._known: dict[Name, Mount] = {}
        self._by_class: dict[Name, dict[Name, Mount]] = {}

    def of(self, provider_class: Name) -> Collection[Mount]:
        return self._by_class.get(provider_class, {}).values()

    def put(self, obj: Json, seen: Seen) -> None:
        name = name_of(obj)
        known = None if seen is Seen.RESTORED else self._known.get(name)
        if (mount := updated(known, read_mount(obj))) != known:
            self.remove(name, None)
            self._known[name] = mount
            self._by_class.setdefault((name[0], mount.provider_class), {})[name] = mount
            self._on_change(name[0], mount)

    def remove(self, name: Name, obj: Json | None) -> None:
        if mount := self._known.pop(name, None):
            del self._by_class[of_class := (name[0], mount.provider_class)][name]
            if not self._by_class[of_class]:
                del self._by_class[of_class]
            self._on_change(name[0], mount)

    def names(self, namespace: str) -> Iterable[Name]:
        return (name for name in self._known if namespace in ("", name[0]))
