"""The options that commands share, under kubectl's names."""

from collections.abc import Callable
from inspect import Parameter, Signature
from typing import Annotated

import typer

from restamp.cli.common.output import Format

Namespace = Annotated[
    str | None, typer.Option("--namespace", "-n", help="The namespace. Default: the context's.")
]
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


def with_parameters(
    command: Callable[..., None], parameters: list[Parameter]
) -> Callable[..., None]:
    """Replaces a command's signature, from which Typer builds the command's options."""
    command.__signature__ = Signature(parameters)  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return command
