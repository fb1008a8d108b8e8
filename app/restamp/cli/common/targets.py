"""Parses a command's KIND/NAME arguments, spelled as kubectl takes them."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from difflib import get_close_matches
from typing import NamedTuple

from restamp.errors import UsageError
from restamp.model.kind import WorkloadKind
from restamp.model.names import CONFIG_MAP, SECRET
from restamp.model.patterns import SOURCE_NAME
from restamp.model.source import SourceId
from restamp.model.text import quoted
from restamp.model.workload import Workload

_SOURCES = dict.fromkeys(("secret", "secrets"), SECRET) | dict.fromkeys(
    ("configmap", "configmaps", "cm"), CONFIG_MAP
)
_PODS = ("pod", "pods", "po")
# A word whose similarity to every kind is below this is taken for a name, not a typo.
_MISSPELT = 0.8


class Target(NamedTuple):
    # A string is a kind of source.
    kind: WorkloadKind | str
    # Empty means all objects of that kind.
    name: str = ""


def parse_targets(
    words: Sequence[str], kinds: Sequence[WorkloadKind], sources: bool
) -> list[Target]:
    """Parses `deploy/web sts/db`, `deploy web api`, or `deploy,sts`."""
    spellings: dict[str, WorkloadKind | str] = dict(_SOURCES) if sources else {}
    for kind in kinds:
        singular = kind.resource[:-1] if kind.is_extra else kind.name.lower()
        for word in (singular, kind.resource, kind.short_name or singular):
            spellings |= dict.fromkeys((word, f"{word}.{kind.group}"), kind)

    def known(word: str) -> WorkloadKind | str:
        if word.lower() in spellings:
            return spellings[word.lower()]
        if word.lower() in _SOURCES:
            raise UsageError(f"this command takes workloads; for a source, use explain {word}/NAME")
        if word.lower() in _PODS:
            raise UsageError("this command takes workloads; for a pod, use explain pod/NAME")
        meant = get_close_matches(word[:100].lower(), spellings, 1, _MISSPELT)
        name = "NAME" if meant or word not in words else word
        example = f"{meant[0] if meant else 'deployment'}/{name}"
        raise UsageError(f"{quoted(word)} is not a kind; write KIND/NAME, such as {example}")

    # An unset shell variable must not turn one workload into all of them.
    if any(not word or word.endswith("/") for word in words):
        raise UsageError("a name is empty; write KIND/NAME")
    if all("/" in word for word in words):
        return [Target(known(word.partition("/")[0]), word.partition("/")[2]) for word in words]
    if any("/" in word for word in words):
        raise UsageError("write KIND/NAME for each, or one KIND and then the names")
    names = words[1:] or [""]
    return [Target(known(word), name) for word in words[0].split(",") for name in names]


def parse_consumers(words: Sequence[str], kinds: Sequence[WorkloadKind]) -> set[str]:
    """Normalises --ignore to `kind/name`. Unknown kinds pass, since any kind may own a pod."""
    consumers = set()
    for word in words:
        written, _, name = word.partition("/")
        if not (written and name):
            raise UsageError(f"--ignore: {quoted(word)} is not KIND/NAME, such as deploy/web")
        kind = {"po": "pod", "pods": "pod", "jobs": "job"}.get(written.lower(), written)
        with suppress(UsageError):
            known = parse_targets([word], kinds, sources=False)[0].kind
            kind = known if isinstance(known, str) else known.name
        consumers.add(f"{kind.lower()}/{name}")
    return consumers


def pod_among(words: Sequence[str]) -> str | None:
    """The name in `pod/NAME` or `pod NAME`."""
    kinds = [word.partition("/")[0] for n, word in enumerate(words) if not n or "/" in word]
    if not any(kind.lower() in _PODS for kind in kinds):
        return None
    _, *names = "/".join(words).split("/")
    if len(names) != 1 or not re.fullmatch(SOURCE_NAME, names[0]):
        raise UsageError("name one pod at a time, as pod/NAME")
    return names[0]


def source_among(targets: Sequence[Target]) -> Target | None:
    sources = [target for target in targets if isinstance(target.kind, str)]
    if sources and (len(targets) > 1 or not sources[0].name):
        raise UsageError("name one source at a time, as secret/NAME or configmap/NAME")
    return sources[0] if sources else None


def is_named(workload: Workload, targets: Sequence[Target]) -> bool:
    """Whether a target names this workload. One with a `workloadRef` never counts as named."""
    return Target(workload.id.kind, workload.id.name) in targets and not workload.workload_ref


class Question(NamedTuple):
    """The sources that a command asks about, in any namespace, and perhaps only some keys."""

    kind: str
    # Empty if `selector` chooses among the sources of that kind.
    name: str
    # Empty means all keys.
    keys: Collection[str] = ()
    # Further kinds and names.
    others: tuple[tuple[str, str], ...] = ()
    selector: str = ""
    # What the selector has matched so far. A source stays in question if it loses its label.
    selected: frozenset[SourceId] = frozenset()

    @property
    def targets(self) -> tuple[tuple[str, str], ...]:
        return ((self.kind, self.name), *self.others)

    @property
    def is_of_many(self) -> bool:
        return bool(self.others or self.selector)

    def is_about(self, source: SourceId) -> bool:
        return (source.kind, source.name) in self.targets or source in self.selected

    def __str__(self) -> str:
        if self.selector:
            return f"a {' or '.join(kind for kind, _ in self.targets)} with {self.selector}"
        return " or ".join(map("/".join, self.targets))
