"""`restamp demo`."""

from typing import Annotated

import typer


def command(
    keep: Annotated[
        bool, typer.Option("--keep", help="Leave the cluster up, and print its kubeconfig.")
    ] = False,
) -> None:
    """Show restamp at work on a throw-away local control plane. Needs the extra "sandbox"."""
    from restamp.demo.story import run_demo

    run_demo(keep)
