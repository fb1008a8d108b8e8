"""`restamp serve`. Its flags are made from the settings, so the two cannot drift apart."""

import inspect
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo
from typer.core import TyperCommand

from restamp.cli.common.session import with_parameters
from restamp.server.settings import FLAG_GROUPS, Settings, flag_of, load_settings


class Command(TyperCommand):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        # Typer groups options only in its boxed style, which cuts long flags short.
        rows = {option.name: option.get_help_record(ctx) for option in self.params}
        for title, names in FLAG_GROUPS.items():
            with formatter.section(title):
                formatter.write_dl([rows[name] for name in names])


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
