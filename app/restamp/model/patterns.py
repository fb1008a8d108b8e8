"""Lists of source names in annotations, with wildcards or as Reloader's regular expressions."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from restamp.model import limits

SOURCE_NAME = r"[a-z0-9]([-a-z0-9.]{0,251}[a-z0-9])?"
_NAME = re.compile(SOURCE_NAME)
_NAMESPACE = re.compile(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?")
_KEY = re.compile(r"[-._a-zA-Z0-9*]{1,253}")
# An unclosed bracket takes the rest of the list, or keys would be read as names of sources.
_ENTRY = re.compile(r"(?:[^,\r\n\[]++|\[[^\]]*+\]?)++")
# Matches the regular expressions that can be rewritten as wildcards.
_AS_WILDCARD = re.compile(r"(?:[-a-z0-9]|\\\.|\.\*){1,253}")
_PLAIN_START = re.compile(r"[-a-z0-9]*")

_THE_LIST = "the list"

# A Unicode class such as `\pL` is as slow to parse as this many instructions are to compile.
_INSTRUCTIONS_A_CLASS = 100


class Pattern(NamedTuple):
    """One entry of a list. It holds only text: a compiled expression can take 256 KiB."""

    text: str
    # None means the workload's own namespace.
    namespace: str | None = None
    # Set where only one name can match, which saves listing the namespace.
    literal: str | None = None
    # Set where `*` is the only special character.
    wildcard: str | None = None
    # The size of the RE2 program, if matching needs RE2.
    instructions: int = 0
    # The entry names one source, whose absence therefore counts. Never true of Reloader's entries.
    is_name: bool = False
    # The entry's key list. Without one, the entry covers the whole source.
    keys: tuple[str, ...] = ()

    @property
    def start(self) -> str:
        """A prefix of every name that the pattern matches."""
        if name := self.literal or self.wildcard:
            return name.partition("*")[0]
        plain = _PLAIN_START.match(self.text)
        # A repeat may follow, and make the last plain character optional.
        return plain[0][:-1] if plain and "|" not in self.text else ""

    def matcher(self) -> Callable[[str], object]:
        """Returns a function that tests a name.

        It can be large: use it for a batch, then drop it.
        """
        if name := self.literal or self.wildcard:
            return wildcard_matcher(name)
        search = _compile(self.text).search
        return lambda name: search(name.encode())


@dataclass(frozen=True, slots=True)
class NameList:
    """A list's valid entries, kept as compact text because every cached object holds its lists."""

    # Each entry stands between commas, and its keys follow it after spaces.
    names: str = ","
    wildcards: str = ","

    def __iter__(self) -> Iterator[Pattern]:
        for written in filter(None, (self.names + self.wildcards).split(",")):
            entry, *keys = written.split()
            namespace, _, name = entry.rpartition("/")
            if "*" in name:
                yield Pattern(entry, namespace or None, wildcard=name, keys=tuple(keys))
            else:
                yield Pattern(
                    entry, namespace or None, literal=name, is_name=True, keys=tuple(keys)
                )

    def matches(self, name: str) -> bool:
        wildcards = filter(None, self.wildcards.split(","))
        return f",{name}," in self.names or any(wildcard_matcher(w)(name) for w in wildcards)


def is_source_name(name: str) -> bool:
    """Whether a source can have this name. Any other must never become part of a URL."""
    return _NAME.fullmatch(name) is not None


def name_list(value: str) -> tuple[NameList, list[str]]:
    """Parses `[namespace/]name` or `name[key, key]` entries, split on commas or line breaks.

    `*` is a wildcard. Returns the valid entries and the invalid ones, or raises LimitError.
    """
    names, wildcards, bad = [""], [""], []
    for entry in _distinct(_ENTRY.findall(value)):
        source, bracket, rest = entry.partition("[")
        namespace, slash, name = (part.strip() for part in source.rpartition("/"))
        keys = _keys(rest)
        is_valid = is_source_name(name.replace("*", "x")) and (keys or not bracket)
        if not is_valid or (slash and not _NAMESPACE.fullmatch(namespace)):
            bad.append(entry)
        else:
            written = " ".join((namespace + slash + name, *keys))
            (wildcards if "*" in name else names).append(written)
    limits.LIST_PATTERNS.check(len(wildcards) - 1, _THE_LIST)
    return NameList(",".join(names) + ",", ",".join(wildcards) + ","), bad


def _keys(after_bracket: str) -> list[str]:
    """Parses a key list. Empty if any key is invalid: half a list would select the wrong keys."""
    if not after_bracket.endswith("]"):
        return []
    keys = _split(after_bracket[:-1], r"[,\r\n]")
    return keys if all(map(_KEY.fullmatch, keys)) else []


def regex_list(value: str) -> tuple[list[Pattern], list[str]]:
    """Parses Reloader's regular expressions into valid and invalid ones, or raises LimitError.

    Like Reloader, it anchors without adding a group, so `a|b` is `^a` or `b$`.
    """
    good, expressions, bad = [], [], []
    for entry in _split(value, ","):
        if is_source_name(entry) and "." not in entry:
            good.append(Pattern(entry, literal=entry))
        elif _AS_WILDCARD.fullmatch(entry):
            good.append(Pattern(entry, wildcard=entry.replace(".*", "*").replace("\\", "")))
        else:
            expressions.append(entry)
    limits.LIST_PATTERNS.check(len(expressions) + sum(not p.literal for p in good), _THE_LIST)
    limits.REGEX_LENGTH.check(max(map(len, expressions), default=0), _THE_LIST)
    limits.REGEX_TEXT.check(sum(map(len, expressions)), _THE_LIST)
    total = _INSTRUCTIONS_A_CLASS * sum(entry.lower().count(r"\p") for entry in expressions)
    for entry in expressions:
        limits.REGEX_PROGRAM.check(total, _THE_LIST)
        if (size := _instructions(entry)) is None:
            bad.append(entry)
        else:
            good.append(Pattern(entry, instructions=size))
            total += size
    limits.REGEX_PROGRAM.check(total, _THE_LIST)
    return good, bad


def literal_list(value: str) -> list[Pattern]:
    return [Pattern(entry, literal=entry) for entry in _split(value, ",")]


def _split(value: str, separator: str) -> list[str]:
    return _distinct(re.split(separator, value))


def _distinct(written: list[str]) -> list[str]:
    entries = dict.fromkeys(filter(None, map(str.strip, written)))
    limits.LIST_ENTRIES.check(len(entries), _THE_LIST, "a pattern can stand for many")
    return list(entries)


def _instructions(expression: str) -> int | None:
    """The size of the expression's RE2 program. None if the expression is invalid."""
    import re2

    try:
        return int(_compile(expression).programsize)
    except re2.error as error:
        is_too_large = error.args[0].startswith(b"pattern too large")
        return limits.REGEX_PROGRAM.most + 1 if is_too_large else None


def _compile(expression: str) -> Any:
    # Imported here because it takes 2.5 MiB, and few installations have a regular expression.
    import re2

    options = re2.Options()
    options.log_errors, options.never_capture, options.max_mem = False, True, 256 * 1024
    compiled = re2.compile(f"^{expression}$".encode(), options)
    re2.purge()  # the library would keep the last 128, whatever their size
    return compiled


def wildcard_matcher(wildcard: str) -> Callable[[str], bool]:
    """Returns a matcher for `*` patterns. `fnmatch` would compile and cache up to 32,768."""
    if "*" not in wildcard:
        return lambda name: name == wildcard
    first, *middle, last = wildcard.split("*")

    def matches(name: str) -> bool:
        at, end = len(first), len(name) - len(last)
        if at > end or not name.endswith(last) or not name.startswith(first):
            return False
        for piece in middle:
            if (at := name.find(piece, at, end)) < 0:
                return False
            at += len(piece)
        return True

    return matches
