"""Messages: why a workload waits, why a staged rollout has stopped, and what it cannot delay."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from restamp.features.stages.rollout import Stage
from restamp.model.conditions import Condition, Reason, held
from restamp.model.source import Source, SourceId
from restamp.model.text import bare_or_quoted, listing
from restamp.model.workload import Workload, WorkloadId
from restamp.watcher.scheduling import Consumer

_MOST_NAMED = 3


class OrderWait(NamedTuple):
    source: SourceId
    # The consumers of the lowest order that are not good yet.
    ahead: Sequence[Consumer]
    reason: Reason = Reason.WAITING_FOR_ORDER

    @property
    def is_stopped(self) -> bool:
        return self.ahead[0].is_stuck and not self.ahead[0].changed

    def condition(self, me: WorkloadId) -> Condition:
        first = self.ahead[0]
        why = f"by restamp.dev/order, for order {first.order} ({_not_good(self.ahead, me)})"
        return _condition(self, why + f", where {first.failure}" * self.is_stopped)


class StageWait(NamedTuple):
    source: SourceId
    stage: Stage
    ahead: Sequence[Consumer]
    is_stopped: bool = False
    reason: Reason = Reason.WAITING_FOR_STAGE

    def condition(self, me: WorkloadId) -> Condition:
        source = self.source.seen_from(me.namespace)
        if not self.is_stopped:
            return _condition(
                self, f"behind {self.stage} of {source} ({_not_good(self.ahead, me)})"
            )
        failed, why = _name(self.ahead[0].id, me.namespace), self.ahead[0].failure
        return _condition(
            self, f"because the release of {source} has stopped at {self.stage}: in {failed}, {why}"
        )


class SlotWait(NamedTuple):
    # None is the cluster's limit.
    source: SourceId | None
    most: int
    owners: Sequence[WorkloadId]
    until: float | None = None
    is_stopped: bool = False
    reason: Reason = Reason.WAITING_FOR_SLOT

    def condition(self, me: WorkloadId) -> Condition:
        """Describes the wait.

        Names no workload of another namespace, which the tenant may not see.
        """
        near = [
            _name(w, me.namespace) for w in self.owners if w.namespace == me.namespace and w != me
        ]
        by = f" (not yet healthy: {listing(near)})" if near else ""
        if self.source is None:
            return held(self.reason, f"by --max-concurrent-rollouts={self.most}{by}", self.until)
        source = self.source.seen_from(me.namespace)
        return _condition(self, f"because {source} lets {self.most} roll at once{by}")


Wait = OrderWait | StageWait | SlotWait


class Stop(NamedTuple):
    """A staged rollout that has stopped at a failure, and needs a person."""

    source: SourceId
    # None if the source has no stages, and a failed lower order stopped the rollout.
    stage: Stage | None
    failed: Sequence[Consumer]
    waiting: int
    # When the last attempt began. This tells one stop from the next.
    began: float

    @property
    def message(self) -> str:
        first, namespace = self.failed[0], self.failed[0].id.namespace
        where = _name(first.id, self.source.namespace)
        where += ", which was unhealthy before" * first.was_unhealthy
        message = (
            f"the release has stopped at {self.stage or f'order {first.order}'}: in {where}, "
            f"{first.failure}. Users that have not got the value: {self.waiting}. Correct the value"
        )
        if any(consumer.is_gone for consumer in self.failed):
            return message
        near = [consumer.id for consumer in self.failed if consumer.id.namespace == namespace]
        targets = " ".join(f"{w.kind.name.lower()}/{w.name}" for w in near[:_MOST_NAMED])
        is_all = len(near[:_MOST_NAMED]) == len(self.failed)
        return (
            f"{message}, and it goes there first; or, to try the same value again, run kubectl -n "
            f"{namespace} rollout restart {targets}"
        ) + ("" if is_all else ", and so for all that have failed")


def past_the_stages(workload: Workload, watched: Mapping[SourceId, Source | None]) -> list[str]:
    staged = [s for s, found in watched.items() if found and found.meta.options.stages]
    if not (workload.checksum and staged):
        return []
    which = listing(source.seen_from(workload.id.namespace) for source in sorted(staged))
    return [
        f"stages cannot delay a release that moves its {bare_or_quoted(workload.checksum)}: it "
        f"then takes {which} at once, and its failure stops the other users"
    ]


def _condition(wait: Wait, why: str) -> Condition:
    sources = (wait.source,) if wait.source else ()
    return replace(held(wait.reason, why), sources=sources, is_stopped=wait.is_stopped)


def _not_good(consumers: Sequence[Consumer], me: WorkloadId) -> str:
    named = ", ".join(_name(c.id, me.namespace) + _why(c) for c in consumers[:_MOST_NAMED])
    more = f" and {len(consumers) - _MOST_NAMED} more" if len(consumers) > _MOST_NAMED else ""
    return f"not yet good: {named}{more}"


def _why(consumer: Consumer) -> str:
    """A clause that says why waiting for this consumer will not help, or else ""."""
    if consumer.changed and consumer.is_held:
        return ", which is held"
    if not consumer.can_verify:
        return ", whose pods wait for a person"
    was_unhealthy = consumer.was_unhealthy and consumer.is_unfinished
    return ", which was unhealthy before" if was_unhealthy and not consumer.changed else ""


def _name(workload: WorkloadId, namespace: str) -> str:
    is_near = workload.namespace == namespace
    return f"{workload.kind.name}/{workload.name}" if is_near else str(workload)
