"""Limits on the input that restamp accepts from tenants. docs/limits.md explains each."""

from typing import NamedTuple


class LimitError(Exception):
    """Input is past a limit. The message names the limit, and holds no user's text."""


class Limit(NamedTuple):
    most: int
    # What is counted, in the plural.
    unit: str

    def excess(self, count: int, subject: str, advice: str = "") -> str | None:
        """Returns an error message if `count` is past the limit."""
        if count <= self.most:
            return None
        message = f"{subject} is past the limit of {self.most:,} {self.unit}"
        return f"{message}; {advice}" if advice else message

    def check(self, count: int, subject: str, advice: str = "") -> None:
        if message := self.excess(count, subject, advice):
            raise LimitError(message)


# Each source costs a read during admission and an entry in the record.
SOURCES = Limit(1000, "sources")
# Each class costs a look at the workload's pods in every reconcile.
PROVIDER_CLASSES = Limit(50, "SecretProviderClasses")
# Ten references for each source.
REFERENCES = Limit(10_000, "references to sources and their keys")
# An env variable from a source takes seven. 3 MB of `{}` are a million, and seconds of work.
POD_VALUES = Limit(100_000, "fields and list items")
# Each key costs about 150 bytes for as long as its source is watched.
NAMESPACE_KEYS = Limit(250_000, "keys in watched sources")

# Each costs a SourceStatus, and about 2 KiB in every replica.
HISTORIES = Limit(10_000, "sources with a history")

SETTINGS = Limit(100, "settings")
# Room for a list of as many sources as a workload may have, at 64 characters each.
SETTINGS_TEXT = Limit(64 * 1024, "characters of settings")
# Each warning is an Event, and one writer serves every namespace.
WARNINGS = Limit(20, "warnings")
LIST_ENTRIES = Limit(SOURCES.most, "entries")
LIST_PATTERNS = Limit(250, "patterns")
# The record names every key that a list selects.
KEY_NAMES = Limit(64 * 1024, "characters in key lists and the keys that they select")
# Each namespace costs a list request during admission.
SEARCHED_NAMESPACES = Limit(50, "namespaces to search with wildcards")

# RE2 parses a pattern and unrolls its repeats before it applies its own limit on memory.
REGEX_LENGTH = Limit(2048, "characters in one regular expression")
REGEX_TEXT = Limit(8192, "characters of regular expressions")
REGEX_PROGRAM = Limit(20_000, "RE2 instructions")
# A step takes a microsecond at worst, and a probe times out after three seconds.
MATCHING = Limit(500_000, "steps of matching patterns with names")
