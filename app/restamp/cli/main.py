"""The entry point. It builds only the command that is asked for, to start quickly."""

import gc
import sys
from typing import Annotated

import typer

from restamp.cli import commands
from restamp.errors import UserError
from restamp.model.text import one_line

COMMANDS = (
    "audit",
    "status",
    "explain",
    "plan",
    "wait",
    "roll",
    "history",
    "diff",
    "render",
    "doctor",
    "migrate",
    "cleanup",
    "serve",
    "demo",
)
_TAKE_A_VALUE = (
    *("-n", "--namespace", "-l", "--selector", "-o", "--output"),
    *("--context", "--kubeconfig", "--as", "--as-group", "--as-uid"),
)
# Imports and parsed JSON make thousands of containers, and hardly any cycles.
_COLLECT_AFTER_ALLOCATIONS = 20_000


def build(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    app = typer.Typer(
        no_args_is_help=True,
        # A traceback with local variables could show a Secret.
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_restamp)
    for name in names:
        if name == "serve":  # its flags come from the settings, which are slow to import
            from restamp.cli import serve

            app.command(name, cls=serve.Command)(serve.command)
        else:
            app.command(name)(getattr(commands, name))
    return app


def main() -> None:
    gc.set_threshold(_COLLECT_AFTER_ALLOCATIONS)
    arguments = _command_first(sys.argv[1:])
    asked = tuple(name for name in arguments[:1] if name in COMMANDS)
    name = "kubectl-restamp" if sys.argv[0].endswith("kubectl-restamp") else "restamp"
    try:
        sys.exit(build(asked or COMMANDS)(arguments, prog_name=name, standalone_mode=False))
    except UserError as error:
        _fail(one_line(str(error)), error.exit_code)
    except typer.TyperException as error:
        if not sys.argv[1:]:
            _fail(error.format_message(), 2, prefix="")
        see = " ".join(("restamp", *asked, "--help"))
        _fail(f"{one_line(error.format_message())} (see {see})", 2)
    except (KeyboardInterrupt, typer.Abort):
        sys.exit(130)


def _command_first(arguments: list[str]) -> list[str]:
    """Moves the command to the front, because kubectl users also write `-n shop status`."""
    for place, word in enumerate(arguments):
        if word in COMMANDS and not (place and arguments[place - 1] in _TAKE_A_VALUE):
            return [word, *arguments[:place], *arguments[place + 1 :]]
    return arguments


def _fail(message: str, code: int, prefix: str = "restamp: ") -> None:
    print(prefix + message, file=sys.stderr)
    sys.exit(code)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"restamp {version('restamp')}")
        raise typer.Exit


def _restamp(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version)
    ] = False,
) -> None:
    """Keeps Kubernetes pods running on their current Secrets and ConfigMaps."""
