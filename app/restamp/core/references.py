"""Finds every reference through which a running pod reads config."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from sys import intern
from typing import NamedTuple

from restamp.core.objects import Json, entries, mapping, text
from restamp.core.sources import CONFIG_MAP, SECRET, Scope, SourceId

_NAME = re.compile(r"[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?")


class Reference(NamedTuple):
    source: SourceId
    form: str
    keys: Scope
    # The kubelet never refreshes it: a variable, or a file mounted through `subPath`.
    static: bool
    required: bool
    # Without these, new pods cannot start. `items` needs its keys even if no mount shows them.
    required_keys: tuple[str, ...] = ()


def is_source_name(name: str) -> bool:
    """Whether a source can have this name. Any other must never become part of a URL."""
    return _NAME.fullmatch(name) is not None


def find_references(template: Json, namespace: str) -> tuple[Reference, ...]:
    spec = mapping(template, "spec")
    mounts: dict[str, list[Json]] = defaultdict(list)
    found: list[Reference] = []
    for container in entries(spec, "initContainers") + entries(spec, "containers"):
        found += _variables(container, namespace)
        for mount in entries(container, "volumeMounts"):
            mounts[text(mount, "name")].append(mount)
    for volume in entries(spec, "volumes"):
        for kind, name, form, selector in _volume_sources(volume):
            source = SourceId(kind, namespace, name)
            # A volume that nothing mounts counts whole: a sidecar injected later may mount it.
            for mount in mounts.get(text(volume, "name"), [{}]):
                found.append(_mounted(source, form, selector, mount))
    return tuple(ref for ref in dict.fromkeys(found) if is_source_name(ref.source.name))


def _variables(container: Json, namespace: str) -> Iterator[Reference]:
    for variable in entries(container, "env"):
        for kind, field in ((SECRET, "secretKeyRef"), (CONFIG_MAP, "configMapKeyRef")):
            if selector := mapping(variable, "valueFrom", field):
                source = SourceId(kind, namespace, text(selector, "name"))
                keys, required = (intern(text(selector, "key")),), _is_required(selector)
                yield Reference(source, "env", keys, True, required, keys if required else ())
    for block in entries(container, "envFrom"):
        for kind, field in ((SECRET, "secretRef"), (CONFIG_MAP, "configMapRef")):
            if selector := mapping(block, field):
                source = SourceId(kind, namespace, text(selector, "name"))
                yield Reference(source, "envFrom", None, True, _is_required(selector))


def _volume_sources(volume: Json) -> Iterator[tuple[str, str, str, Json]]:
    if selector := mapping(volume, "secret"):
        yield SECRET, text(selector, "secretName"), "volume", selector
    if selector := mapping(volume, "configMap"):
        yield CONFIG_MAP, text(selector, "name"), "volume", selector
    for projection in entries(mapping(volume, "projected"), "sources"):
        for kind, field in ((SECRET, "secret"), (CONFIG_MAP, "configMap")):
            if selector := mapping(projection, field):
                yield kind, text(selector, "name"), "projected", selector


def _mounted(source: SourceId, form: str, selector: Json, mount: Json) -> Reference:
    items = [(text(item, "key"), text(item, "path")) for item in entries(selector, "items")]
    item_keys = tuple(sorted({key for key, _ in items}))
    sub_path = posixpath.normpath(text(mount, "subPath"))
    keys: Scope
    if sub_path == "." or sub_path.startswith(".."):  # `..data` is the kubelet's link to all files
        keys = item_keys or None
    elif items:
        keys = tuple(sorted({key for key, path in items if _is_within(path, sub_path)}))
    else:
        keys = (sub_path,)
    static = bool(mount.get("subPath") or mount.get("subPathExpr"))
    required = _is_required(selector)
    return Reference(
        source, "subPath" if static else form, keys, static, required, item_keys if required else ()
    )


def _is_within(path: str, folder: str) -> bool:
    return f"{posixpath.normpath(path)}/".startswith(f"{folder}/")


def _is_required(selector: Json) -> bool:
    return selector.get("optional") is not True
