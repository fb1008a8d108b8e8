"""`restamp render`."""

import re
import sys
from pathlib import Path
from typing import Annotated

import typer

from restamp.cli.common import options as o
from restamp.cli.common.output import Format, note, print_data
from restamp.errors import UsageError


def command(
    files: o.Files = None,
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
    recursive: o.Recursive = False,
    namespace: o.Namespace = None,
    output: o.Output = Format.YAML,
) -> None:
    """Render ConfigTemplates from manifests (-f), or files from the environment (-t).

    It needs no cluster. What it prints holds the secret values.
    """
    if bool(files) == bool(templates) or (folders and files):
        raise UsageError("give either -f with manifests, or -t with template files")
    if not re.fullmatch(r"0?[0-7]{3}", mode):
        raise UsageError("--mode must be octal, such as 0640")
    from restamp.cli.manifests.loading import load_manifests
    from restamp.cli.manifests.rendering import render_manifests
    from restamp.cli.render.files import files_of, render_files, write_files

    if files:
        manifests = load_manifests(files, namespace or "default", recursive)
        for message in manifests.notes:
            note(message)
        outputs = render_manifests(manifests.objects)
        if to is None:
            listed = {"apiVersion": "v1", "kind": "List", "items": outputs}
            form = output if output is Format.JSON else Format.YAML
            print_data(form, outputs[0] if len(outputs) == 1 else listed)
            return
        rendered = files_of(outputs)
    else:
        rendered = render_files(templates or (), folders or ())
    if to is not None:
        write_files(rendered, to, int(mode, 8))
    elif len(rendered) == 1:
        sys.stdout.buffer.write(*rendered.values())
    else:
        raise UsageError(f"there are {len(rendered)} files, so say where they go with --to FOLDER")
