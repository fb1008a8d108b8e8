"""The little that restamp keeps of a workload."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from sys import intern
from typing import NamedTuple

from restamp.model import names
from restamp.model.checksums import checksums_in
from restamp.model.installation import InstallSettings
from restamp.model.kind import LAGGING, OutdatedPods, Phase, Progress, WorkloadKind, WorkloadRef
from restamp.model.limits import LimitError
from restamp.model.memo import shared
from restamp.model.objects import (
    Json,
    Owner,
    annotations,
    controller_of,
    entries,
    mapping,
    strings,
    text,
)
from restamp.model.options import NamespaceOptions, WorkloadOptions, looks_like_ours
from restamp.model.peer_marks import peer_marks
from restamp.model.references import (
    Reference,
    StoreVolumes,
    container_names,
    find_references,
    store_volumes,
)
from restamp.model.times import parse_timestamp

_MOST_MISPLACED = 3
_RELOADERS = ("reload", "k8s-sidecar")


class WorkloadId(NamedTuple):
    kind: WorkloadKind
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind.name}/{self.namespace}/{self.name}"


@dataclass(frozen=True, slots=True)
class Workload:
    id: WorkloadId
    # The object's own `kind`, which `id.kind` does not know for an extra kind.
    kind_name: str
    uid: str
    # Not compared, so that a write which changes nothing else here causes no work.
    version: str = field(compare=False)
    created: float
    deleting: bool
    has_controller: bool
    has_template: bool
    is_restamp: bool
    options: WorkloadOptions
    template_options: WorkloadOptions
    references: tuple[Reference, ...]
    # Set if the references are past a limit. `references` is then empty.
    excess: str | None
    stamp: str | None
    copies: str | None
    record: str | None
    # Only beside a record that release 0.2 wrote.
    notes: str | None
    generation: str
    progress: Progress
    stamp_blocker: str | None
    # A new template would wait for a person before it replaced every pod.
    keeps_old_pods: bool
    outdated_pods: OutdatedPods | None
    workload_ref: WorkloadRef | None
    copied_from: str | None
    # Settings that are written where restamp does not read them, each with that place.
    misplaced: tuple[tuple[str, str], ...]
    store_volumes: StoreVolumes | None
    controller: Owner | None = None
    # The names of the template's containers. Any other in a pod was injected.
    containers: tuple[str, ...] = ()
    peer_marks: tuple[str, str] | None = None
    # The first annotation by which its chart rolls it, and the name of its Helm release.
    checksum: str = ""
    helm_release: str = ""
    # The name of a container that seems to make the program read its files again.
    reload_sidecar: str = ""
    # The settings that `options` has from the pod template, and its defaults by label selector.
    from_template: tuple[str, ...] = ()
    selected: Mapping[str, str] = field(default_factory=dict)
    # Its own annotations, if `options` has those of others by `workloadRef` too.
    own_options: WorkloadOptions | None = None

    def options_in(self, namespace: NamespaceOptions) -> WorkloadOptions:
        """Its settings, with all its defaults."""
        return self.options.over(namespace.defaults_for(self.selected))

    @property
    def kubectl_name(self) -> str:
        """Such as `deployment/web`."""
        return f"{self.kind_name.lower()}/{self.id.name}"

    @property
    def template_holder(self) -> WorkloadId | None:
        """The workload whose pod template this one runs, through `workloadRef`."""
        ref = self.workload_ref
        return WorkloadId(ref.kind, self.id.namespace, ref.name) if ref else None


def read_workload(
    kind: WorkloadKind, namespace: str, obj: Json, install: InstallSettings
) -> Workload:
    metadata, spec, template = mapping(obj, "metadata"), mapping(obj, "spec"), kind.template(obj)
    namespace, own, on_template = intern(namespace), annotations(obj), annotations(template)
    # Interned, since the watcher keeps both too, from an earlier version of the workload.
    name, record = intern(text(metadata, "name")), own.get(names.RECORD)
    settings, of_template = install.settings_in(obj), install.settings_in(template)
    # Many charts let their users annotate only the pods.
    taken = {k: v for k, v in of_template.items() if looks_like_ours(k) and k not in settings}
    try:
        references, excess = find_references(template, namespace), None
    except LimitError as error:
        references, excess = (), str(error)
    return Workload(
        id=shared(WorkloadId(kind, namespace, name)),
        kind_name=intern(text(obj, "kind") or kind.name),
        uid=text(metadata, "uid"),
        version=text(metadata, "resourceVersion"),
        created=parse_timestamp(text(metadata, "creationTimestamp"), 0),
        deleting=bool(metadata.get("deletionTimestamp")),
        has_controller=controller_of(obj) is not None,
        has_template=bool(template),
        is_restamp=strings(metadata, "labels").get(names.APP_LABEL) == "restamp"
        or (kind.runs_restamp and (namespace, name) == (install.own_namespace, "restamp")),
        options=WorkloadOptions.parse(_by_label(template) | taken | settings),
        template_options=WorkloadOptions.parse(of_template),
        from_template=tuple(taken),
        selected=install.selected_for(obj),
        references=references,
        excess=excess,
        stamp=on_template.get(names.STAMP),
        copies=on_template.get(names.COPIES),
        record=record and intern(record),
        notes=own.get(names.NOTES),
        generation=intern(str(metadata.get("generation"))),
        progress=kind.progress(obj, spec, mapping(obj, "status")),
        stamp_blocker=kind.stamp_blocker(obj, spec),
        keeps_old_pods=kind.keeps_old_pods(spec),
        outdated_pods=kind.outdated_pods(obj, spec),
        workload_ref=kind.workload_ref(obj),
        copied_from=kind.copied_from(obj),
        misplaced=_misplaced(kind, obj, template, install),
        store_volumes=store_volumes(template),
        controller=controller_of(obj),
        containers=container_names(template),
        peer_marks=peer_marks(template),
        checksum=intern(min(checksums_in(template), default="")),
        reload_sidecar=_reload_sidecar(mapping(template, "spec")),
        helm_release=intern(own.get(names.HELM_RELEASE, "")),
    )


def _reload_sidecar(pod: Json) -> str:
    containers = entries(pod, "containers") + entries(pod, "initContainers")
    for container in containers if len(containers) > 1 else ():
        if any(word in text(container, "name") + text(container, "image") for word in _RELOADERS):
            return intern(text(container, "name"))
    return ""


def _by_label(template: Json) -> dict[str, str]:
    """Reads the strategy from the pods' labels, which operators pass on more than annotations."""
    strategy = text(mapping(template, "metadata", "labels"), names.STRATEGY)
    return {names.STRATEGY: strategy} if strategy else {}


def _misplaced(
    kind: WorkloadKind, obj: Json, template: Json, install: InstallSettings
) -> tuple[tuple[str, str], ...]:
    places = {where: annotations(holder) for where, holder in kind.unread_annotations(obj).items()}
    places["as a label"] = mapping(obj, "metadata", "labels")
    places["as a label of the pods"] = mapping(template, "metadata", "labels")
    own = annotations(obj) | _by_label(template)
    # Charts put the same labels on the workload and its pods. Only the first place is reported.
    found = {
        key: where
        for where, keys in reversed(places.items())
        for key in keys
        if install.is_setting(key) and key not in own
    }
    return tuple(islice(found.items(), _MOST_MISPLACED))


def resolve_workload_ref(workload: Workload, others: Iterable[Workload]) -> Workload:
    """Merges in the workloads that run this one's template through `workloadRef`.

    The result has their progress, and their annotations as defaults.
    """
    for other in sorted(others, key=lambda other: other.id.name):
        if other.workload_ref is None or other.template_holder != workload.id:
            continue
        progress, own = other.progress, workload.progress
        is_behind = other.workload_ref.generation != workload.generation
        if is_behind and progress.phase in (Phase.DONE, Phase.ROLLING):
            progress = LAGGING._replace(canary=progress.canary)
        if own.phase not in (Phase.DONE, Phase.EMPTY):
            progress = own._replace(canary=progress.canary, is_lagging=own.is_lagging or is_behind)
        progress = progress._replace(keeps_stable=other.id.kind.keeps_stable)
        workload = replace(
            workload,
            options=workload.options.over(other.options),
            own_options=workload.own_options or workload.options,
            progress=progress,
            keeps_old_pods=workload.keeps_old_pods or other.keeps_old_pods,
        )
    return workload
