"""`explain -f`: explains the workloads in manifests, and finds the mistakes in annotations."""

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from restamp.cli.common.installation import installation
from restamp.cli.common.output import Format, note
from restamp.cli.common.report import Surroundings, WorkloadReport, explain_locally, with_inputs
from restamp.cli.common.targets import Target
from restamp.cli.common.views import show_explained
from restamp.cli.manifests.hidden import unbuilt
from restamp.cli.manifests.loading import (
    Manifest,
    Manifests,
    misspelt,
    templates_in,
    unquoted_settings,
)
from restamp.clock import Clock
from restamp.errors import UserError
from restamp.features.templates.graph import TemplateGraph
from restamp.model import names
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import is_operators_pod
from restamp.model.limits import LimitError
from restamp.model.objects import Json, annotations, controller_of, mapping
from restamp.model.options import Mode, NamespaceOptions, SourceOptions
from restamp.model.source import SourceId, SourceMeta
from restamp.model.text import listing
from restamp.model.workload import Workload, read_workload
from restamp.selection.rules import Selection
from restamp.selection.select import select
from restamp.selection.warnings import mistakes_in, on_source

_CANNOT_ROLL = {
    ("", "Pod"),
    ("", "ReplicationController"),
    ("apps", "ReplicaSet"),
    ("batch", "Job"),
}


class Review(NamedTuple):
    reports: list[WorkloadReport]
    # Each begins with its file and line.
    mistakes: list[str]
    # Lists that select nothing in the files, and may select something in the cluster.
    warnings: list[str]
    # What was assumed about namespaces whose label is not in the files.
    assumed: list[str]


def explain_files(
    manifests: Manifests,
    wanted: Sequence[Target],
    source: Target | None,
    namespace: str,
    default_mode: str | None,
    output: Format,
) -> bool:
    """Prints the explanations, and returns whether the files are free of mistakes."""
    for message in (*manifests.notes, *unbuilt(manifests.objects)):
        note(message)
    reports, mistakes, warnings, assumed = review(manifests.objects, *installation(), default_mode)
    for assumption in assumed:
        note(assumption, "assumed")
    for warning in warnings:
        note(warning, "warning")
    if wanted and not source:
        reports = [
            report
            for report in reports
            for kind, name in wanted
            if report.workload.id.kind == kind and name in ("", report.workload.id.name)
        ]
        if not reports:
            raise UserError("the files hold no such workload")
    templates = TemplateGraph(templates_in(manifests.objects))
    explained = [(with_inputs(report, templates), None) for report in reports]
    show_explained(explained, source, namespace, output, assumed=assumed)
    for mistake in (*manifests.errors, *mistakes):
        note(mistake, "error")
    return not (manifests.errors or mistakes)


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
    located: list[str] = []
    for manifest in manifests:
        obj, found = manifest.obj, []
        what = manifest.located
        if manifest.is_source:
            meta = SourceMeta("", SourceOptions.parse(install.settings_in(obj)))
            metas[SourceId(manifest.kind, manifest.namespace, manifest.name)] = meta
            found = list(meta.options.problems.values())
            ignored = on_source(meta.options.given, install.reloader_names)
            labels = install.labels_on_source(obj).values()
            found += [*ignored, *labels]
        elif manifest.is_namespace:
            namespaces[manifest.name] = install.read_namespace(obj)
            found = namespaces[manifest.name].mistakes
        elif kind := next(filter(manifest.is_of, kinds), None):
            workload = read_workload(kind, manifest.namespace, obj, install)
            workloads.append((workload, obj))
            located.append(what)
            found = mistakes_in(workload, install)
            found += unquoted_settings(mapping(obj, *kind.template_path), install)
        elif mistake := misspelt(manifest, kinds):
            found = [mistake]
        elif not (found := _ignored_on(manifest, install)):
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
    for what, (workload, obj) in zip(located, workloads, strict=True):
        namespace = namespaces[workload.id.namespace]
        if isinstance(selection := select(workload, namespace, install), Selection):
            with suppress(LimitError):  # the explanation reports that
                for message, is_evident in around.unmatched(workload, selection, install):
                    where = "" if is_evident else "; none is in the files"
                    (mistakes if is_evident else warnings).append(f"{what}: {message}{where}")
        explanation = explain_locally(workload, namespace, around, install, now)
        reports.append(WorkloadReport(workload, obj, explanation))
    assumed = _assumptions({name: namespaces[name] for name in used}, absent, bool(default_mode))
    return Review(reports, mistakes, warnings, assumed)


def _ignored_on(manifest: Manifest, install: InstallSettings) -> list[str]:
    """About settings on an object whose pods restamp cannot replace."""
    if (manifest.group, manifest.kind) not in _CANNOT_ROLL or controller_of(manifest.obj):
        return []
    holders = (manifest.obj, mapping(manifest.obj, "spec", "template"))
    given = {k: v for holder in holders for k, v in annotations(holder).items()}
    keys = [k for k, v in given.items() if install.is_setting(k) and v != "false"]
    # An operator's own pod takes settings.
    if not keys or is_operators_pod(manifest.obj):
        return []
    instead = (
        "a CronJob with restamp.dev/run-on-change" if manifest.kind == "Job" else "a Deployment"
    )
    return [f"{listing(keys, 2)} has no effect on a {manifest.kind}; use {instead}"]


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
