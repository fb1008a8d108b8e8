"""Renders a ConfigTemplate whenever it, an input or its output changes."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from restamp.cache.cluster import Cluster
from restamp.cache.histories import Histories
from restamp.cache.views import View
from restamp.errors import ApiError
from restamp.features.templates.graph import DependencyError, TemplateGraph
from restamp.features.templates.output import LiveReader, remove_former_output, write_output
from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import (
    FOREIGN,
    KIND,
    PENDING,
    Template,
    TemplateId,
    read_template,
    waits_for,
)
from restamp.kube.client import MERGE_PATCH
from restamp.kube.events import Event, EventWriter, Subject
from restamp.kube.informer import Seen
from restamp.kube.queue import Controller
from restamp.kube.resources import Name, Resource, name_of, path_of, version_of
from restamp.model.conditions import Condition, StatusReason
from restamp.model.objects import Json, text
from restamp.model.source import SourceId
from restamp.model.text import one_line
from restamp.model.times import timestamp
from restamp.model.versions import is_older
from restamp.stamp.observation import Observation
from restamp.stamp.record import ABSENT
from restamp.watcher.watcher import Watcher

_WORKERS = 4
# How long a rollout waits for the watch to show an output, which may have been deleted again.
_WATCH_LAG = 5.0
_REQUEST_FAILED = "RequestFailed"


@dataclass(slots=True)
class _Attempt:
    # The cached versions of the template and its inputs when the attempt began.
    basis: object
    output_version: str = ""
    ended: float = 0.0


class Renderer:
    """It is also the store of the templates' informer."""

    def __init__(
        self,
        cluster: Cluster,
        histories: Histories,
        watcher: Watcher,
        events: EventWriter,
        is_enabled: bool,
    ) -> None:
        self._cluster, self._histories, self._watcher = cluster, histories, watcher
        self._events = events
        self._graph, self._reader = TemplateGraph(), LiveReader(cluster, is_enabled)
        self._templates = self._graph.templates
        cluster.watch(Resource.of(KIND), self, is_crd=True)
        # No more than the workers at once: each render may hold 8 MiB of values.
        self.controller = Controller("template", self._attempt, _WORKERS, _WORKERS, cluster.clock)
        self._queue, self._is_running = self.controller.queue, False
        self._attempts: dict[TemplateId, _Attempt] = {}
        # By namespace, those that failed with DependencyError. Retried when another changes.
        self._tangled: dict[str, set[TemplateId]] = {}
        self._warned: dict[TemplateId, float] = {}
        events.standing.append(self._standing)
        cluster.metrics.templates_not_ready.set_function(self._count_not_ready)

    async def run(self) -> None:
        await self._cluster.synced()
        self._cluster.sources.listeners.append(lambda s: self._add(self._graph.concerned_with(s)))
        self._cluster.namespaces.listeners.append(lambda name: self._add(self._within(name)))
        self._is_running = True
        self.enqueue_all()
        await self.controller.run()

    def put(self, obj: Json, seen: Seen) -> None:
        # Without `spec` and `settings`, so that memory does not depend on their size.
        template = replace(read_template(obj, name_of(obj)[0]), spec={}, settings={})
        before = self._templates.get(template.id)
        self._graph.put(template)
        self._template_changed(template.id, before)

    def remove(self, name: Name, obj: Json | None) -> None:
        key = TemplateId(KIND, *name)
        self._template_changed(key, self._graph.remove(key))

    def names(self, namespace: str) -> Iterable[Name]:
        return [key[1:] for key in self._within(namespace)]

    def enqueue_all(self) -> None:
        self._attempts.clear()
        self._add(self._templates)

    def inputs(self) -> list[SourceId]:
        return [source for t in self._templates.values() if self._is_ours(t) for source in t.inputs]

    async def complete(self, observation: Observation, view: View) -> Observation:
        """Adds what is known of the templates behind a workload's sources.

        The watcher then waits for an output that is about to change, so that the workload rolls
        once.
        """
        feeders = list(self._graph.upstream_of(observation.watched)) if self._templates else ()
        if not feeders:
            return observation
        here, made_from = observation.workload.id.namespace, []
        for _, template in self._graph.upstream_of(observation.changed):
            metas = map(self._cluster.sources.meta, template.inputs)
            made_from += [template.wave, *(meta.options.given for meta in metas if meta)]
        # Another namespace's inputs are not this workload's to know.
        inputs = await view.metas({s for _, t in feeders for s in t.inputs if s.namespace == here})
        behind = ((output, t, why) for output, t in feeders if (why := self._why_behind(t)))
        return observation._replace(
            made_from=made_from,
            inputs={source: meta.version if meta else ABSENT for source, meta in inputs.items()},
            unknown=[*observation.unknown, *[waits_for(*each, here) for each in behind][:1]],
            expects_write=observation.expects_write or any(self._is_pending(t) for _, t in feeders),
        )

    def feeds(self, sources: Iterable[SourceId]) -> bool:
        return any(map(self._graph.maker, sources))

    def _is_pending(self, template: Template) -> bool:
        """Whether a render is due, or the cache has yet to show the last render's output."""
        if not self._is_ours(template):
            return False
        attempt = self._attempts.get(template.id)
        if (
            attempt is None
            or template.id in self.controller.failures
            or attempt.basis != self._basis(template)
        ):
            return True
        meta = self._cluster.sources.meta(template.output)
        is_unseen = is_older(meta.version if meta else "0", attempt.output_version)
        return is_unseen and self._cluster.clock.monotonic() - attempt.ended < _WATCH_LAG

    def _why_behind(self, template: Template) -> Condition | None:
        if template.is_failing and not template.deleting:
            why = text(template.condition, "message")
            is_foreign = FOREIGN in why and not template.last_output
            return None if is_foreign else Condition(StatusReason.TEMPLATE_FAILING, why)
        # An attempt that failed shows in the template's status a moment later.
        attempt = self._attempts.get(template.id)
        is_unwritten = attempt and not attempt.output_version
        return PENDING if is_unwritten or self._is_pending(template) else None

    def _tell_consumers(self, template: Template) -> None:
        for output in sorted(template.outputs | self._graph.downstream_of(template.outputs)):
            self._watcher.source_changed(output)

    def _is_ours(self, template: Template) -> bool:
        is_excluded = self._cluster.namespaces.get(template.id.namespace).is_excluded
        return self._watcher.may_act() and not template.deleting and not is_excluded

    def _basis(self, template: Template) -> object:
        """The cached versions of the template and its inputs. A render is due when they change."""
        metas = map(self._cluster.sources.meta, template.inputs)
        return template.spec_version, [meta and meta.version for meta in metas]

    async def _attempt(self, key: TemplateId) -> None:
        if not (template := self._templates.get(key)) or not self._is_ours(template):
            self._attempts.pop(key, None)
            self._warned.pop(key, None)
            return
        for source in template.inputs:
            self._histories.track(source)
        attempt = _Attempt(self._basis(template))
        try:
            attempt.output_version = await self._reconcile(template)
        finally:
            attempt.ended = self._cluster.clock.monotonic()
            self._attempts[key] = attempt
            self._tell_consumers(template)

    async def _reconcile(self, template: Template) -> str:
        """Renders and writes the output. Returns its version, or "" if nothing was rendered.

        If rendering fails, the last good output stays.
        """
        client = self._cluster.client
        try:
            self._graph.check_dependencies(template)
            self._reader.refuse_unwritable(template)
            live = await self._reader.template(template.id)
            if live is None or live.deleting or live.spec_version != template.spec_version:
                return ""  # the watch is about to bring that change
            template, data = await self._reader.rendered(live)
            stored = await write_output(client, template, data)
            await remove_former_output(client, template)
        except TemplateError as error:
            if isinstance(error, DependencyError):
                self._tangled.setdefault(template.id.namespace, set()).add(template.id)
            await self._report(template, error.reason, str(error), None)
            return ""
        except ApiError as error:
            if error.status != 409:
                await self._report(template, _REQUEST_FAILED, str(error), None)
            raise
        kind, _, name = template.output
        output = {"kind": kind, "name": name, "uid": stored["metadata"]["uid"]}
        await self._report(template, "Rendered", f"{kind}/{name} is current", output)
        return version_of(stored)

    async def _report(
        self, template: Template, reason: str, message: str, output: Json | None
    ) -> None:
        before, message = template.condition, one_line(message)
        ready = str(output is not None)
        since = (
            before["lastTransitionTime"]
            if text(before, "status") == ready
            else timestamp(self._cluster.clock.now())
        )
        condition = {
            "type": "Ready",
            "status": ready,
            "reason": reason,
            "message": message,
            "observedGeneration": template.generation,
            "lastTransitionTime": since,
        }
        status: Json = {"conditions": [condition], "observedGeneration": template.generation}
        status |= {"output": output} if output else {}
        if template.status | status == template.status:
            return
        patch = {"metadata": {"uid": template.uid}, "status": status}
        path = f"{path_of(template.id)}/status"
        await self._cluster.client.request("PATCH", path, patch, content_type=MERGE_PATCH)
        # One Event for a run of failed requests: retries never end, and each error may differ.
        if output is None and not (reason == text(before, "reason") == _REQUEST_FAILED):
            occurrence = f"{template.generation} {message} {template.status.get('conditions')}"
            self._events.emit(Event(_subject(template), reason, message, True, occurrence))
            self._warned[template.id] = self._cluster.clock.now()

    def _standing(self) -> Iterator[tuple[float, Event]]:
        for template in self._templates.values():
            if template.is_failing and self._is_ours(template):
                condition, since = template.condition, self._warned.get(template.id, 0)
                reason, message = text(condition, "reason"), text(condition, "message")
                yield since, Event(_subject(template), reason, message, True, message)

    def _template_changed(self, key: TemplateId, before: Template | None) -> None:
        if not self._is_running:  # `run` begins with all of them
            return
        changed, attempt = self._templates.get(key), self._attempts.get(key)
        for template in filter(None, (before, changed)):
            self._tell_consumers(template)
        # Writing a failure to the status changes the template, which must not end the back-off.
        is_failing = key in self.controller.failures
        if not (changed and attempt and is_failing and attempt.basis == self._basis(changed)):
            self._queue.add(key)
        # An edited or deleted template may end another's cycle. A new template cannot.
        if before and not (changed and changed.spec_version == before.spec_version):
            self._add(sorted(self._tangled.pop(key.namespace, ())))

    def _within(self, namespace: str) -> list[TemplateId]:
        return [key for key in self._templates if namespace in ("", key.namespace)]

    def _add(self, keys: Iterable[TemplateId]) -> None:
        for key in keys:
            self._queue.add(key)

    def _count_not_ready(self) -> float:
        return sum(template.is_failing for template in self._templates.values())


def _subject(template: Template) -> Subject:
    return Subject(template.id, template.uid, template.id.kind.name)
