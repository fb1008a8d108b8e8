"""`restamp serve`. Its flags are made from the settings, so the two cannot drift apart."""

import inspect
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from restamp.cli.common.options import with_parameters
from restamp.server.settings import Settings, flag_of, load_settings


def command(**flags: Any) -> None:
    """Run the webhook and the watcher. Each flag is also a variable: --settle is RESTAMP_SETTLE."""
    given = {
        name: ",".join(value) if isinstance(value, list) else value
        for name, value in flags.items()
        if value is not None
    }
    settings = load_settings(given)

    import uvloop

    from restamp import log
    from restamp.server.process import serve

    log.configure(settings.log_level, as_json=settings.log_format == "json")
    uvloop.run(serve(settings))


def _parameter(name: str, field: FieldInfo) -> inspect.Parameter:
    # Values pass through as text: the settings parse flags and variables alike.
    kind: Any = {bool: bool | None, tuple: list[str] | None}.get(type(field.default), str | None)
    option = typer.Option(
        flag_of(name),
        help=field.description,
        show_default=str(field.default) if field.default else False,
        metavar=None if isinstance(field.default, bool) else "VALUE",
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind, option]
    )


with_parameters(command, [_parameter(*entry) for entry in Settings.model_fields.items()])
