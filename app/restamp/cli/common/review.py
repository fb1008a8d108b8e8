"""Explains the workloads in some manifests, and finds the mistakes in their annotations."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.report import Surroundings, WorkloadReport, explain_locally
from restamp.cli.manifests.loading import Manifest, misspelt
from restamp.clock import Clock
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.objects import Json, mapping
from restamp.model.options import Mode, NamespaceOptions, SourceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.text import listing
from restamp.model.workload import Workload, read_workload
from restamp.selection.warnings import mistakes_in, on_source


class Review(NamedTuple):
    reports: list[WorkloadReport]
    # Each begins with its file and line.
    mistakes: list[str]
    # Settings without effect, which may be harmless. Those of a workload are in its report.
    warnings: list[str]
    # What was assumed about namespaces whose label is not in the files.
    assumed: list[str]


def review(
    manifests: Sequence[Manifest],
    install: InstallSettings,
    kinds: Sequence[WorkloadKind],
    default_mode: str | None = None,
) -> Review:
    """Checks manifests offline. Without `default_mode`, an absent namespace counts as `true`."""
    if default_mode:
        install = replace(install, default_mode=Mode(default_mode))
    namespaces: dict[str, NamespaceOptions] = {}
    metas: dict[SourceId, SourceMeta] = {}
    workloads: list[tuple[Workload, Json]] = []
    mistakes: list[str] = []
    warnings: list[str] = []
    for manifest in manifests:
        obj, found = manifest.obj, []
        what = manifest.located
        if manifest.is_source:
            meta = SourceMeta("", SourceOptions.parse(install.settings_in(obj)))
            metas[SourceId(manifest.kind, manifest.namespace, manifest.name)] = meta
            found = list(meta.options.problems.values())
            ignored = on_source(meta.options.given, install.reloader_names)
            labels = install.labels_on_source(obj).values()
            warnings += [f"{what}: {warning}" for warning in (*ignored, *labels)]
        elif manifest.is_namespace:
            namespaces[manifest.name] = install.read_namespace(obj)
            found = namespaces[manifest.name].mistakes
            warnings += [f"{what}: {warning}" for warning in namespaces[manifest.name].as_labels]
        elif kind := next(filter(manifest.is_of, kinds), None):
            workload = read_workload(kind, manifest.namespace, obj, install)
            workloads.append((workload, obj))
            found = mistakes_in(workload, install)
            found += unquoted_settings(mapping(obj, *kind.template_path), install)
        elif mistake := misspelt(manifest, kinds):
            found = [mistake]
        else:
            continue
        mistakes += [f"{what}: {mistake}" for mistake in (*found, *unquoted_settings(obj, install))]

    around, now = Surroundings(metas, (workload for workload, _ in workloads)), Clock().now()
    used = sorted({workload.id.namespace for workload, _ in workloads})
    absent = set(used) - namespaces.keys()
    for name in absent:
        namespaces[name] = (
            install.read_namespace({"metadata": {"name": name}})
            if default_mode
            else NamespaceOptions(Mode.ALL, is_called=True)
        )
    reports = []
    for workload, obj in workloads:
        namespace = namespaces[workload.id.namespace]
        explanation = explain_locally(workload, namespace, around, install, now)
        reports.append(WorkloadReport(workload, obj, explanation))
    assumed = _assumptions({name: namespaces[name] for name in used}, absent, bool(default_mode))
    return Review(reports, mistakes, warnings, assumed)


def _assumptions(
    namespaces: Mapping[str, NamespaceOptions], absent: Collection[str], has_mode: bool
) -> list[str]:
    groups: dict[tuple[str, Mode], list[str]] = {}
    for name, namespace in namespaces.items():
        if namespace.label is None:
            why = "not in the files" if name in absent else "no label in the files"
            groups.setdefault((why, namespace.mode), []).append(name)
    how = "" if has_mode else "; --default-mode changes that"
    return [
        f"{names.NAMESPACE_LABEL}={mode} for namespace {listing(group)} ({why}){how}"
        for (why, mode), group in groups.items()
    ]


def unquoted_settings(holder: Json, install: InstallSettings) -> Iterator[str]:
    metadata = mapping(holder, "metadata")
    label = {k: v for k, v in mapping(metadata, "labels").items() if k == names.NAMESPACE_LABEL}
    for key, value in (mapping(metadata, "annotations") | label).items():
        if not isinstance(value, str | None) and install.is_setting(key):
            yield f"{key}: the value is not text, which Kubernetes refuses; put it in quotes"
