"""The cache of ConfigTemplates."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from restamp.cache.cluster import Cluster
from restamp.features.templates.graph import TemplateGraph
from restamp.features.templates.template import KIND, Template, TemplateId, read_template
from restamp.kube.informer import Seen
from restamp.kube.resources import Name, Resource, name_of
from restamp.model.objects import Json


class TemplateCache:
    """Caches templates without `spec` or `settings`, so memory does not depend on their size."""

    def __init__(self, cluster: Cluster) -> None:
        self.graph = TemplateGraph()
        self._by_namespace: dict[str, dict[TemplateId, None]] = {}
        # Each listener is called with the id and the template as it was before the change.
        self.listeners: list[Callable[[TemplateId, Template | None], None]] = []
        cluster.watch(Resource.of(KIND), self, is_crd=True)

    def get(self, key: TemplateId) -> Template | None:
        return self.graph.templates.get(key)

    def all(self) -> Iterable[Template]:
        return self.graph.templates.values()

    def within(self, namespace: str) -> Iterable[TemplateId]:
        return self._by_namespace.get(namespace, ())

    def put(self, obj: Json, seen: Seen) -> None:
        template = replace(read_template(obj, name_of(obj)[0]), spec={}, settings={})
        before = self.get(template.id)
        self.graph.put(template)
        self._by_namespace.setdefault(template.id.namespace, {})[template.id] = None
        self._changed(template.id, before)

    def remove(self, name: Name, obj: Json | None) -> None:
        key = TemplateId(KIND, *name)
        before, held = self.get(key), self._by_namespace.get(key.namespace, {})
        self.graph.remove(key)
        held.pop(key, None)
        if not held:
            self._by_namespace.pop(key.namespace, None)
        self._changed(key, before)

    def names(self, namespace: str) -> Iterable[Name]:
        return [key[1:] for key in (self.within(namespace) if namespace else self.graph.templates)]

    def _changed(self, key: TemplateId, before: Template | None) -> None:
        for listener in self.listeners:
            listener(key, before)
