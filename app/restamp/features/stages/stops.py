"""Reports a stopped staged rollout, in an Event on its source and in the metrics."""

from collections import Counter
from collections.abc import Callable

from restamp.cache.cluster import Cluster
from restamp.features.stages.controller import SchedulerLoop
from restamp.kube.events import Event, EventWriter, Subject
from restamp.log import log
from restamp.model.conditions import EventReason
from restamp.model.source import SourceId


class StopReporter:
    def __init__(
        self,
        cluster: Cluster,
        scheduler: SchedulerLoop,
        events: EventWriter,
        is_leader: Callable[[], bool],
    ) -> None:
        self._cluster, self._scheduler = cluster, scheduler
        self._events, self._is_leader = events, is_leader
        self._said: dict[SourceId, tuple[float, Event]] = {}
        scheduler.listeners.append(self.report)
        events.standing.append(lambda: self._said.values() if is_leader() else ())
        cluster.metrics.stopped_rollouts.set_function(lambda: len(scheduler.stops) * is_leader())
        cluster.metrics.namespace_stopped_rollouts.read = self._by_namespace

    def report(self) -> None:
        stops = self._scheduler.stops if self._is_leader() else {}
        self._said = {source: said for source, said in self._said.items() if source in stops}
        for source, stop in stops.items():
            # The same however many more of the stage fail, and in whatever order.
            occurrence, said = str(stop.began), self._said.get(source)
            is_news = said is None or said[1].occurrence != occurrence
            if is_news and (uid := self._cluster.sources.uid(source)):
                about = Subject(source, uid, source.kind)
                event = Event(about, EventReason.RELEASE_STOPPED, stop.message, True, occurrence)
                event = event._replace(is_repeat=True, is_standing=True)
                self._said[source] = (self._cluster.clock.now(), event)
                self._events.emit(event)
                log.warning(event.message, reason=event.reason, source=source.seen_from(""))

    def _by_namespace(self) -> Counter[tuple[str, ...]]:
        stopped = self._scheduler.stops if self._is_leader() else ()
        return Counter((self._cluster.metrics.label_for(source.namespace),) for source in stopped)
