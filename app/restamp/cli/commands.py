"""The command line: each command's help and options, and which options go together.

A command imports its module only when it runs, so that --help does not wait for the client to load.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer

from restamp.cli.common.installation import installation
from restamp.cli.common.output import Format, note, print_data
from restamp.cli.common.session import Namespace, Session, T, question_of, targets_of, with_session
from restamp.cli.common.targets import parse_consumers, parse_targets, pod_among, source_among
from restamp.errors import UsageError, UserError
from restamp.model.times import parse_duration, parse_rfc3339

Output = Annotated[Format, typer.Option("--output", "-o", help="How to print the result.")]
Files = Annotated[
    list[str] | None,
    typer.Option("--filename", "-f", help="A manifest, a folder of them, or - for standard input."),
]
Recursive = Annotated[bool, typer.Option("--recursive", "-R", help="Also read folders' folders.")]
Kustomize = Annotated[
    list[str] | None,
    typer.Option("--kustomize", "-k", help="A folder to build with kubectl kustomize."),
]
Keys = Annotated[
    list[str] | None,
    typer.Option("--key", help="With a source: only this key. It may be repeated."),
]
ExitCode = Annotated[
    bool, typer.Option("--exit-code", help="Exit with 4 if there is something to act on.")
]
NEEDS_ACTION = 4


def _complete_target(context: typer.Context, incomplete: str) -> list[str]:
    kind, slash, start = incomplete.partition("/")
    if not slash:
        kinds = (f"{known.name.lower()}/" for known in installation()[1])
        return [word for word in kinds if word.startswith(kind)]
    with suppress(UserError):
        session = Session(**{k: v for k, v in context.params.items() if v and hasattr(Session, k)})
        found = session.run(
            lambda reader: reader.find(parse_targets([kind], reader.kinds, False)), is_quiet=True
        )
        return [f"{kind}/{w.id.name}" for w, _ in found if w.id.name.startswith(start)]
    return []


Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[KIND/NAME]...",
        help="Such as deploy/web, or a kind alone.",
        autocompletion=_complete_target,
        show_default=False,
    ),
]


class PlanFormat(StrEnum):
    TABLE = Format.TABLE
    WIDE = Format.WIDE
    JSON = Format.JSON
    YAML = Format.YAML
    MARKDOWN = "markdown"


class Tool(StrEnum):
    RELOADER = "reloader"


@with_session("selector")
def audit(session: Session, exit_code: ExitCode = False, output: Output = Format.TABLE) -> None:
    """Find the pods that are older than their config, with nothing installed.

    Also shows what protects each workload today, and what would differ under restamp. It writes
    nothing, and lists only the metadata of Secrets and ConfigMaps.
    """
    from restamp.cli.audit.output import audit_data, show_audit
    from restamp.cli.audit.query import audit_cluster

    found = session.run(audit_cluster)
    if not print_data(output, audit_data(found)):
        show_audit(found, session.all_namespaces, output is Format.WIDE)
    if exit_code and (found.unread or found.findings):
        raise typer.Exit(NEEDS_ACTION)


@with_session()
def status(
    session: Session,
    targets: Targets = None,
    keys: Keys = None,
    only: Annotated[
        str | None, typer.Option("--status", help="Only these statuses, such as held,failed.")
    ] = None,
    summary: Annotated[bool, typer.Option("--summary", help="One line a namespace.")] = False,
    exit_code: ExitCode = False,
    output: Output = Format.TABLE,
) -> None:
    """Show whether each workload runs on its current config, and if not, why.

    With secret/NAME..., or secrets -l KEY=VALUE: what each pod that reads them has.
    """
    from restamp.cli.status import of_sources, of_workloads, parse_words

    wanted = targets_of(targets, session, sources=True)
    if question := question_of(session, wanted, keys):
        if summary or only is not None:
            raise UsageError("--status and --summary go with workloads")
        is_well = of_sources(session, question, output)
    else:
        words = [] if only is None else _parsed("--status", parse_words, only)
        is_well = of_workloads(session, wanted, words, summary, output)
    if exit_code and not is_well:
        raise typer.Exit(NEEDS_ACTION)


@with_session()
def explain(
    session: Session,
    targets: Targets = None,
    files: Files = None,
    recursive: Recursive = False,
    kustomize: Kustomize = None,
    default_mode: Annotated[
        Literal["false", "annotated", "true"] | None,
        typer.Option(
            case_sensitive=False,
            help="With -f: what a namespace counts as unless the files give it a label.",
        ),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Show what a workload watches and why, who uses a source, or why pod/NAME was made.

    With -f it needs no cluster, and exits with 1 if an annotation is wrong.
    """
    has_files = bool(files or kustomize)
    if pod := pod_among(targets or ()):
        if has_files or default_mode or session.selector:
            raise UsageError("-f, -l and --default-mode do not go with a pod")
        from restamp.cli.explain.cluster import explain_pods, show_pods

        show_pods(session.run(lambda reader: explain_pods(reader, pod)), output)
        return
    wanted = targets_of(targets, None if has_files else session, sources=True)
    source = source_among(wanted)
    if has_files:
        from restamp.cli.explain.files import explain_files
        from restamp.cli.manifests.loading import load_manifests

        namespace = session.namespace or "default"
        found = load_manifests(files or (), namespace, recursive, kustomize or (), goes_on=True)
        where = "" if session.all_namespaces else session.namespace or ""
        if not explain_files(found, wanted, source, where, default_mode, output):
            raise typer.Exit(1)
    elif not (wanted or session.selector):
        raise UsageError("name what to explain, such as deploy/web or secret/db, or give -f FILE")
    elif default_mode:
        raise UsageError("--default-mode goes with -f; in a cluster, restamp itself is asked")
    else:
        from restamp.cli.explain.cluster import explain_live

        explain_live(session, wanted, source, output)


@with_session()
def plan(
    session: Session,
    source: Annotated[
        list[str] | None,
        typer.Argument(metavar="[secret/NAME]", help="Or configmap/NAME.", show_default=False),
    ] = None,
    files: Files = None,
    recursive: Recursive = False,
    kustomize: Kustomize = None,
    base: Annotated[
        list[str] | None,
        typer.Option(
            help="The manifests as they were last applied, for the Secrets that you may not read."
        ),
    ] = None,
    keys: Keys = None,
    exit_code: ExitCode = False,
    output: Annotated[
        PlanFormat, typer.Option("--output", "-o", help="How to print the result.")
    ] = PlanFormat.TABLE,
) -> None:
    """Show which workloads would roll if these manifests were applied, or this source changed.

    It changes nothing and prints no value. With -A it also finds users in other namespaces.
    """
    from restamp.cli.plan.output import markdown, show
    from restamp.cli.plan.query import plan_files, plan_rotation

    target = source_among(targets_of(source, None, sources=True))
    if base and not (files or kustomize):
        raise UsageError("--base goes with -f")
    if bool(files or kustomize) == bool(source) or (source and not target):
        raise UsageError("give manifests with -f FILE, or one source such as secret/db")
    if keys and not target:
        raise UsageError("--key goes with a source, such as secret/db")
    found = session.run(
        lambda reader: (
            plan_rotation(reader, str(target.kind), target.name, keys or ())
            if target
            else plan_files(reader, files or (), kustomize or (), base or (), recursive)
        )
    )
    if output is PlanFormat.MARKDOWN:
        typer.echo(markdown(found, list(session.notes)))
    else:
        show(found, Format(output))
    if exit_code and (found.changes or found.gaps):
        raise typer.Exit(NEEDS_ACTION)


@with_session()
def wait(
    session: Session,
    targets: Targets = None,
    timeout: Annotated[str, typer.Option(help="How long to wait; 0 looks once.")] = "10m",
    keys: Keys = None,
    changed_after: Annotated[
        str | None,
        typer.Option(
            metavar="TIME",
            help="With a source: first wait for it to change after this RFC 3339 time.",
        ),
    ] = None,
    ignore: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND/NAME", help="With a source: accept this user. It may be repeated."
        ),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Wait until the workloads' pods run on their current config.

    With secret/NAME..., or secrets -l KEY=VALUE: until every pod that reads them has their live
    content, so that the old value may be revoked. Exits with 1 if a rollout fails, 3 on timeout.
    """
    from restamp.cli.wait.output import for_sources, for_workloads

    seconds = _parsed("--timeout", parse_duration, timeout)
    wanted = targets_of(targets, session, sources=True)
    if question := question_of(session, wanted, keys):
        after = None
        if changed_after is not None:
            after = _parsed("--changed-after", parse_rfc3339, changed_after)
        ignored = parse_consumers(ignore or (), installation()[1])
        for_sources(session, question, after, ignored, seconds, output)
    elif changed_after or ignore:
        raise UsageError("--changed-after and --ignore go with a source, such as secret/db")
    else:
        for_workloads(session, wanted, seconds, output)


@with_session()
def roll(
    session: Session,
    targets: Targets = None,
    every: Annotated[bool, typer.Option("--all", help="Every stale workload.")] = False,
    users_of: Annotated[
        list[str] | None,
        typer.Option(
            metavar="secret/NAME",
            help="Each managed user of this source with a pod that is not new. It may be repeated.",
        ),
    ] = None,
    keys: Keys = None,
    force: Annotated[
        bool, typer.Option("--force", help="Also past a freeze or a value that has failed.")
    ] = False,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would roll, and change nothing.")
    ] = False,
) -> None:
    """Roll stale workloads now, past their holds. Current ones are left alone."""
    from restamp.cli.roll import roll_and_show

    wanted = targets_of(targets, session)
    sources = [target for word in users_of or () for target in targets_of([word], None, True)]
    question = question_of(session, sources, keys)
    if users_of and (question is None or question.selector or wanted or every):
        raise UsageError("--users-of takes a source, such as secret/db, and no workloads or -l")
    if not (any(target.name for target in wanted) or session.selector or every or question):
        raise UsageError("name the workloads, such as deploy/web, or give -l or --all")
    results = session.run(lambda reader: roll_and_show(reader, wanted, question, force, dry_run))
    if not results:
        note("nothing is stale")
    if dry_run:
        note("this was a dry run, so nothing was changed")
    raise typer.Exit(0 if all(results) else 1)


@with_session()
def history(
    session: Session,
    targets: Targets = None,
    since: Annotated[
        str | None,
        typer.Option(
            metavar="DURATION", help="List what restamp rolled in that time, such as 6h or 2d."
        ),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """List a workload's revisions with their causes, or with --since what restamp rolled."""
    from restamp.cli.history import (
        caused_revisions,
        parse_since,
        rolled_within,
        show_revisions,
        show_rolled,
    )

    wanted = targets_of(targets, session)
    if since is not None:
        seconds = _parsed("--since", parse_since, since)
        rolled = session.run(lambda reader: rolled_within(reader, wanted, seconds))
        show_rolled(rolled, output, session.all_namespaces)
    elif session.all_namespaces or session.selector or not wanted:
        raise UsageError(
            "name one workload, such as deploy/web, or give --since 6h; -A and -l go with --since"
        )
    else:
        show_revisions(session.run(lambda reader: caused_revisions(reader, wanted)), output)


@with_session("all_namespaces", "selector")
def diff(
    session: Session,
    target: Annotated[str, typer.Argument(metavar="KIND/NAME")],
    numbers: Annotated[
        list[int] | None,
        typer.Argument(metavar="[FROM [TO]]", help="Default: the last two revisions."),
    ] = None,
    output: Output = Format.TABLE,
) -> None:
    """Show what changed between two revisions: lines of ConfigMaps, only key names of Secrets."""
    from restamp.cli.diff import diff_revisions, show_differences

    if len(numbers or ()) > 2:
        raise UsageError("give at most two revisions")
    show_differences(session.run(lambda r: diff_revisions(r, target, numbers or ())), output)


def render(
    files: Files = None,
    templates: Annotated[
        list[Path] | None,
        typer.Option("--template", "-t", help="A file with $(NAME) in it, or a folder of them."),
    ] = None,
    folders: Annotated[
        list[Path] | None,
        typer.Option("--vars-dir", help="With -t: each file in it is a variable."),
    ] = None,
    to: Annotated[Path | None, typer.Option(help="Write the files into this folder.")] = None,
    mode: Annotated[str, typer.Option(help="The mode of those files.")] = "0640",
    recursive: Recursive = False,
    namespace: Namespace = None,
    output: Output = Format.YAML,
) -> None:
    """Render ConfigTemplates from manifests (-f), or files from the environment (-t).

    It needs no cluster. What it prints holds the secret values.
    """
    from restamp.cli.manifests.loading import load_manifests
    from restamp.cli.render import render_files, render_objects

    if bool(files) == bool(templates) or (folders and files):
        raise UsageError("give either -f with manifests, or -t with template files")
    if not re.fullmatch(r"0?[0-7]{3}", mode):
        raise UsageError("--mode must be octal, such as 0640")
    if files:
        manifests = load_manifests(files, namespace or "default", recursive)
        render_objects(manifests, to, int(mode, 8), output)
    else:
        render_files(templates or (), folders or (), to, int(mode, 8))


@with_session("selector")
def doctor(session: Session, output: Output = Format.TABLE) -> None:
    """Check that restamp works, and say how to fix what does not. Exits with 1 on a failure."""
    from restamp.cli.doctor.checkup import checkup, show_checks

    raise typer.Exit(0 if show_checks(session.run(checkup), output) else 1)


def migrate(
    tool: Annotated[Tool, typer.Argument(help="The tool that you move from.")],
    files: Annotated[
        list[str],
        typer.Option(
            "--values",
            "--filename",
            "-f",
            help="Its Helm values, or - for standard input.",
        ),
    ],
    namespace: Annotated[
        str | None, typer.Option("--namespace", "-n", help="The namespace that it runs in.")
    ] = None,
    under: Annotated[
        str | None, typer.Option(help="The key that has its values, such as infra.reloader.")
    ] = None,
) -> None:
    """Turn Reloader's Helm values into restamp's, and name each that has no equal.

    It needs no cluster. The values go to standard output, and the notes to standard error.
    """
    from restamp.cli.manifests.loading import read_file
    from restamp.cli.migrate import reloader

    chart = reloader.migrate(map(read_file, files), namespace, under)
    print_data(Format.YAML, chart.values)
    for message in chart.notes:
        note(message)


@with_session("selector")
def cleanup(
    session: Session,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Say what would go, and change nothing.")
    ] = False,
) -> None:
    """After an uninstall, remove restamp's copies and status objects. That rolls nothing."""
    from restamp.cli.cleanup import clean_up

    session.run(lambda reader: clean_up(reader, dry_run))


def demo(
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the cluster up, and print its kubeconfig.")
    ] = False,
) -> None:
    """Show restamp at work on a throw-away local control plane. Needs the extra "sandbox"."""
    from restamp.demo.story import run_demo

    run_demo(keep)


def _parsed(option: str, parse: Callable[[str], T], written: str) -> T:
    try:
        return parse(written)
    except ValueError as error:
        raise UsageError(f"{option}: {error}") from None
