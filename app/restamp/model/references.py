"""Finds every reference through which a running pod reads config."""

import posixpath
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from sys import intern
from typing import NamedTuple

from restamp.model import limits, names
from restamp.model.memo import shared
from restamp.model.names import CONFIG_MAP, SECRET
from restamp.model.objects import (
    Json,
    annotations,
    count_values,
    entries,
    mapping,
    sha256_of,
    strings,
    text,
)
from restamp.model.patterns import is_source_name
from restamp.model.source import SourceId, WatchedKeys

_Path = tuple[str, ...]

_DRIVER = "secrets-store.csi.k8s.io"


class Reference(NamedTuple):
    source: SourceId
    form: str
    keys: WatchedKeys
    # The kubelet never refreshes the value: a variable, or a file mounted through `subPath`.
    static: bool
    required: bool
    # Keys without which new pods cannot start. `items` needs its keys even if no mount shows them.
    required_keys: tuple[str, ...] = ()


class _Mount(NamedTuple):
    # None is the whole volume.
    sub_path: str | None
    static: bool


class Site(NamedTuple):
    """One place in a pod spec that names a source."""

    kind: str
    name: str
    form: str
    selector: Json
    # The JSON path of the field that holds the source's name.
    path: _Path
    volume: str


def find_references(template: Json, namespace: str) -> tuple[Reference, ...]:
    """Returns a pod template's distinct references to sources. Raises LimitError."""
    limits.POD_VALUES.check(count_values(template, limits.POD_VALUES.most), "the pod")
    found: dict[Reference, None] = {}
    count = 0
    for reference in _references(template, namespace):
        count += max(len(reference.keys or ()), len(reference.required_keys), 1)
        limits.REFERENCES.check(count, "the pod")
        found[reference] = None
    # The webhook, the workload and each of its pods find the same ones, one after another.
    return tuple(shared(ref) for ref in found if is_source_name(ref.source.name))


def by_source(references: Iterable[Reference]) -> dict[SourceId, list[Reference]]:
    grouped: dict[SourceId, list[Reference]] = {}
    for reference in references:
        grouped.setdefault(reference.source, []).append(reference)
    return grouped


def keys_read(references: list[Reference]) -> WatchedKeys:
    """The keys that these references to one source read between them."""
    if any(reference.keys is None for reference in references):
        return None
    return tuple(sorted({key for reference in references for key in reference.keys or ()}))


def sites(template: Json) -> Iterator[Site]:
    """Every place in a pod, or a pod template, that names a source."""
    spec = mapping(template, "spec")
    for group in ("initContainers", "containers"):
        for path, container in _numbered(("spec",), spec, group):
            for at, variable in _numbered(path, container, "env"):
                if holder := mapping(variable, "valueFrom"):
                    yield from _sites_in((*at, "valueFrom"), holder, "env", "KeyRef")
            for at, block in _numbered(path, container, "envFrom"):
                yield from _sites_in(at, block, "envFrom", "Ref")
    for path, volume in _numbered(("spec",), spec, "volumes"):
        name = text(volume, "name")
        yield from _sites_in(path, volume, "volume", "", name)
        for at, part in _numbered((*path, "projected"), mapping(volume, "projected"), "sources"):
            yield from _sites_in(at, part, "projected", "", name)


def _numbered(path: _Path, holder: Json, field: str) -> list[tuple[_Path, Json]]:
    items = holder.get(field)
    if not isinstance(items, list):
        return []
    return [
        ((*path, field, str(i)), item) for i, item in enumerate(items) if isinstance(item, dict)
    ]


def _sites_in(
    path: _Path, holder: Json, form: str, suffix: str, volume: str = ""
) -> Iterator[Site]:
    for kind, field in ((SECRET, f"secret{suffix}"), (CONFIG_MAP, f"configMap{suffix}")):
        if selector := mapping(holder, field):
            named = "secretName" if (kind, form) == (SECRET, "volume") else "name"
            yield Site(kind, text(selector, named), form, selector, (*path, field, named), volume)


def _references(template: Json, namespace: str) -> Iterator[Reference]:
    mounts = _mounts(mapping(template, "spec"))
    for site in sites(template):
        source = SourceId(site.kind, namespace, intern(site.name))
        required = _is_required(site.selector)
        if site.form == "env":
            keys = (intern(text(site.selector, "key")),)
            yield Reference(source, "env", keys, True, required, keys if required else ())
        elif site.form == "envFrom":
            yield Reference(source, "envFrom", None, True, required)
        else:
            # A volume that nothing mounts counts whole: a sidecar injected later may mount it.
            yield from _mounted(source, site, mounts.get(site.volume) or [_Mount(None, False)])


def _mounts(spec: Json) -> dict[str, dict[_Mount, None]]:
    """The distinct ways in which each volume is mounted."""
    mounts: dict[str, dict[_Mount, None]] = defaultdict(dict)
    for container in entries(spec, "initContainers") + entries(spec, "containers"):
        for mount in entries(container, "volumeMounts"):
            sub_path = posixpath.normpath(text(mount, "subPath"))
            # `..data` is the kubelet's link to all files.
            is_whole = sub_path == "." or sub_path.startswith("..")
            static = bool(mount.get("subPath") or mount.get("subPathExpr"))
            mounts[text(mount, "name")][_Mount(None if is_whole else sub_path, static)] = None
    return mounts


def _mounted(source: SourceId, site: Site, mounts: Iterable[_Mount]) -> Iterator[Reference]:
    items = sorted(
        (f"{posixpath.normpath(text(item, 'path'))}/", text(item, "key"))
        for item in entries(site.selector, "items")
    )
    item_keys, required = _keys_of(items), _is_required(site.selector)
    required_keys = item_keys if required else ()
    for sub_path, static in mounts:
        keys: WatchedKeys
        if sub_path is None:
            keys = item_keys or None
        elif items:  # "0" is the character after "/"
            first, end = (bisect_left(items, (sub_path + last,)) for last in "/0")
            keys = _keys_of(items[first:end])
        else:
            keys = (sub_path,)
        form = "subPath" if static else site.form
        yield Reference(source, form, keys, static, required, required_keys)
        required_keys = ()  # list them once, or the count would be keys times mounts


def _keys_of(items: list[tuple[str, str]]) -> tuple[str, ...]:
    return tuple(sorted({key for _, key in items}))


def _is_required(selector: Json) -> bool:
    return selector.get("optional") is not True


class StoreVolumes(NamedTuple):
    """The Secrets Store CSI volumes of a pod template."""

    classes: tuple[str, ...]
    # Those that several volumes name.
    repeated: tuple[str, ...]
    # A hash of the pod template, without the annotations that restamp writes.
    checksum: str


def store_volumes(template: Json) -> StoreVolumes | None:
    spec = mapping(template, "spec")
    volumes = [mapping(volume, "csi") for volume in entries(spec, "volumes")]
    if not (volumes := [volume for volume in volumes if volume.get("driver") == _DRIVER]):
        return None
    named = Counter(text(mapping(v, "volumeAttributes"), "secretProviderClass") for v in volumes)
    labels = strings(template, "metadata", "labels")
    others = {k: v for k, v in annotations(template).items() if k not in names.WRITTEN_BY_US}
    return StoreVolumes(
        tuple(sorted(filter(is_source_name, named))),
        tuple(name for name, count in named.items() if count > 1),
        sha256_of([labels, others, spec])[:6].hex(),
    )


def container_names(template: Json) -> tuple[str, ...]:
    spec = mapping(template, "spec")
    containers = entries(spec, "initContainers") + entries(spec, "containers")
    return tuple(intern(text(container, "name")) for container in containers)
