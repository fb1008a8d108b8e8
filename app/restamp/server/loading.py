"""Makes settings from flags and variables, or one line that says what is wrong."""

import os
from typing import Any

from pydantic import (
    ValidationError,
)

from restamp.errors import UserError
from restamp.server.settings import Settings


def flag_of(field: str) -> str:
    return "--" + field.replace("_", "-")


def _reloader_alerts() -> dict[str, Any]:
    """Reloader's ALERT_* variables, where restamp's own are not set."""
    if os.environ.get("ALERT_ON_RELOAD", "").strip().lower() != "true":
        return {}
    sink = os.environ.get("ALERT_SINK", "").strip().lower()
    theirs = {
        "notify_url": os.environ.get("ALERT_WEBHOOK_URL"),
        "notify_format": sink if sink in ("slack", "teams", "gchat") else None,
        "notify_heading": os.environ.get("ALERT_ADDITIONAL_INFO"),
        "notify_proxy": os.environ.get("ALERT_WEBHOOK_PROXY"),
    }
    return {k: v for k, v in theirs.items() if v and not os.environ.get(f"RESTAMP_{k.upper()}")}


def load_settings(flags: dict[str, Any]) -> Settings:
    try:
        return Settings(**_reloader_alerts() | flags)
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            field = str(fault["loc"][0])
            given = flag_of(field) if field in flags else f"RESTAMP_{field.upper()}"
            got = "" if fault["type"] == "value_error" else f", not {fault['input']!r}"
            message = f"{given}: {message[0].lower()}{message[1:]}{got}"
        raise UserError(message) from None
