"""The freezes in force: restamp works, and still rolls nothing there."""

from collections.abc import Collection, Iterator, Mapping

from restamp.cli.checks.result import Check, Result
from restamp.core.model.options import NamespaceOptions


def freezes(
    namespaces: Mapping[str, NamespaceOptions | None], homes: Collection[str], now: float
) -> Iterator[Check]:
    for name, namespace in sorted(namespaces.items()):
        if namespace and namespace.freeze and namespace.freeze.is_in_force(now):
            where = "anywhere" if name in homes else "there"
            found = f"namespace {name} is frozen, so no config rollout starts {where}"
            fix = f"when it may end: kubectl annotate namespace {name} restamp.dev/freeze-"
            yield Check("freeze", Result.WARNING, found, fix)
