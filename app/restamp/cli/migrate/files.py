"""Finds Reloader's values in files: at the top, under an umbrella chart, or in a HelmRelease."""

import math
import re
from collections.abc import Collection, Iterable, Iterator
from typing import Any

from restamp.cli.manifests.documents import MAX_DEPTH, read_documents
from restamp.cli.migrate.values import KeyPath, dotted
from restamp.errors import UserError
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.text import listing

MAX_BYTES = 1024 * 1024
# What `helm get values` prints without `-o yaml`.
_HEADING = re.compile(rb"\A(USER-SUPPLIED|COMPUTED) VALUES:")


def find_values(
    files: Iterable[tuple[str, bytes]], known: Collection[KeyPath], under: str | None
) -> tuple[Json, list[str]]:
    """The values, merged as Helm merges its files, and notes on where they were found."""
    merged: Json = {}
    notes, skipped, is_found = [], [], False
    for name, raw in files:
        documents = _documents(name, raw)
        places = [list(_places(document, known, under)) for document in documents]
        if len(nested := [dotted(p) for found in places for p in found if p or found[1:]]) > 1:
            where = listing(place or "the top" for place in nested)
            advice = "choose with --under" if len(set(nested)) > 1 else "split the file"
            raise UserError(f"{name} has Reloader's values in several places ({where}); {advice}")
        if documents and not any(places):
            skipped.append(
                f"{name} has none of Reloader's values" + f" under {under}" * bool(under)
            )
        for document, place in ((d, p[0]) for d, p in zip(documents, places, strict=True) if p):
            is_found = True
            if place:
                notes.append(f"{name}: read only what is under {dotted(place)}")
                merged = _merge(merged, _inherited(document, known))
            if "valuesFrom" in mapping(document, "spec"):
                notes.append(f"{name}: spec.valuesFrom was not read; give those values with -f")
            merged = _merge(merged, mapping(document, *place))
    if skipped and not is_found:
        raise UserError(f"{skipped[0]}; give it what helm get values prints")
    return merged, [*notes, *skipped]


def _documents(name: str, raw: bytes) -> list[Json]:
    if len(raw) > MAX_BYTES:
        raise UserError(f"{name}: it is over {MAX_BYTES >> 20} MiB; give only Reloader's values")
    if not raw.strip():  # as a failed `helm get values` leaves it
        raise UserError(f"{name} is empty; if Reloader runs on its defaults, write {{}}")
    found = []
    for line, value in read_documents(name, _HEADING.sub(b"", raw)):
        if value and not isinstance(value, dict):
            raise UserError(f"{name}:{line}: Helm values must be a mapping")
        if problem := next(_unwritable(value, MAX_DEPTH), None):
            raise UserError(f"{name}:{line}: it has {problem}")
        found += [_with_values_read(f"{name}:{line}", value)] if value else []
    return found


def _with_values_read(where: str, document: Json) -> Json:
    """An Argo CD Application may have several sources, and their values as text."""
    spec = mapping(document, "spec")
    if document.get("kind") != "Application":
        return document
    sources = {"source": mapping(spec, "source")}
    sources |= {f"sources[{n}]": source for n, source in enumerate(entries(spec, "sources"))}
    read = {}
    for name, source in sources.items():
        helm = mapping(source, "helm")
        if (values := text(helm, "values")).strip() and not helm.get("valuesObject"):
            documents = _documents(f"{where}: helm.values", values.encode())
            source = source | {"helm": helm | {"values": documents[0] if documents else {}}}
        read[name] = source
    return document | {"spec": spec | read}


def _unwritable(value: Any, depth: int) -> Iterator[str]:
    if depth < 0:
        yield f"over {MAX_DEPTH} levels"
    elif isinstance(value, dict | list):
        for item in (*value, *value.values()) if isinstance(value, dict) else value:
            yield from _unwritable(item, depth - 1)
    elif isinstance(value, float) and not math.isfinite(value):
        yield "a number that is not finite"
    elif isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        yield "half of a surrogate pair"


def _places(document: Json, known: Collection[KeyPath], under: str | None) -> Iterator[KeyPath]:
    if under is not None:
        path = tuple(filter(None, under.split(".")))
        yield from [path] if mapping(document, *path) else []
        return
    outer = {path[0] for path in known} - {"enabled"}
    inner = {path[1] for path in known if path[0] == "reloader"}

    def search(values: Json, path: KeyPath) -> Iterator[KeyPath]:
        section = mapping(values, "reloader")
        has_section = not inner.isdisjoint(section) and "reloader" not in section
        if has_section or (path[-1:] == ("reloader",) and not outer.isdisjoint(values)):
            yield path
            return
        for key, value in values.items():
            yield from search(value, (*path, key)) if isinstance(value, dict) else ()

    is_plain = "kind" not in document and not outer.isdisjoint(document)
    yield from list(search(document, ())) or [()] * is_plain


def _inherited(umbrella: Json, known: Collection[KeyPath]) -> Json:
    """The keys of an umbrella chart's `global` that Reloader reads. Helm passes those down."""
    shared = mapping(umbrella, "global")
    return {"global": {key: value for key, value in shared.items() if ("global", key) in known}}


def _merge(earlier: Json, later: Json) -> Json:
    return earlier | {
        key: _merge(mapping(earlier, key), value) if isinstance(value, dict) else value
        for key, value in later.items()
    }
