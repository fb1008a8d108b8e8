"""The sources as they would be after an apply, and which changed keys count for a workload."""

from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from restamp.cache.sources import read_meta
from restamp.cli.common.histories import read_source
from restamp.cli.common.reader import ClusterReader
from restamp.cli.manifests.applying import apply_manifest, doubtful_keys
from restamp.cli.manifests.hidden import Producer, encrypted_keys
from restamp.cli.manifests.loading import Manifest
from restamp.errors import SuppressStatus, UserError
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import (
    Template,
    inheriting,
    input_sites,
    refuse_foreign,
    render,
    wanted_output,
)
from restamp.model.limits import LimitError
from restamp.model.objects import Json, mapping, text
from restamp.model.options import SourceOptions
from restamp.model.references import Reference
from restamp.model.source import Content, SourceId, SourceMeta, fingerprints
from restamp.model.text import bare_or_quoted, listing
from restamp.model.writes import differing_keys
from restamp.selection.matching import EVERY_KEY, KeyMatcher
from restamp.stamp.compare import State
from restamp.watcher.explanation import SourceReport


class Edit(NamedTuple):
    """One source before and after the apply. `before` is None if it is absent or not known."""

    before: Content | None
    after: Content
    options: SourceOptions
    # The user may not read the source, so any key in the file may be a change.
    is_unreadable: bool = False
    # The object whose controller would make this edit, some time after the apply.
    through: str = ""
    # The keys whose new values cannot be seen. `*` is any key, also one that is not there yet.
    hidden_keys: frozenset[str] = frozenset()
    # The hidden keys are assumed to change, as in `restamp plan secret/NAME`.
    is_assumed: bool = False

    @property
    def keys(self) -> list[str]:
        return sorted(self.hidden_keys.union(differing_keys(self.before or {}, self.after)))

    @property
    def change(self) -> str:
        if self.is_assumed:
            return "changed"
        if self.before is None:
            return "unknown" if self.is_unreadable else "created"
        return "unknown" if self.hidden_keys else "changed" if self.keys else "unchanged"

    def is_sure_of(self, keys: Collection[str]) -> bool:
        is_seen = not keys or any(key not in self.hidden_keys for key in keys)
        are_keys_known = not self.is_unreadable and EVERY_KEY not in self.hidden_keys
        return self.is_assumed or (is_seen and are_keys_known)

    def lacks(self, keys: Collection[str]) -> bool:
        if self.is_unreadable or EVERY_KEY in self.hidden_keys:
            return False
        return any(key not in self.after and key not in self.hidden_keys for key in keys)


def keys_that_count(source: SourceReport, edit: Edit) -> list[str] | None:
    """The changed keys that the workload watches. None if the edit does not affect it."""
    if edit.options.ignore:
        return None
    keys = [key for key in edit.keys if source.keys is None or key in source.keys]
    if EVERY_KEY in edit.hidden_keys:
        keys = source.keys or [EVERY_KEY]
    elif source.key_list is not None:
        # Past the limit on key matching the workload would be blocked; count every key then.
        keys = edit.keys
        with suppress(LimitError):
            keys = KeyMatcher().among(source.key_list, keys)
    appears = edit.before is None and not edit.is_unreadable
    is_broken = edit.lacks(source.required_keys) and source.state is not State.MISSING
    is_watched_again = source.state is State.GONE and edit.before is not None
    return keys if keys or appears or is_broken or is_watched_again else None


class DesiredSources:
    def __init__(self, reader: ClusterReader) -> None:
        self._reader = reader
        self.edits: dict[SourceId, Edit] = {}
        # The metadata after the apply, only for sources whose settings change.
        self.new_metas: dict[SourceId, SourceMeta] = {}
        self._stored: dict[SourceId, Json] = {}
        self._after: dict[SourceId, Json] = {}
        self._unreadable: set[SourceId] = set()

    @property
    def created(self) -> set[SourceId]:
        return {source for source in self.new_metas if not self._stored[source]}

    async def apply(self, manifest: Manifest, base: Json | None) -> None:
        source = SourceId(manifest.kind, manifest.namespace, manifest.name)
        live = await self._live(source, is_quiet=base is not None)
        edit = self._edit(source, apply_manifest(live, manifest.obj))
        if base is not None and edit.is_unreadable:
            edit = edit._replace(before=fingerprints(source.kind, apply_manifest({}, base)))
        encrypted = encrypted_keys(manifest).intersection(edit.keys)
        self.edits[source] = edit._replace(
            hidden_keys=encrypted | doubtful_keys(live, manifest.obj)
        )
        if live.get("immutable") and edit.keys and not encrypted:
            self._reader.note(f"{source.seen_from('')} is immutable, so it must be deleted first")

    async def produce(self, producer: Producer, manifest: Manifest) -> None:
        resource = producer.resource(manifest)
        path = resource.path(manifest.namespace, manifest.name)
        if_refused = f"you may not read {resource}, so each counts as changed"
        live = await self._reader.get_or_note(path, if_refused)
        if keys := producer.changed_keys(live, manifest):
            edit = await self._hidden_edit(producer.output(manifest), keys)
            through = f"{manifest.kind}/{manifest.name}"
            self.edits[producer.output(manifest)] = edit._replace(through=through)

    async def assume_change(self, source: SourceId, keys: Collection[str]) -> None:
        """Assumes that these keys get new values. No keys means all keys."""
        live, is_read = await self._live(source), source not in self._unreadable
        if is_read and not live:
            raise UserError(f"{source.kind}/{source.name} is not in namespace {source.namespace}")
        present = fingerprints(source.kind, live)
        edit = await self._hidden_edit(source, keys or (present if is_read else [EVERY_KEY]))
        self.edits[source] = edit._replace(is_assumed=True)

    def refuse_unknown(self, keys: Collection[str]) -> None:
        """Rejects a key that no source has, since a typo would look like an unused key."""
        if any(edit.is_unreadable for edit in self.edits.values()):
            return
        present = {key for edit in self.edits.values() for key in edit.after}
        if unknown := [bare_or_quoted(key) for key in keys if key not in present]:
            kind, _, name = next(iter(self.edits))
            has = listing(sorted(present)) or "none"
            raise UserError(f"{kind}/{name} has no key {listing(unknown)}; it has {has}")

    async def render(self, given: Sequence[Template]) -> None:
        """Renders the templates in the files, and the live ones whose inputs change."""
        touched = sorted({s.namespace for s in self.edits} | {t.id.namespace for t in given})
        stored = {t.id: t for name in touched for t in await self._reader.templates(name)}
        # A template from a file takes the uid and status of the stored one, which owns the output.
        written = {
            t.id: replace(t, uid=stored[t.id].uid, status=stored[t.id].status)
            if t.id in stored
            else t
            for t in given
        }
        graph = TemplateGraph((stored | written).values())
        for template in graph.in_order():
            if template.id not in written and self.edits.keys().isdisjoint(template.inputs):
                continue
            try:
                graph.check_dependencies(template)
                await self._render(template, is_new=_differs(template, stored.get(template.id)))
            except TemplateError as error:
                self._reader.note(f"{template} would keep its last output: {error}")

    async def lacking(self, references: Iterable[Reference]) -> set[SourceId]:
        """The required sources that are absent or lack a key. Skips edited and unreadable ones."""
        lacking = set()
        for reference in references:
            if reference.required and (source := reference.source) not in self.edits:
                live = await self._live(source, is_quiet=True)
                keys = mapping(live, "data").keys() | mapping(live, "binaryData").keys()
                exists = live and keys.issuperset(reference.required_keys)
                lacking |= set() if exists or source in self._unreadable else {source}
        return lacking

    async def _render(self, template: Template, is_new: bool) -> None:
        inputs = {s: self._after.get(s) or await self._live(s) or None for s in template.inputs}
        live = await self._live(output := template.output)
        refuse_foreign(template, live)
        edits = {source: self.edits[source] for source in template.inputs if source in self.edits}
        is_hidden = not self._unreadable.isdisjoint(template.inputs)
        is_hidden = is_hidden or any(edit.hidden_keys for edit in edits.values())
        if is_hidden and not (is_new or _reads_change(template, edits)):
            return
        files = mapping(template.spec, "files")
        data = dict.fromkeys(files, "") if is_hidden else render(template, inputs)
        edit = self._edit(output, wanted_output(inheriting(template, inputs), data, live))
        hidden_keys = frozenset(files if is_hidden else ())
        self.edits[output] = edit._replace(through=str(template), hidden_keys=hidden_keys)

    async def _hidden_edit(self, source: SourceId, keys: Iterable[str]) -> Edit:
        live = await self._live(source, is_quiet=True)
        edit = self._edit(source, self._after.get(source, live))
        return edit._replace(hidden_keys=frozenset(keys))

    def _edit(self, source: SourceId, after: Json) -> Edit:
        live, self._after[source] = self._stored[source], after
        old, new = (read_meta(obj, self._reader.install, with_labels=True) for obj in (live, after))
        if after and (not live or old._replace(version="") != new._replace(version="")):
            self.new_metas[source] = new
        # What the file does not set of an unreadable source stays as restamp has reported it.
        own = SourceOptions.parse(self._reader.install.settings_in(after))
        return Edit(
            fingerprints(source.kind, live) if live else None,
            fingerprints(source.kind, after),
            own if source in self._unreadable else new.options,
            is_unreadable=source in self._unreadable,
        )

    async def _live(self, source: SourceId, is_quiet: bool = False) -> Json:
        """The live source, cached. Empty if it is absent or may not be read."""
        if source not in self._stored:
            self._stored[source] = {}
            self._unreadable.add(source)
            with SuppressStatus(403):
                self._stored[source] = await read_source(self._reader, source) or {}
                self._unreadable.remove(source)
        if source in self._unreadable and not is_quiet:
            self._reader.note(f"you may not read {source.kind}s, so each key counts as a change")
        return self._stored[source]


def _reads_change(template: Template, edits: dict[SourceId, Edit]) -> bool:
    for site in input_sites(template.spec):
        if edit := edits.get(SourceId(site.kind, template.id.namespace, site.name)):
            key = text(site.selector, "key")
            if any(not key or changed in (key, EVERY_KEY) for changed in edit.keys):
                return True
    return False


def _differs(template: Template, stored: Template | None) -> bool:
    return stored is None or (template.spec, template.settings) != (stored.spec, stored.settings)
