"""`restamp explain`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, note, print_data, say
from restamp.cli.common.session import Session, Targets, targets_of, with_session
from restamp.cli.manifests.given import with_kustomized
from restamp.errors import UsageError, UserError

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.common.report import WorkloadReport
    from restamp.cli.common.targets import Target
    from restamp.watcher.status import Status

    Explained = list[tuple[WorkloadReport, Status | None]]


@with_session()
def command(
    session: Session,
    targets: Targets = None,
    files: o.Files = None,
    recursive: o.Recursive = False,
    kustomize: o.Kustomize = None,
    default_mode: Annotated[
        Literal["false", "annotated", "true"] | None,
        typer.Option(
            case_sensitive=False,
            help="With -f: what a namespace counts as unless the files give it a label.",
        ),
    ] = None,
    output: o.Output = Format.TABLE,
) -> None:
    """Show what a workload watches and why, who uses a source, or why pod/NAME was made.

    With -f it needs no cluster, and exits with 1 if an annotation is wrong.
    """
    from restamp.cli.common.targets import pod_among, source_among

    files = with_kustomized(files, kustomize)
    if pod := pod_among(targets or ()):
        if files or default_mode or session.selector:
            raise UsageError("-f, -l and --default-mode do not go with a pod")
        _explain_pod(session, pod, output)
        return
    wanted = targets_of(targets, None if files else session, sources=True)
    source = source_among(wanted)
    if not (wanted or files or session.selector):
        raise UsageError("name what to explain, such as deploy/web or secret/db, or give -f FILE")
    if default_mode and not files:
        raise UsageError("--default-mode goes with -f; in a cluster, restamp itself is asked")
    if files:
        explained, mistakes, assumed = _from_files(
            files, recursive, session.namespace, [] if source else wanted, default_mode
        )
        where = "" if session.all_namespaces else session.namespace or ""
        _show(explained, source, where, output, {"assumed": assumed})
    else:
        (explained, where), mistakes = session.run(lambda s: _live(s, wanted, source)), []
        _show(explained, source, where, output, {})
    for mistake in mistakes:
        note(mistake, "error")
    if mistakes:
        raise typer.Exit(1)


def _explain_pod(session: Session, name: str, output: Format) -> None:
    from restamp.cli.explain.pod import explain_pods, show_pods

    show_pods(session.run(lambda reader: explain_pods(reader, name)), output)


async def _live(
    reader: "ClusterReader", wanted: "list[Target]", source: "Target | None"
) -> "tuple[Explained, str]":
    from restamp.cli.common.statuses import statuses
    from restamp.cli.common.templates import with_inputs
    from restamp.cli.explain.pod import note_other_readers
    from restamp.features.templates.graph import TemplateGraph

    templates = TemplateGraph(await reader.templates(reader.namespace))
    rows = await statuses(reader, [] if source else wanted, templates)
    explained: Explained = [(with_inputs(report, templates), status) for report, status, _ in rows]
    if source:
        await note_other_readers(reader, source, [row.report.workload for row in rows])
    return explained, reader.namespace


def _from_files(
    files: "Sequence[str]",
    recursive: bool,
    namespace: str | None,
    wanted: "list[Target]",
    default_mode: str | None,
) -> "tuple[Explained, list[str], list[str]]":
    """Explains the workloads in files. Also returns the mistakes and the assumptions."""
    from restamp.cli.common.installation import installation
    from restamp.cli.common.review import review
    from restamp.cli.common.templates import with_inputs
    from restamp.cli.manifests.loading import load_manifests
    from restamp.cli.manifests.rendering import templates_in
    from restamp.cli.manifests.unbuilt import unbuilt
    from restamp.features.templates.graph import TemplateGraph

    manifests = load_manifests(files, namespace or "default", recursive, goes_on=True)
    for message in (*manifests.notes, *unbuilt(manifests.objects)):
        note(message)
    reports, mistakes, warnings, assumed = review(manifests.objects, *installation(), default_mode)
    for assumption in assumed:
        note(assumption, "assumed")
    for warning in warnings:
        note(warning, "warning")
    if wanted:
        reports = [
            report
            for report in reports
            for kind, name in wanted
            if report.workload.id.kind == kind and name in ("", report.workload.id.name)
        ]
        if not reports:
            raise UserError("the files hold no such workload")
    templates = TemplateGraph(templates_in(manifests.objects))
    return (
        [(with_inputs(report, templates), None) for report in reports],
        manifests.errors + mistakes,
        assumed,
    )


def _show(
    explained: "Explained",
    source: "Target | None",
    namespace: str,
    output: Format,
    more: dict[str, list[str]],
) -> None:
    """Prints the explanations. An empty namespace matches the source's name in any namespace."""
    from restamp.cli.common import views
    from restamp.model.source import SourceId

    if source:
        name = SourceId(str(source.kind), namespace, source.name)
        consumers = views.consumers_of(name, [report for report, _ in explained])
        if not print_data(output, {"items": [views.use_data(*use) for use in consumers]} | more):
            views.describe_consumers(name, consumers, output is Format.WIDE)
    elif not print_data(output, {"items": [views.details(*entry) for entry in explained]} | more):
        for number, entry in enumerate(explained):
            if number:
                say()
            views.describe(*entry, output is Format.WIDE)
        if not explained:
            note("no workloads found")
