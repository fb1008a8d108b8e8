"""Keeps a stopped rollout stopped, whatever becomes of the consumer that failed."""

from collections.abc import Sequence

from restamp.model.kind import WorkloadKind
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import Comparison
from restamp.stamp.rejections import Rejection
from restamp.watcher.scheduling import Consumer, Health, Result

# Any one of them stops the rollout. More matter only where consumers read different keys.
_MOST_KEPT = 5
_LONGEST_FAILURE = 512


def after_report(
    known: Sequence[Rejection], source: SourceId, consumer: Consumer, diff: Comparison
) -> tuple[Rejection, ...]:
    """A source's rejections, once a consumer that has just read it has been judged."""
    found = diff.watched[source].source
    content = found.content if found else None
    kept = [each for each in known if each.digest == diff.digest(source, content, each.keys)]
    others = [each for each in kept if not is_of(each, consumer.id)]
    # An undo says nothing against a value that the pods still have.
    if source not in consumer.verifying or (diff.rejected and source not in diff.rejected):
        return tuple(kept)
    # With no bake and no stages, a verification is over as soon as its pods are healthy.
    is_over = consumer.result is Result.NONE and consumer.health is Health.HEALTHY
    if consumer.result is Result.GOOD or is_over:
        # After a restart, an operator's pods count as good for lack of any later attempt.
        return tuple(each for each in kept if each in others or consumer.began < each.began)
    if consumer.result is not Result.FAILED or len(others) < len(kept):
        return tuple(kept)
    (kind, namespace, name), keys = consumer.id, consumer.keys.get(source)
    rejection = Rejection(
        kind.name,
        namespace,
        name,
        keys,
        diff.digest(source, content, keys),
        consumer.failure[:_LONGEST_FAILURE],
        consumer.began,
        consumer.order,
        consumer.was_unhealthy,
    )
    return tuple(sorted((*kept, rejection), key=lambda each: each.was_unhealthy)[:_MOST_KEPT])


def is_of(rejection: Rejection, consumer: WorkloadId) -> bool:
    named = (rejection.kind, rejection.namespace, rejection.name)
    return named == (consumer.kind.name, consumer.namespace, consumer.name)


def as_consumer(rejection: Rejection, source: SourceId, waiting: Consumer) -> Consumer:
    """Stands in for the consumer that failed, where that no longer shows the failure itself."""
    kind = WorkloadKind(rejection.kind, "", "", "")
    return Consumer(
        WorkloadId(kind, rejection.namespace, rejection.name),
        verifying={source: waiting.changed[source]},
        keys={source: rejection.keys},
        order=rejection.order,
        result=Result.FAILED,
        began=rejection.began,
        was_unhealthy=rejection.was_unhealthy,
        failure=rejection.failure,
        is_gone=True,
    )
