"""Finds what in the manifests would make a plan wrong or incomplete."""

from collections import Counter
from collections.abc import Iterator, Sequence

from restamp.cli.manifests.documents import MAX_DEPTH
from restamp.cli.manifests.hidden import PRODUCERS, how_to_build
from restamp.cli.manifests.loading import Manifest, refuse_misspelt, unquoted_settings
from restamp.errors import UserError
from restamp.features.templates import template
from restamp.model.installation import InstallSettings
from restamp.model.kind import Kind, WorkloadKind
from restamp.model.objects import Json
from restamp.model.text import listing


def check(
    manifests: Sequence[Manifest], install: InstallSettings, kinds: Sequence[WorkloadKind]
) -> list[str]:
    """Rejects manifests that Kubernetes would refuse, and returns notes on lesser problems."""
    refuse_misspelt(manifests, kinds)
    result = [manifest for manifest in manifests if _is_judged(manifest, kinds)]
    for manifest in result:
        for mistake in _mistakes(manifest, install):
            raise UserError(f"{manifest.located}: {mistake}")
    counts = Counter(f"{m.kind}/{m.namespace}/{m.name}" for m in result)
    notes = [
        f"{name} is in the files {n} times; the last counts" for name, n in counts.items() if n > 1
    ]
    custom = {
        m.kind
        for m in manifests
        if "." in m.group and not m.group.endswith(".k8s.io") and not how_to_build(m)
        if not _is_judged(m, (*kinds, template.KIND))
    }
    if custom:
        notes.append(f"what a controller makes of {listing(sorted(custom))} is not in this plan")
    return notes


def _is_judged(manifest: Manifest, kinds: Sequence[Kind]) -> bool:
    is_producer = (manifest.group, manifest.kind) in PRODUCERS
    is_of_kinds = any(map(manifest.is_of, kinds))
    return manifest.is_source or manifest.is_namespace or is_producer or is_of_kinds


def _mistakes(manifest: Manifest, install: InstallSettings) -> Iterator[str]:
    if not manifest.name:
        yield "it has no metadata.name"
    if _is_too_deep(manifest.obj):
        yield f"it is nested too deeply, over {MAX_DEPTH} levels"
    yield from unquoted_settings(manifest.obj, install)


def _is_too_deep(obj: Json) -> bool:
    """Whether nesting exceeds MAX_DEPTH. JSON's parser allows more than the merge can recurse."""
    level: list[Json | list[object]] = [obj]
    for _ in range(MAX_DEPTH):
        values = (v for held in level for v in (held.values() if isinstance(held, dict) else held))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return False
    return True
