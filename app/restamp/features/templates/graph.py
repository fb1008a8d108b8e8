"""Which ConfigTemplates read which others' outputs, indexed so that no lookup scans a namespace."""

from collections.abc import Iterable, Iterator
from itertools import islice

from restamp.features.templates.syntax import TemplateError
from restamp.features.templates.template import Template, TemplateId
from restamp.model.source import SourceId

# Above the 220 inputs that one template can have.
MOST_FEEDERS = 250

_Index = dict[SourceId, dict[TemplateId, Template]]


class DependencyError(TemplateError):
    """A cycle, or too many upstream templates. A change to another template may fix it."""


class TemplateGraph:
    def __init__(self, templates: Iterable[Template] = ()) -> None:
        self.templates: dict[TemplateId, Template] = {}
        self._by_output: _Index = {}
        self._by_last_output: _Index = {}
        self._by_input: _Index = {}
        for template in templates:
            self.put(template)

    def put(self, template: Template) -> None:
        self.remove(template.id)
        self.templates[template.id] = template
        for index, source in self._places(template):
            index.setdefault(source, {})[template.id] = template

    def remove(self, key: TemplateId) -> Template | None:
        if template := self.templates.pop(key, None):
            for index, source in self._places(template):
                del index[source][key]
                if not index[source]:
                    del index[source]
        return template

    def concerned_with(self, source: SourceId) -> list[TemplateId]:
        return [*self._by_output.get(source, ()), *self._by_input.get(source, ())]

    def maker(self, source: SourceId) -> Template | None:
        """The template whose output is `source`. Among several, prefers one that has written it."""
        if writers := self._by_last_output.get(source):
            return min(writers.values(), key=lambda template: template.is_failing)
        return next(iter(self._by_output.get(source, {}).values()), None)

    def upstream_of(self, sources: Iterable[SourceId]) -> Iterator[tuple[SourceId, Template]]:
        """Yields each template upstream of `sources` once, with the first source that it feeds."""
        seen: set[SourceId] = set()
        for source in sources:
            pending = [source]
            while pending:
                if (step := pending.pop()) not in seen and (maker := self.maker(step)):
                    yield source, maker
                    pending += maker.inputs
                seen.add(step)

    def downstream_of(self, sources: Iterable[SourceId]) -> set[SourceId]:
        """The outputs that are made from these sources, through any number of templates."""
        found: set[SourceId] = set()
        pending = list(sources)
        while pending:
            for template in self._by_input.get(pending.pop(), {}).values():
                pending += template.outputs - found
                found |= template.outputs
        return found

    def upstream(self, template: Template) -> list[Template]:
        """The templates that feed this one, up to one past the limit. A cycle includes itself."""
        return [feeder for _, feeder in islice(self.upstream_of(template.inputs), MOST_FEEDERS + 1)]

    def in_order(self) -> list[Template]:
        """All templates, each after the ones whose outputs it reads, as far as cycles allow."""
        return sorted(self.templates.values(), key=lambda template: len(self.upstream(template)))

    def check_dependencies(self, template: Template) -> None:
        """Raises DependencyError if the template is in a cycle, or too many templates feed it."""
        feeders = self.upstream(template)
        others = [feeder for feeder in feeders if feeder.id != template.id]
        if any(template.output in reader.inputs for reader in (template, *others)):
            through = f", through {', '.join(sorted(map(str, others))[:5])}" if others else ""
            raise DependencyError("Cycle", f"it reads its own output{through}")
        if len(feeders) > MOST_FEEDERS:
            found = f"over {MOST_FEEDERS} templates feed it, directly or through others"
            raise DependencyError("TooLarge", f"{found}; shorten the chain")

    def _places(self, template: Template) -> Iterator[tuple[_Index, SourceId]]:
        yield self._by_output, template.output
        if template.last_output:
            yield self._by_last_output, template.last_output
        yield from ((self._by_input, source) for source in template.inputs)
