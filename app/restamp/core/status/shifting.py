"""Carries the webhook's explanation over to a workload or namespace that it has not seen.

The server's settings are unknown to a command. So the command explains the workload by its own,
before and after, and takes over only what differs between the two.
"""

from dataclasses import replace
from typing import NamedTuple, TypeVar

from restamp.core.model import names
from restamp.core.model.installation import InstallSettings
from restamp.core.model.options import Mode, NamespaceOptions
from restamp.core.model.workload import Workload
from restamp.core.selection.rules import Unmanaged
from restamp.core.selection.select import select
from restamp.core.status.explanation import Explanation, SourceReport, Standing
from restamp.core.status.unverified import Surroundings, explain_unverified

T = TypeVar("T")


class Situation(NamedTuple):
    workload: Workload
    namespace: NamespaceOptions
    around: Surroundings

    def explain(self, install: InstallSettings, now: float) -> Explanation:
        explanation = explain_unverified(*self, install, now)
        options = self.around.resolve(self.workload).options.over(self.namespace.defaults)
        # That it asks for eviction, whether or not the installation allows it.
        return replace(
            explanation, order=options.order or 0, evicts=options.strategy == names.EVICT
        )


def shifted(
    served: Explanation, old: Situation, new: Situation, install: InstallSettings, now: float
) -> Explanation:
    """`served` is what is known of `old`."""
    workload = old.around.resolve(old.workload)
    if old.namespace.label is None and not served.unmanaged:
        # It is managed by --default-mode, or the namespace may not be read.
        guesses = (old.namespace._replace(mode=mode) for mode in (Mode.ANNOTATED, Mode.ALL))
        fitting = (g for g in guesses if not isinstance(select(workload, g, install), Unmanaged))
        old = old._replace(namespace=next(fitting, old.namespace))
        if new.namespace.label is None:
            new = new._replace(namespace=new.namespace._replace(mode=old.namespace.mode))
    before, after = old.explain(install, now), new.explain(install, now)
    if bool(before.unmanaged) != bool(after.unmanaged):
        return replace(after, evicts=after.evicts and install.evict_pods)

    holds_before, holds_after = before.standing.would_hold, after.standing.would_hold
    ended = {h.message for h in holds_before} - {h.message for h in holds_after}
    holds = [hold for hold in holds_after if hold not in holds_before]
    holds += [hold for hold in served.standing.would_hold if hold.message not in ended]
    return replace(
        served,
        sources=[] if served.unmanaged else _sources(served, before, after),
        standing=Standing(would_hold=holds),
        is_observed=_pick(served.is_observed, before.is_observed, after.is_observed),
        order=_pick(served.order if served.is_verified else after.order, before.order, after.order),
        evicts=after.evicts and (served.evicts or install.evict_pods),
    )


def _pick(served: T, before: T, after: T) -> T:
    return served if before == after else after


def _sources(*explanations: Explanation) -> list[SourceReport]:
    served, before, after = ({s.id: s for s in found.sources} for found in explanations)
    sources = []
    for name in sorted({*served, *after}):
        known, then = served.get(name), after.get(name)
        if _use(before.get(name)) == _use(then):
            sources += [known] if known else []
        elif then:
            sources.append(replace(then, state=known.state) if known and then.watched else then)
    return sources


def _use(source: SourceReport | None) -> object:
    return source and (source.watched, source.keys, source.key_list, source.required_keys)
