"""Rendered config as files in a pod: from outputs, or from template files and variables."""

import base64
import os
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from restamp.cli.manifests.rendering import refuse_twice
from restamp.errors import UserError
from restamp.features.templates.filters import to_bytes, to_text
from restamp.features.templates.syntax import MAX_BYTES, TemplateError, render_file
from restamp.model.names import SECRET
from restamp.model.objects import Json


def files_of(outputs: Sequence[Json]) -> dict[str, bytes]:
    refuse_twice(name for output in outputs for name in output["data"])
    return {
        name: base64.b64decode(value) if output["kind"] == SECRET else value.encode()
        for output in outputs
        for name, value in output["data"].items()
    }


def render_files(templates: Sequence[Path], folders: Sequence[Path]) -> dict[str, bytes]:
    """Renders template files. Variables come from the environment, overridden by the folders."""
    variables = dict(os.environ) | dict(_contents(folders))
    contents = list(_contents(templates))
    refuse_twice(name for name, _ in contents)
    try:
        return {name: to_bytes(render_file(name, content, variables)) for name, content in contents}
    except TemplateError as error:
        raise UserError(str(error)) from None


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
