"""Puts users' text into messages, so that it cannot pass for restamp's or steer a terminal."""

import json
import re
from collections.abc import Iterable

_KEY = re.compile(r"(?!\.$|\.\.)[-._a-zA-Z0-9]{1,253}")


def one_line(message: str) -> str:
    """Escapes unprintable characters: a line break becomes `\\n`, and ESC `\\x1b`."""
    if message.isprintable():
        return message
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in message)


def is_key(name: str) -> bool:
    """Whether a Secret or ConfigMap can have this key."""
    return _KEY.fullmatch(name) is not None


def bare_or_quoted(name: str) -> str:
    """Formats a key, file name or variable for a message, in quotes unless it is a valid key."""
    return name if is_key(name) else quoted(name)


def listing(names: Iterable[object], most: int = 5) -> str:
    """Names for a message, cut so that the message stays short."""
    words = [str(name) for name in names]
    rest = f" and {len(words) - most} more" if len(words) > most else ""
    return ", ".join(words[:most]) + rest


def quoted(value: str, most: int = 60) -> str:
    """A user's text for a message: on one line, and short."""
    return json.dumps(value[:most] + ("..." if len(value) > most else ""))
