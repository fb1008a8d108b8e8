"""`restamp render`: ConfigTemplates from manifests, or files from variables, with no cluster."""

import base64
import os
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from restamp.cli.common.output import Format, note, print_data
from restamp.cli.manifests.hidden import encrypted_keys
from restamp.cli.manifests.loading import Manifest, Manifests, refuse_misspelt, templates_in
from restamp.errors import UsageError, UserError
from restamp.features.templates.filters import to_bytes, to_text
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.syntax import MAX_BYTES, TemplateError, render_file
from restamp.features.templates.template import inheriting, render
from restamp.model.names import SECRET
from restamp.model.objects import Json
from restamp.model.source import SourceId


def render_objects(manifests: Manifests, to: Path | None, mode: int, output: Format) -> None:
    for message in manifests.notes:
        note(message)
    outputs = render_manifests(manifests.objects)
    if to is not None:
        write_files(files_of(outputs), to, mode)
        return
    listed = {"apiVersion": "v1", "kind": "List", "items": outputs}
    form = output if output is Format.JSON else Format.YAML
    print_data(form, outputs[0] if len(outputs) == 1 else listed)


def render_manifests(manifests: Sequence[Manifest]) -> list[Json]:
    """The objects that the watcher would write."""
    refuse_misspelt(manifests)
    if not (templates := templates_in(manifests)):
        raise UserError("the files hold no ConfigTemplate")
    sources = {SourceId(m.kind, m.namespace, m.name): m.obj for m in manifests if m.is_source}
    refuse_twice(f"{t.output.kind}/{t.output.namespace}/{t.output.name}" for t in templates)
    inputs = {source for template in templates for source in template.inputs}
    for m in (m for m in manifests if m.is_source and (m.kind, m.namespace, m.name) in inputs):
        if encrypted_keys(m):
            raise UserError(f"{m.located} is encrypted; decrypt it with sops")
    graph, outputs = TemplateGraph(templates), []
    for template in graph.in_order():
        try:
            graph.check_dependencies(template)
            given = {source: sources.get(source) for source in template.inputs}
            template, data = inheriting(template, given), render(template, given)
        except TemplateError as error:
            raise UserError(f"{template}: {error}") from None
        kind, namespace, name = template.output
        metadata: Json = {"name": name, "namespace": namespace}
        metadata |= {"annotations": dict(template.settings)} if template.settings else {}
        outputs.append({"apiVersion": "v1", "kind": kind, "metadata": metadata, "data": data})
        sources[template.output] = outputs[-1]
    return outputs


def refuse_twice(outputs: Iterable[str]) -> None:
    for name, count in Counter(outputs).items():
        if count > 1:
            raise UserError(f"{count} templates give {name}; rename one, or render them apart")


def files_of(outputs: Sequence[Json]) -> dict[str, bytes]:
    refuse_twice(name for output in outputs for name in output["data"])
    return {
        name: base64.b64decode(value) if output["kind"] == SECRET else value.encode()
        for output in outputs
        for name, value in output["data"].items()
    }


def render_files(
    templates: Sequence[Path], folders: Sequence[Path], to: Path | None, mode: int
) -> None:
    """Renders template files. Variables come from the environment, overridden by the folders."""
    variables = dict(os.environ) | dict(_contents(folders))
    contents = list(_contents(templates))
    refuse_twice(name for name, _ in contents)
    try:
        files = {name: to_bytes(render_file(name, text, variables)) for name, text in contents}
    except TemplateError as error:
        raise UserError(str(error)) from None
    if to is not None:
        write_files(files, to, mode)
    elif len(files) == 1:
        sys.stdout.buffer.write(*files.values())
    else:
        raise UsageError(f"there are {len(files)} files, so say where they go with --to FOLDER")


def write_files(files: Mapping[str, bytes], folder: Path, mode: int) -> None:
    """Writes each file atomically, and never with wider permissions than `mode`."""
    if unsafe := [name for name in files if name != Path(name).name or name in ("", "..")]:
        raise UserError(f"{unsafe[0]!r} is not a file's name")
    try:
        folder.mkdir(parents=True, exist_ok=True)
        # Only its owner can enter it, and it is removed with whatever a failure leaves in it.
        with tempfile.TemporaryDirectory(dir=folder) as private:
            for name, content in files.items():
                file = Path(private, name)
                file.write_bytes(content)
                file.chmod(mode)
                file.replace(folder / name)
    except OSError as error:
        raise UserError(f"cannot write to {folder}: {error.strerror}") from None


def _contents(paths: Sequence[Path]) -> Iterator[tuple[str, str]]:
    for path in paths:
        try:
            # In a mounted volume, the kubelet's own entries are folders.
            files = sorted(f for f in path.iterdir() if f.is_file()) if path.is_dir() else [path]
            for file in files:
                with file.open("rb") as opened:
                    content = opened.read(MAX_BYTES + 1)
                if len(content) > MAX_BYTES:
                    raise UserError(f"{file}: it is over 1 MiB")
                yield file.name, to_text(content)
        except OSError as error:
            raise UserError(f"{error.filename}: {error.strerror}") from None
