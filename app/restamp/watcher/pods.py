"""Judges a workload by what its pods have: it rolls a stale one, and spares one that is not."""

from collections.abc import Mapping
from dataclasses import replace

from restamp.cache.histories import Histories
from restamp.cache.observe import Observer, unwatched_missing
from restamp.cache.views import View
from restamp.evidence.delivery import (
    Judged,
    Watch,
    condition_of_pods,
    due_states,
    is_spared,
    last_reversal,
    not_new,
    watched_keys,
)
from restamp.evidence.history import MARGIN, History
from restamp.evidence.lapses import lapses_end, next_lapses, unwatched_since
from restamp.evidence.readers import readers_in, uses_by_source
from restamp.evidence.rule import Has
from restamp.model.conditions import Condition, StatusReason
from restamp.model.limits import LimitError
from restamp.model.names import SOURCE_KINDS
from restamp.model.options import NamespaceOptions
from restamp.model.pod import CREDENTIAL, Pod
from restamp.model.references import by_source, keys_read
from restamp.model.source import SourceId, WatchedKeys, widest
from restamp.model.versions import is_older
from restamp.model.workload import Workload, WorkloadId
from restamp.selection.sources import SourceUsage
from restamp.stamp.compare import Comparison, State, WatchedSource
from restamp.stamp.observation import CONFIRM, Observation, Step, StepKind
from restamp.stamp.record import Record
from restamp.stamp.request import Delivered
from restamp.stamp.state import Lapse
from restamp.stamp.stored import unsealed
from restamp.watcher.touch import touch
from restamp.watcher.watched_since import WatchedSince, for_source
from restamp.watcher.workload_statuses import WorkloadStatuses

# Pods that no stamp vouches for are provably new only if they are made this long after the change.
_PROVABLY_AFTER = MARGIN + 2

_ASK_AGAIN_AFTER = 2.0

_NOT_PERMITTED = Condition(
    StatusReason.UNPROVEN,
    "restamp may not watch pods, so it cannot prove what they have; set the chart's readPods",
    is_stopped=True,
)
_NOT_KNOWN = Condition(StatusReason.UNPROVEN, "restamp has yet to see its pods")
_NOT_FOUND = Condition(
    StatusReason.UNPROVEN, "its status counts pods, but no pod names it as owner"
)


class PodCheck:
    def __init__(
        self, observer: Observer, histories: Histories, statuses: WorkloadStatuses
    ) -> None:
        self._observer, self._histories, self._statuses = observer, histories, statuses
        self._cluster, self._clock = observer.cluster, observer.cluster.clock
        self._since = WatchedSince(self._cluster, histories)
        # The earliest expiry among the certificates that its pods have, and that have been renewed.
        self._expiries: dict[WorkloadId, float] = {}

    def reading(self, workload: Workload, namespace: NamespaceOptions) -> None:
        self._since.reading(workload, namespace, self._statuses.knows(workload))

    async def complete(self, observation: Observation, view: View) -> Observation:
        workload, record, diff = observation.workload, observation.record, observation.diff
        for source, references in by_source(workload.references).items():
            self._histories.track(source, keys_read(references))
        if diff is None:
            self._statuses.watches(workload, {})
            self.forget(workload.id)
            return observation
        is_known = self._cluster.pods.is_known(workload.id.namespace)
        pods = [pod for pod in self._cluster.pods.of(workload) if is_known and not pod.has_ended]
        for source in diff.recreated if is_known else ():
            await self._histories.current(source)
            self._histories.note_recreated(source)
        injected = await self._injected(observation, pods, view)
        watches, unread = await self._watches(
            observation, diff, injected, pods if is_known else None
        )
        now = self._clock.now()
        judged = not_new(workload, record, pods, list(watches.values()), now)
        if is_known:
            self._note_expiry(workload.id, judged)
        stale, due = due_sources(observation, diff, pods, judged, now)
        # A new image keeps the stamp, so a pod that it has replaced may pass for a present one.
        replaced_at = min((record.replaced or 0) + MARGIN, now) if stale else 0
        # A pod or a history that is not known for now proves nothing.
        due |= {source for source in _was_due(observation) if not is_known or source in unread}
        histories = {source: watch.history for source, watch in watches.items()}
        lapses = next_lapses(observation, diff, self._histories.get, now)
        lapses, missed = _still_open(lapses, watches, record, pods, judged)
        stale |= missed & diff.watched.keys() - {*diff.changed}
        verification = observation.state.verification
        is_unproven = verification is not None and verification.is_unproven
        known = pods if is_known else None
        spares = not stale and is_spared(diff, record, known, histories, is_unproven, now)
        of_pods = self._unproven(observation, known, unread) or condition_of_pods(
            workload, record, judged
        )
        times = [*(each.answer.until for each in judged), lapses_end(lapses, workload.id.namespace)]
        is_all_clear = not diff.changed and (not of_pods or of_pods.reason == StatusReason.ADOPTED)
        # A container may have started, unseen, between a change and its reversal.
        reversed_at = last_reversal(pods, list(watches.values())) if is_all_clear else 0
        if (needed := max(replaced_at, reversed_at)) and await self._lags(workload, pods, needed):
            of_pods, times, stale = _NOT_KNOWN, [now + _ASK_AGAIN_AFTER], stale & missed
        here = workload.id.namespace
        observation = observation.with_state(
            lapses={source.seen_from(here): lapse for source, lapse in lapses.items()} or None,
            due=tuple(source.seen_from(here) for source in sorted(due)),
            recreated=tuple(source.seen_from(here) for source in diff.recreated),
        )._replace(
            steps=[Step(CONFIRM, StepKind.BEFORE_HOLDS)] if spares else (),
            of_pods=of_pods,
            same_since=max((w.history.same_since(w.keys) for w in watches.values()), default=0),
            changes_at=min(filter(None, times), default=None),
            # Its pods may have the change, so do not roll it just before they can be judged.
            expects_write=(self._cluster.pods.is_enabled and not is_known)
            or any(self._was_overtaken(source, diff) for source in diff.changed),
        )
        observation = await self._with_unwatched(observation, pods, view)
        if stale:
            observation = await self._with_stale(observation, diff, sorted(stale), view)
        unstamped = [s for s in observation.changed if diff.selection.restarts or s in injected]
        changes = (histories[source].live.since for source in unstamped if source in histories)
        return observation._replace(not_before=max(changes, default=0) + _PROVABLY_AFTER)

    def forget(self, key: WorkloadId) -> None:
        self._expiries.pop(key, None)
        self._since.forget(key)

    def expiries(self) -> dict[tuple[str, ...], float]:
        """The earliest of each namespace, by the metric's label."""
        latest_first = sorted(self._expiries.items(), key=lambda entry: -entry[1])
        return {
            (self._cluster.metrics.label_for(key.namespace),): time for key, time in latest_first
        }

    def _note_expiry(self, key: WorkloadId, judged: list[Judged]) -> None:
        held = ((each.answer.expires, each.watch.history.live.expires) for each in judged)
        if renewed := [expires for expires, live in held if expires and expires < live]:
            self._expiries[key] = min(renewed)
        else:
            self._expiries.pop(key, None)

    async def run(self, observation: Observation) -> float:
        """Has the record take the changes that every pod has already."""
        assert observation.diff
        request = Delivered(observation.diff.sources_hash())
        await touch(self._observer, observation.workload, CONFIRM, request)
        return 0

    def _was_overtaken(self, source: SourceId, diff: Comparison) -> bool:
        """Whether the source has been written since this reconcile read it."""
        found, history = diff.watched[source].source, self._histories.get(source)
        return bool(found and history and is_older(found.meta.version, history.version))

    async def _lags(self, workload: Workload, pods: list[Pod], time: float) -> bool:
        """Whether these pods may lack something that had happened by that time."""
        cache = self._cluster.pods
        if not await cache.has_all_until(workload.id.namespace, time):
            return True
        # The watch may have brought it since these pods were taken from the cache.
        return pods != [pod for pod in cache.of(workload) if not pod.has_ended]

    async def _injected(
        self, observation: Observation, pods: list[Pod], view: View
    ) -> dict[SourceId, WatchedSource]:
        """What injected containers read once, and the workload would watch if it named it itself.

        A volume that the kubelet refreshes is left out, since a mesh mounts its CA in every pod.
        """
        workload = observation.workload
        references = {
            reference: None
            for pod in pods
            if pod.stamp == workload.stamp
            for container in pod.containers
            if container.name not in workload.containers
            for reference in container.references
            if reference.static and reference.form != CREDENTIAL
        }
        if not references:
            return {}
        as_own = replace(workload, references=tuple(references), store_volumes=None)
        try:
            found = await self._observer.read(as_own, Record(), observation.namespace, view)
        except LimitError:
            return {}
        read = {reference.source for reference in references}
        return {source: watched for source, watched in found.watched.items() if source in read}

    async def _watches(
        self,
        observation: Observation,
        diff: Comparison,
        injected: dict[SourceId, WatchedSource],
        pods: list[Pod] | None,
    ) -> tuple[dict[SourceId, Watch], list[SourceId]]:
        """The watched sources with their histories, and those whose history is not up to date."""
        workload, watched = observation.workload, {**injected, **diff.watched}
        selected: dict[SourceId, WatchedKeys] = {}
        keys: dict[SourceId, WatchedKeys] = {}
        histories: dict[SourceId, History] = {}
        for source, (usage, found) in watched.items():
            state = diff.sources[source].state if source in diff.sources else State.SAME
            if source.kind not in SOURCE_KINDS or state is State.GONE:
                continue
            also = injected[source].usage if source in injected else SourceUsage(())
            selected[source] = widest(usage.selected, also.selected)
            scope = widest(usage.scope, also.scope)
            history = await self._histories.current(source, usage.scope, scope)
            if history and history.has_reached(found):
                own = watched_keys(diff, history) if source in diff.watched else ()
                histories[source], keys[source] = history, widest(scope, own)
        began = self._since.of(workload.id, pods)
        first = {
            s: unwatched_since(observation, s) or for_source(watched[s], began) for s in selected
        }
        since = self._statuses.watches(
            workload, {s: (selected[s], histories.get(s), first[s]) for s in selected}
        )
        if all(since.values()):
            self._since.forget(workload.id)
        watches = {s: Watch(history, keys[s], since[s]) for s, history in histories.items()}
        return watches, [source for source in selected if source not in histories]

    async def _with_stale(
        self, observation: Observation, diff: Comparison, stale: list[SourceId], view: View
    ) -> Observation:
        """From here on, these count as changed: holds, stages and freezes apply as to any."""
        sources, defaults = self._cluster.sources, diff.selection.source_defaults
        options = {s: meta.options if (meta := sources.meta(s)) else defaults for s in stale}
        missing = await unwatched_missing(diff, self._cluster.install.source_kinds, view)
        return observation._replace(
            unrecorded=(*observation.unrecorded, *stale),
            changed=dict(sorted({**observation.changed, **options}.items())),
            missing={**observation.missing, **missing},
        )

    def _unproven(
        self, observation: Observation, pods: list[Pod] | None, unread: list[SourceId]
    ) -> Condition | None:
        if observation.watched and pods is None:
            return _NOT_KNOWN if self._cluster.pods.is_enabled else _NOT_PERMITTED
        if observation.watched and observation.workload.progress.has_pods and not pods:
            return _NOT_FOUND
        if unread:
            message = f"restamp has no history of the live {observation.named(unread)}"
            return Condition(StatusReason.UNPROVEN, message, sources=tuple(unread))
        return None

    async def _with_unwatched(
        self, observation: Observation, pods: list[Pod], view: View
    ) -> Observation:
        """Adds the sources of which a pod has old content in keys that are not watched."""
        workload, now = observation.workload, self._clock.now()
        whole = {s for s, watched in observation.watched.items() if watched.usage.scope is None}
        read = sorted({source for pod in pods for source in uses_by_source(pod)} - whole)
        histories = {s: history for s in read if (history := self._histories.get(s))}
        # Asking for them has their changes queue the workload. Their reads must not hold it up.
        await view.metas(histories)
        if any(map(self._histories.has_unread, histories)):
            observation = observation.with_timer(now + _ASK_AGAIN_AFTER)
        # Most sources have never changed, so no pod can be old.
        if not (changed := {s: h for s, h in histories.items() if h.last_change(None)}):
            return observation
        opened = replace(workload, record=unsealed(workload.record, self._observer.key()))
        namespace = observation.namespace
        readers = (r for pod in pods for r in readers_in(pod, opened, namespace, changed, {}, now))
        return observation._replace(
            old_unwatched=sorted({r.source for r in readers if r.answer.has is Has.OLD}),
            same_since=max(observation.same_since, *(h.same_since(None) for h in changed.values())),
        )


def _still_open(
    lapses: Mapping[SourceId, Lapse],
    watches: Mapping[SourceId, Watch],
    record: Record,
    pods: list[Pod],
    judged: list[Judged],
) -> tuple[dict[SourceId, Lapse], set[SourceId]]:
    """The lapses to keep, and the sources with a change that a pod may lack for one of them."""
    if not lapses:
        return {}, set()
    has_started = pods and all(c.started is not None for pod in pods for c in pod.containers)
    lacking = {each.source for each in judged} if has_started else watches.keys()
    # Every pod is known to have their live content, or to get it by the last rollout.
    had = {
        source
        for source, (history, keys, _) in watches.items()
        if source not in lacking or history.same_since(keys) < (record.replaced or 0)
    }
    missed = {source for source, lapse in lapses.items() if not lapse.since} - had
    # Until the record has a source again, it may be watched only by a cache that lags.
    kept = {s: v for s, v in lapses.items() if v.since or s in missed or s not in record.entries}
    return kept, missed


def _was_due(observation: Observation) -> set[SourceId]:
    names = () if observation.replacement else observation.state.due
    return {SourceId.parse(name, observation.workload.id.namespace) for name in names}


def due_sources(
    observation: Observation, diff: Comparison, pods: list[Pod], judged: list[Judged], now: float
) -> tuple[set[SourceId], set[SourceId]]:
    """The sources that are due although the record agrees, and those that will be once it does."""
    record, earlier = observation.record, _was_due(observation)
    stale, lasting = set(), set()
    for source, state in due_states(observation.workload, record, pods, judged, earlier, now):
        compared, entry = diff.sources.get(source), record.entries.get(source)
        if compared is None or compared.state in (State.SAME, State.NEW):
            stale.add(source)
        elif source in earlier or (entry and state.digest(entry.scope) not in (None, entry.digest)):
            lasting.add(source)
    return stale, stale | lasting
