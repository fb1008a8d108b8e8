"""Structured logs that cannot carry a Secret's value."""

import logging
import sys
import traceback

from restamp.model.text import one_line

# structlog loads rich if it can: 5 MiB, for tracebacks that restamp never logs.
_rich = sys.modules.setdefault("rich", None)  # type: ignore[arg-type]
import structlog  # noqa: E402

if _rich is None:
    del sys.modules["rich"]

log = structlog.get_logger()


def configure(level: str, as_json: bool) -> None:
    shared: list[structlog.typing.Processor] = [
        _escape,
        structlog.processors.add_log_level,
        structlog.processors.TimeStamper("iso"),
    ]
    render: structlog.typing.Processor = (
        structlog.processors.JSONRenderer()
        if as_json
        else structlog.dev.ConsoleRenderer(colors=sys.stderr.isatty())
    )
    structlog.configure(
        processors=[*shared, render],
        wrapper_class=structlog.make_filtering_bound_logger(level),
        logger_factory=structlog.WriteLoggerFactory(sys.stderr),
        cache_logger_on_first_use=True,
    )
    logging.basicConfig(level=logging.WARNING, handlers=[_Forward()], force=True)


def crash_site(error: BaseException) -> str:
    """Formats an error's type and stack, but not its message, which may quote a Secret's value."""
    frames = traceback.extract_tb(error.__traceback__)[-6:]
    sites = (f"{frame.filename.rpartition('/')[2]}:{frame.lineno}" for frame in reversed(frames))
    return f"{type(error).__name__} at {' < '.join(sites)}"


def _escape(_: object, __: str, line: structlog.typing.EventDict) -> structlog.typing.EventDict:
    """Escapes control characters, so that text from an object cannot forge a log line."""
    return {key: one_line(v) if isinstance(v, str) else v for key, v in line.items()}


class _Forward(logging.Handler):
    """Sends the libraries' log records through structlog, so that all lines have one format."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        details = {"error": crash_site(error)} if error else {}
        # asyncio adds the repr of a failed task, and with it the message, on later lines.
        message = record.getMessage().partition("\n")[0]
        log.log(record.levelno, message, logger=record.name, **details)
