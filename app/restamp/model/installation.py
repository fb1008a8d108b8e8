"""The settings of an installation that bear on the rules."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from sys import intern

from restamp.model import names
from restamp.model.labels import Selector, selects
from restamp.model.names import SOURCE_KINDS, SYNC_HOOK, SYNC_WAVE
from restamp.model.objects import Json, annotations, mapping, strings, text
from restamp.model.options import (
    Mode,
    NamespaceOnlyOptions,
    NamespaceOptions,
    SourceOptions,
    WorkloadOptions,
    looks_like_ours,
    settings_of,
)
from restamp.model.text import listing
from restamp.model.values import Freeze

# Reloader's annotations, by the flag that renames each.
RELOADER_NAMES = {
    "auto_annotation": "reloader.stakater.com/auto",
    "configmap_annotation": "configmap.reloader.stakater.com/reload",
    "secret_annotation": "secret.reloader.stakater.com/reload",
    "configmap_auto_annotation": "configmap.reloader.stakater.com/auto",
    "secret_auto_annotation": "secret.reloader.stakater.com/auto",
    "auto_search_annotation": "reloader.stakater.com/search",
    "search_match_annotation": "reloader.stakater.com/match",
    "ignore_annotation": "reloader.stakater.com/ignore",
    "pause_deployment_annotation": "deployment.reloader.stakater.com/pause-period",
    "configmap_exclude_annotation": "configmaps.exclude.reloader.stakater.com/reload",
    "secret_exclude_annotation": "secrets.exclude.reloader.stakater.com/reload",
    "secretproviderclass_annotation": "secretproviderclass.reloader.stakater.com/reload",
    "secretproviderclass_auto_annotation": "secretproviderclass.reloader.stakater.com/auto",
    "secretproviderclass_exclude_annotation": (
        "secretproviderclasses.exclude.reloader.stakater.com/reload"
    ),
}

NO_SETTINGS: Mapping[str, str] = {}
SYNC_ANNOTATIONS = (SYNC_WAVE, SYNC_HOOK, names.HELM_HOOK)


@dataclass(frozen=True)
class InstallSettings:
    own_namespace: str = "restamp-system"
    default_mode: Mode = Mode.NONE
    # Empty means all namespaces.
    namespaces: tuple[str, ...] = ()
    ignored_namespaces: tuple[str, ...] = ()
    namespace_selector: Selector = ()
    source_selector: Selector = ()
    source_kinds: tuple[str, ...] = SOURCE_KINDS
    allow_cross_namespace: bool = False
    hold: bool = False
    observe: bool = False
    follows_csi: bool = False
    patch_pods: bool = False
    evict_pods: bool = False
    creates_jobs: bool = True
    # The lowest precedence: a namespace's defaults and an object's own annotations override these.
    workload_defaults: WorkloadOptions = field(default_factory=WorkloadOptions)
    # Above those, for the workloads with these labels. A later entry wins.
    selected_defaults: Sequence[tuple[Selector, Mapping[str, str]]] = ()
    source_defaults: SourceOptions = field(default_factory=SourceOptions)
    reloader_names: Mapping[str, str] = field(default_factory=RELOADER_NAMES.copy)

    def can_read(self, namespace: str) -> bool:
        return not self.namespaces or namespace in self.namespaces

    def shares(self, source: SourceOptions) -> bool:
        """Whether workloads of some other namespace may watch a source with these settings."""
        return self.allow_cross_namespace or bool(source.allow_namespaces)

    def settings_in(self, obj: Json) -> dict[str, str]:
        """The annotations that restamp reads: its own, Reloader's, Wave's, and those of hooks."""
        given = annotations(obj).items()
        return {intern(k): v for k, v in given if self.is_setting(k) or k in SYNC_ANNOTATIONS}

    def selected_for(self, obj: Json) -> Mapping[str, str]:
        labels = strings(obj, "metadata", "labels")
        found = [given for selector, given in self.selected_defaults if selects(selector, labels)]
        return {key: value for given in found for key, value in given.items()} or NO_SETTINGS

    def is_setting(self, key: str) -> bool:
        return (
            looks_like_ours(key)
            or "reloader.stakater." in key.lower()
            or key.startswith("wave.pusher.com/")
            or key in self._renamed
        )

    def read_namespace(self, obj: Json) -> NamespaceOptions:
        name = text(mapping(obj, "metadata"), "name")
        labels = strings(obj, "metadata", "labels")
        ours = {k: v for k, v in annotations(obj).items() if looks_like_ours(k)}
        only_here = settings_of(NamespaceOnlyOptions)
        own = NamespaceOnlyOptions.parse({k: v for k, v in ours.items() if k in only_here})
        # Nobody who is held by restamp's own namespace would see a warning about it.
        reason = own.problems.get(names.PREFIX + "freeze") or own.freeze_reason or ""
        freeze = Freeze(own.freeze, name, reason, own.freeze_except) if own.freeze else None
        if (
            not self.can_read(name)
            or name in self.ignored_namespaces
            or not selects(self.namespace_selector, labels)
        ):
            return NamespaceOptions(is_excluded=True, freeze=freeze)
        label = labels.get(names.NAMESPACE_LABEL)
        if label is None:
            mode = Mode.NONE if name == "kube-system" else self.default_mode
        else:
            mode = {mode.value: mode for mode in Mode}.get(label.lower(), Mode.NONE)
        defaults = WorkloadOptions.parse({k: v for k, v in ours.items() if k not in only_here})
        defaults = defaults.over(self.workload_defaults)
        is_called = label is not None or mode is not Mode.NONE
        unread = listing((k for k in annotations(obj) if self.is_setting(k) and k not in ours), 3)
        settings = [
            k for k in (*settings_of(WorkloadOptions), *only_here) if k != names.NAMESPACE_LABEL
        ]
        as_labels = tuple(_as_labels(obj, settings, self.namespace_selector).values())
        return NamespaceOptions(
            mode, is_called, defaults, label, False, unread, own, freeze, as_labels, frozenset(ours)
        )

    def read_source(self, obj: Json) -> SourceOptions:
        options = SourceOptions.parse(self.settings_in(obj)).over(self.source_defaults)
        labels = self.labels_on_source(obj)
        return replace(options, problems={**options.problems, **labels}) if labels else options

    def labels_on_source(self, obj: Json) -> dict[str, str]:
        return _as_labels(obj, settings_of(SourceOptions), self.source_selector)

    @cached_property
    def _renamed(self) -> frozenset[str]:
        return frozenset(self.reloader_names.values())


def _as_labels(obj: Json, settings: Iterable[str], selector: Selector) -> dict[str, str]:
    """A problem for each setting that is written only as a label, unless `selector` uses it."""
    labels = mapping(obj, "metadata", "labels")
    # Not keyed by the setting's name: a problem under `restamp.dev/hold` would hold the rollout.
    return {
        f"label {key}": f"{key} has no effect as a label; make it an annotation"
        for key in settings
        if key in labels and key not in annotations(obj)
        if all(key != requirement.key for requirement in selector)
    }
