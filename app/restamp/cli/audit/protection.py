"""What rolls a workload today when its config changes, and what would differ under restamp."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from restamp.cli.common.report import Surroundings
from restamp.features.csi.selection import not_honoured
from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.objects import Json, entries, mapping
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.references import sites
from restamp.model.source import SourceId
from restamp.model.text import listing
from restamp.model.workload import Workload
from restamp.selection import reloader, wave
from restamp.selection.rules import Unmanaged
from restamp.selection.select import only_observes, select
from restamp.selection.sources import watched
from restamp.selection.warnings import about_reloading
from restamp.stamp.stored import record_or_empty

# Kustomize's alphabet, kapp's versions, and hexadecimal that is neither a date nor a word.
_HASHED = re.compile(r"-([2456789bcdfghkmt]{10}|ver-\d+|(?=.*\d)(?=.*[a-f])[0-9a-f]{8,64})$")
_RELOAD_ALL = ("--auto-reload-all", "--auto-reload-all=true")


class Protection(StrEnum):
    """What rolls a workload for a config change. If several apply, the first listed counts."""

    RESTAMP = "restamp"
    RELOADER = "reloader"
    WAVE = "wave"
    CHECKSUM = "checksum"
    HASHED_NAMES = "hashed-names"
    NOTHING = "nothing"


# For each protection that the workload has, the sources whose changes roll the workload.
Coverage = Mapping[Protection, frozenset[SourceId]]


def seen_by_wave(workload: Workload, template: Json) -> set[SourceId]:
    """Wave handles the kinds of one group, and does not look at init containers' variables."""
    if workload.options.given.get(wave.UPDATE) != "true" or workload.id.kind.group != "apps":
        return set()
    seen = (site for site in sites(template) if "initContainers" not in site.path)
    return {SourceId(site.kind, workload.id.namespace, site.name) for site in seen}


def runs_reloader_for_all(template: Json) -> bool:
    """Whether this is Reloader itself, set to roll workloads that have no annotation."""
    lists = (
        container.get("args") for container in entries(mapping(template, "spec"), "containers")
    )
    return any(word in _RELOAD_ALL for args in lists if isinstance(args, list) for word in args)


def coverage_of(
    workload: Workload,
    by_wave: Collection[SourceId],
    namespace: NamespaceOptions,
    around: Surroundings,
    install: InstallSettings,
) -> Coverage:
    read = {reference.source for reference in workload.references}
    record = record_or_empty(workload)
    observes = only_observes(workload, namespace, install)
    try:
        selection = reloader.read(workload, install.reloader_names)
        reloaded = watched(around.choices(workload, selection, install))
    except LimitError:
        reloaded = {}
    found = {
        Protection.RESTAMP: () if observes else record.entries,
        Protection.RELOADER: reloaded,
        Protection.WAVE: by_wave,
        # A checksum does not say which sources it covers, so assume all of them.
        Protection.CHECKSUM: read if workload.checksum else (),
        Protection.HASHED_NAMES: [source for source in read if _HASHED.search(source.name)],
    }
    return {protection: frozenset(sources) for protection, sources in found.items() if sources}


class Change(StrEnum):
    WOULD_ROLL = "would-roll"
    OUTSIDE_RELEASES = "outside-releases"
    CATCHES_UP = "catches-up"
    USED_KEYS_ONLY = "used-keys-only"
    NOT_WATCHED = "not-watched"
    NOT_HONOURED = "not-honoured"
    PODS_STAY = "pods-stay"
    RELOADS_ITSELF = "reloads-itself"
    UNMANAGED = "unmanaged"


MEANINGS = {
    Change.WOULD_ROLL: "would roll for config that rolls nothing today",
    Change.OUTSIDE_RELEASES: "would also roll for an edit that is made outside a release",
    Change.CATCHES_UP: "would roll for a change that Reloader misses while it is down",
    Change.USED_KEYS_ONLY: "would not roll for keys that the pods do not read",
    Change.NOT_WATCHED: "would not watch a source that an annotation asks for",
    Change.NOT_HONOURED: "would lose something that Reloader does",
    Change.PODS_STAY: "would be stamped, but the pods would not be replaced",
    Change.RELOADS_ITSELF: "would roll for files that a sidecar may reload; see restamp.dev/watch",
    Change.UNMANAGED: "would be left alone",
}


class Difference(NamedTuple):
    change: Change
    # The sources, or the reason.
    detail: str


class Audited(NamedTuple):
    namespace: str
    name: str
    protection: Protection
    # The sources that the pods read and whose changes roll nothing.
    unprotected: tuple[SourceId, ...]
    differences: tuple[Difference, ...]


def audit_workload(
    workload: Workload,
    by_wave: Collection[SourceId],
    namespace: NamespaceOptions,
    around: Surroundings,
    install: InstallSettings,
) -> Audited | None:
    """Audits one workload. None if it reads no config, or is a controller's copy of another."""
    if not workload.has_template or workload.copied_from:
        return None
    coverage = coverage_of(workload, by_wave, namespace, around, install)
    if not (coverage or workload.references or workload.excess or workload.store_volumes):
        return None
    protection = next(iter(coverage), Protection.NOTHING)
    read = {reference.source for reference in workload.references}
    differences = _differences(workload, coverage, namespace, around, install)
    return Audited(
        workload.id.namespace,
        workload.kubectl_name,
        protection,
        tuple(sorted(read.difference(*coverage.values()))),
        () if protection is Protection.RESTAMP else tuple(d for d in differences if d.detail),
    )


def _differences(
    workload: Workload,
    coverage: Coverage,
    namespace: NamespaceOptions,
    around: Surroundings,
    install: InstallSettings,
) -> Iterator[Difference]:
    """Yields what would differ under restamp. The caller drops those with an empty detail."""
    keeps_old_pods, workload = workload.keeps_old_pods, around.resolve(workload)

    def about(change: Change, sources: Iterable[SourceId]) -> Difference:
        named = (source.seen_from(workload.id.namespace) for source in sorted(sources))
        return Difference(change, listing(named))

    # Assume the documented set-up: Reloader's or Wave's annotations select the sources if the
    # workload has any, and otherwise the namespace is labelled `true`.
    asks = reloader.read(workload, install.reloader_names).rules or wave.read(workload).rules
    mode = Mode.ANNOTATED if asks and namespace.mode is not Mode.ALL else Mode.ALL
    selection = select(workload, namespace._replace(mode=mode), install)
    if isinstance(selection, Unmanaged):
        yield Difference(Change.UNMANAGED, selection.reason)
        return
    try:
        choices = around.choices(workload, selection, install)
    except LimitError as error:
        yield Difference(Change.UNMANAGED, str(error))
        return
    ours = watched(choices)
    reloaded, waved, summed = (
        coverage.get(protection, frozenset())
        for protection in (Protection.RELOADER, Protection.WAVE, Protection.CHECKSUM)
    )
    refused = {source for source, choice in choices.items() if choice.refused}
    yield about(Change.WOULD_ROLL, set(ours).difference(*coverage.values()))
    yield about(Change.OUTSIDE_RELEASES, (summed - reloaded - waved) & ours.keys())
    yield about(Change.CATCHES_UP, reloaded & ours.keys())
    yield about(Change.USED_KEYS_ONLY, (s for s in reloaded & ours.keys() if ours[s].scope))
    yield about(Change.NOT_WATCHED, (reloaded | waved | refused) - ours.keys())
    yield about(
        Change.RELOADS_ITSELF, (s for s in ours if about_reloading(workload, selection, [s]))
    )
    ignored = not_honoured(workload, install)
    for message in (*reloader.not_honoured(workload, install.reloader_names), *ignored):
        yield Difference(Change.NOT_HONOURED, message)
    if ours:
        waits = "a pause or its update strategy keeps the old pods" * keeps_old_pods
        yield Difference(Change.PODS_STAY, workload.stamp_blocker or waits)
