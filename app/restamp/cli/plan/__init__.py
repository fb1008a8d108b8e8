"""`restamp plan`."""

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format
from restamp.cli.common.session import Session, targets_of, with_session
from restamp.cli.manifests.given import with_kustomized
from restamp.errors import UsageError

if TYPE_CHECKING:
    from restamp.cli.common.reader import ClusterReader
    from restamp.cli.plan.query import Plan

_USAGE = "give manifests with -f FILE, or one source such as secret/db"


class PlanFormat(StrEnum):
    TABLE = Format.TABLE
    WIDE = Format.WIDE
    JSON = Format.JSON
    YAML = Format.YAML
    MARKDOWN = "markdown"


@with_session()
def command(
    session: Session,
    source: Annotated[
        list[str] | None,
        typer.Argument(metavar="[secret/NAME]", help="Or configmap/NAME.", show_default=False),
    ] = None,
    files: o.Files = None,
    recursive: o.Recursive = False,
    kustomize: o.Kustomize = None,
    base: Annotated[
        list[str] | None,
        typer.Option(
            help="The manifests as they were last applied, for the Secrets that you may not read."
        ),
    ] = None,
    keys: o.Keys = None,
    exit_code: o.ExitCode = False,
    output: Annotated[
        PlanFormat, typer.Option("--output", "-o", help="How to print the result.")
    ] = PlanFormat.TABLE,
) -> None:
    """Show which workloads would roll if these manifests were applied, or this source changed.

    It changes nothing and prints no value. With -A it also finds users in other namespaces.
    """
    from restamp.cli.common.targets import source_among
    from restamp.cli.manifests.loading import load_manifests
    from restamp.cli.manifests.unbuilt import unbuilt
    from restamp.cli.plan.files import check
    from restamp.cli.plan.output import markdown, show
    from restamp.cli.plan.query import plan, plan_rotation

    target = source_among(targets_of(source, None, sources=True))
    files = with_kustomized(files, kustomize)
    if base and not files:
        raise UsageError("--base goes with -f")
    if bool(files) == bool(source) or (source and not target):
        raise UsageError(_USAGE)
    if keys and not target:
        raise UsageError("--key goes with a source, such as secret/db")

    async def work(reader: "ClusterReader") -> "tuple[Plan, list[str]]":
        if target:
            found = await plan_rotation(reader, str(target.kind), target.name, keys or ())
        else:
            manifests = load_manifests(files or (), reader.default_namespace, recursive)
            gaps = [*manifests.notes, *unbuilt(manifests.objects)]
            reader.note(*gaps)
            reader.note(*check(manifests.objects, reader.install, reader.kinds))
            earlier = (
                load_manifests(base, reader.default_namespace, recursive).objects if base else []
            )
            found = await plan(reader, manifests.objects, earlier)
            found = found._replace(gaps=[*gaps, *found.gaps])
        return found, list(reader.notes)

    found, notes = session.run(work)
    if output is PlanFormat.MARKDOWN:
        typer.echo(markdown(found, notes))
    else:
        show(found, Format(output))
    if exit_code and (found.changes or found.gaps):
        raise typer.Exit(o.NEEDS_ACTION)
