"""Durations as Go writes them and times as the API does, which is what users know."""

import re
from contextlib import suppress
from datetime import UTC, datetime

from restamp.model.text import quoted

_UNITS = {"ns": 1e-9, "us": 1e-6, "µs": 1e-6, "μs": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}
_TERM = re.compile(rf"([0-9]+\.?[0-9]*|\.[0-9]+)({'|'.join(_UNITS)})")
# Go's own limit, 2**63 nanoseconds.
_LONGEST = 9.2e9


def parse_duration(value: str) -> float:
    """Parses a Go duration into seconds. Libraries would accept `1m ago` or a negative length."""
    word = value.strip().removeprefix("+")
    if word == "0":
        return 0.0
    if word and len(word) <= 64 and not _TERM.sub("", word):
        seconds = sum(float(count) * _UNITS[unit] for count, unit in _TERM.findall(word))
        if seconds <= _LONGEST:
            return seconds
    raise ValueError(f"{quoted(value)} is not a duration; write it like 500ms, 30s or 1h30m")


def format_duration(seconds: float) -> str:
    if seconds < 1:
        return f"{round(seconds * 1000)}ms" if seconds > 0 else "0s"
    minutes, rest = divmod(round(seconds), 60)
    parts = zip((*divmod(minutes, 60), rest), "hms", strict=True)
    return "".join(f"{count}{unit}" for count, unit in parts if count)


def timestamp(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def parse_rfc3339(written: str) -> float:
    """Parses a time that a person wrote. It must name its zone, and be printable by `timestamp`."""
    with suppress(ValueError):
        time = datetime.fromisoformat(written.strip().upper())
        if time.tzinfo and 1 < time.year < 9999:
            return time.timestamp()
    raise ValueError(f"{quoted(written)} is not an RFC 3339 time, such as 2030-01-31T02:00:00Z")


def parse_timestamp(written: str, default: float) -> float:
    try:
        return datetime.fromisoformat(written).timestamp()
    except ValueError:
        return default
