"""A ConfigTemplate: reading it, rendering its output, and who owns that output."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from restamp.features.templates.filters import to_bytes, to_text
from restamp.features.templates.syntax import (
    MAX_BYTES,
    TemplateError,
    count_references,
    expand_plainly,
    render_file,
    too_large,
)
from restamp.model import names
from restamp.model.conditions import Condition, StatusReason
from restamp.model.installation import SYNC_ANNOTATIONS
from restamp.model.kind import Kind
from restamp.model.names import CONFIG_MAP, SECRET
from restamp.model.objects import Json, annotations, entries, mapping, number, strings, text
from restamp.model.options import SOURCE_PACING, SourceOptions
from restamp.model.patterns import is_source_name
from restamp.model.references import Site, sites
from restamp.model.source import SourceId
from restamp.model.text import bare_or_quoted, is_key, quoted

KIND = Kind("ConfigTemplate", "restamp.dev", "v1alpha1", "configtemplates")

# Annotations that are copied to the output, which is the source that workloads see.
PASSED_ON = [*(names.PREFIX + name for name in ("trigger", "ignore", "snapshot")), *SOURCE_PACING]
MOST_IN_VALUES = 8 * MAX_BYTES
# A render blocks the event loop, and these limits keep that to a fraction of a second.
MOST_KEYS = 20_000
_MOST_REFERENCES = 10_000
# The CRD's limits, checked again because templates from files bypass the API server.
_MOST_ENTRIES = {"vars": 200, "varsFrom": 20, "files": 100}

# Each input as the API has it, or None if it does not exist.
Inputs = Mapping[SourceId, Json | None]

# On an output: its template's name, which outlives `--cascade=orphan` and a restore from backup.
RENDERED_BY = "templates.restamp.dev/name"
_FIELD_MANAGER = "restamp"
_HOLD = names.PREFIX + "hold"

PENDING = Condition(
    StatusReason.TEMPLATE_PENDING,
    "it has yet to render the latest change; if that lasts, run restamp doctor",
)


class TemplateId(NamedTuple):
    kind: Kind
    namespace: str
    name: str

    def __str__(self) -> str:
        return f"{self.kind.name}/{self.namespace}/{self.name}"


@dataclass(frozen=True)
class Template:
    id: TemplateId
    uid: str
    generation: int
    deleting: bool
    settings: Mapping[str, str]
    # The annotations that say when Argo CD applies the template.
    wave: Mapping[str, str]
    spec: Json
    status: Json
    inputs: tuple[SourceId, ...]
    output: SourceId

    def __str__(self) -> str:
        return f"{KIND.name}/{self.id.name}"

    @property
    def condition(self) -> Json:
        """The template's only condition, Ready."""
        return next(iter(entries(self.status, "conditions")), {})

    @property
    def is_failing(self) -> bool:
        return self.condition.get("status") == "False"

    @property
    def spec_version(self) -> tuple[str, int]:
        """A value that changes whenever the spec does, or the template is recreated."""
        return self.uid, self.generation

    @property
    def is_observed(self) -> bool:
        """Whether a leader has reconciled the current spec."""
        return number(self.status, "observedGeneration") >= self.generation

    @property
    def last_output(self) -> SourceId | None:
        """The output last written. It differs from `output` after a change of name or kind."""
        noted = mapping(self.status, "output")
        source = SourceId(text(noted, "kind"), self.id.namespace, text(noted, "name"))
        return source if source.kind in names.SOURCE_KINDS and source.name else None

    @property
    def outputs(self) -> set[SourceId]:
        return {self.output, self.last_output or self.output}


def read_template(obj: Json, namespace: str) -> Template:
    metadata, spec = mapping(obj, "metadata"), mapping(obj, "spec")
    found = (SourceId(site.kind, namespace, site.name) for site in input_sites(spec))
    inputs = tuple(source for source in dict.fromkeys(found) if is_source_name(source.name))
    wanted, name = mapping(spec, "output"), text(metadata, "name")
    # Declared inputs count even if absent, so the output's kind does not flip when one is created.
    is_secret = text(wanted, "kind") == SECRET or any(source.kind == SECRET for source in inputs)
    return Template(
        id=TemplateId(KIND, namespace, name),
        uid=text(metadata, "uid"),
        generation=number(metadata, "generation"),
        deleting=bool(metadata.get("deletionTimestamp")),
        settings={key: value for key, value in annotations(obj).items() if key in PASSED_ON},
        wave={k: v for k, v in annotations(obj).items() if k in SYNC_ANNOTATIONS},
        spec=spec,
        status=mapping(obj, "status"),
        inputs=inputs,
        output=SourceId(
            SECRET if is_secret else CONFIG_MAP, namespace, text(wanted, "name") or name
        ),
    )


def render(template: Template, inputs: Inputs) -> Json:
    """Renders the output's `data`, encoded as the API takes it."""
    if text(mapping(template.spec, "output"), "kind") not in ("", template.output.kind):
        raise TemplateError("BadOutput", "a Secret is among the inputs, so the output must be one")
    _refuse_oversized(template.spec)
    variables, room, data = _variables(template, inputs), MAX_BYTES, {}
    for name, content in sorted(mapping(template.spec, "files").items()):
        if not is_key(name):
            rule = "use up to 253 letters, digits, -, _ and ."
            raise TemplateError("BadOutput", f"{quoted(name)} cannot be a file's name; {rule}")
        if not isinstance(content, str):
            raise TemplateError("BadSyntax", f"{name}: it is not text; put it in quotes or after |")
        rendered = to_bytes(render_file(name, content, variables, room))
        if (room := room - len(rendered)) < 0:
            raise TemplateError("TooLarge", f"{name}: {too_large()}")
        is_secret = template.output.kind == SECRET
        data[name] = base64.b64encode(rendered).decode() if is_secret else to_text(rendered)
    return data


def _refuse_oversized(spec: Json) -> None:
    for field, most in _MOST_ENTRIES.items():
        if isinstance(found := spec.get(field), list | dict) and len(found) > most:
            raise TemplateError("TooLarge", f"{field} has over {most} entries; split the template")
    texts = [*strings(spec, "files").values(), *(text(v, "value") for v in entries(spec, "vars"))]
    if sum(map(count_references, texts)) > _MOST_REFERENCES:
        found = f"it has $( and $$ over {_MOST_REFERENCES:,} times"
        raise TemplateError("TooLarge", f"{found}; split the template")


def too_many_keys() -> TemplateError:
    return TemplateError("TooLarge", f"its inputs have over {MOST_KEYS:,} keys together")


def input_sites(spec: Json) -> Iterator[Site]:
    container = {"env": spec.get("vars"), "envFrom": spec.get("varsFrom")}
    return sites({"spec": {"containers": [container]}})


def _variables(template: Template, inputs: Inputs) -> dict[str, str]:
    """Builds the variables like a container's env: `varsFrom`, then `vars`; a later name wins."""
    variables: dict[str, str] = {}
    if sum(len(mapping(obj, "data")) for obj in inputs.values()) > MOST_KEYS:
        raise too_many_keys()
    values = {source: _values(source, obj) for source, obj in inputs.items() if obj is not None}
    for block in entries(template.spec, "varsFrom"):
        for site in input_sites({"varsFrom": [block]}):
            found = _input(template, site, values) or {}
            prefix = text(block, "prefix")
            variables |= {prefix + key: value for key, value in found.items()}
            # Checked again, because one input can be listed twenty times with different prefixes.
            if len(variables) > MOST_KEYS:
                raise too_many_keys()
    size = 0
    for variable in entries(template.spec, "vars"):
        name, value = text(variable, "name"), _value(template, variable, variables, values)
        if value is not None:
            variables[name] = value
            if (size := size + len(value)) > MOST_IN_VALUES:
                raise TemplateError(
                    "TooLarge", f"the variables up to {bare_or_quoted(name)} are over 8 MiB"
                )
    return variables


def _value(
    template: Template,
    variable: Json,
    earlier: Mapping[str, str],
    values: Mapping[SourceId, Mapping[str, str]],
) -> str | None:
    name = bare_or_quoted(text(variable, "name"))
    for site in input_sites({"vars": [variable]}):
        key, found = text(site.selector, "key"), _input(template, site, values)
        if found is not None and key not in found and site.selector.get("optional") is not True:
            raise TemplateError("InputMissing", f"{_named(site)} has no key {bare_or_quoted(key)}")
        return (found or {}).get(key)
    if origin := mapping(variable, "valueFrom"):
        fields = {"metadata.name": template.id.name, "metadata.namespace": template.id.namespace}
        if (path := text(mapping(origin, "fieldRef"), "fieldPath")) not in fields:
            raise TemplateError(
                "BadSyntax",
                f"{name}: valueFrom takes secretKeyRef, configMapKeyRef, or a "
                f"fieldRef to {' or '.join(fields)}",
            )
        return fields[path]
    if not isinstance(variable.get("value", ""), str | None):
        raise TemplateError("BadSyntax", f"{name}: put its value in quotes")
    return expand_plainly(text(variable, "value"), earlier)


def _input(
    template: Template, site: Site, values: Mapping[SourceId, Mapping[str, str]]
) -> Mapping[str, str] | None:
    found = values.get(SourceId(site.kind, template.id.namespace, site.name))
    if found is None and site.selector.get("optional") is not True:
        raise TemplateError("InputMissing", f"{_named(site)} does not exist")
    return found


def _named(site: Site) -> str:
    return f"{site.kind}/{bare_or_quoted(site.name)}"


def _values(source: SourceId, obj: Json) -> dict[str, str]:
    data = {key: value or "" for key, value in mapping(obj, "data").items()}
    if source.kind == SECRET:
        return {key: to_text(base64.b64decode(value)) for key, value in data.items()}
    return data


# Someone else's object has the output's name, so no consumer waits for the template.
FOREIGN = "is not this template's"


def owns(template: Template, live: Json) -> bool:
    """Whether `live` is this template's output.

    The status and an annotation count too, because `kubectl replace` drops owner references.
    """
    metadata, name = mapping(live, "metadata"), template.id.name
    owners = entries(metadata, "ownerReferences")
    if any(owner.get("uid") == template.uid for owner in owners):
        return True
    if metadata["uid"] == mapping(template.status, "output").get("uid"):
        return True
    is_claimed = any((o.get("kind"), o.get("name")) != (KIND.name, name) for o in owners)
    return annotations(live).get(RENDERED_BY) == name and not is_claimed


def refuse_foreign(template: Template, live: Json | None) -> None:
    if not live or owns(template, live):
        return
    name = template.output.seen_from(template.id.namespace)
    if _is_orphan(live):
        fix = f"to let this one take it over, annotate it {RENDERED_BY}={template.id.name}"
        raise TemplateError("OutputExists", f"{name} was left by an earlier template; {fix}")
    raise TemplateError("OutputExists", f"{name} {FOREIGN}; set spec.output.name")


def inheriting(template: Template, inputs: Inputs) -> Template:
    """With its inputs' stages, bake, cap and hold. Its own win, and then the first input's."""
    own = [annotations(inputs.get(source) or {}) for source in reversed(template.inputs)]
    # One held input is enough, since a rollout for the output delivers them all.
    own.sort(key=lambda given: _HOLD in given and SourceOptions.parse(given).hold is not False)
    inherited = {key: given[key] for given in own for key in SOURCE_PACING if key in given}
    return replace(template, settings=inherited | dict(template.settings))


def wanted_output(template: Template, data: Json, live: Json) -> Json:
    # Kubernetes deletes the output with its owner, also while restamp is down.
    owner = {
        "apiVersion": KIND.api_version,
        "kind": KIND.name,
        "name": template.id.name,
        "uid": template.uid,
        "controller": True,
    }
    metadata = {k: v for k, v in mapping(live, "metadata").items() if k != "annotations"}
    metadata |= {"name": template.output.name, "ownerReferences": [owner]}
    others = {key: value for key, value in annotations(live).items() if key not in PASSED_ON}
    if wanted := others | dict(template.settings):
        metadata["annotations"] = wanted
    kept = {key: value for key, value in live.items() if key != "binaryData"}
    return kept | {"metadata": metadata, "data": data}


def _is_orphan(live: Json) -> bool:
    """Whether an earlier template rendered `live` and nothing owns it.

    Outputs of release 0.1 have no annotation, and show only by their field manager.
    """
    metadata = mapping(live, "metadata")
    managers = [entry.get("manager") for entry in entries(metadata, "managedFields")]
    was_rendered = RENDERED_BY in annotations(live) or _FIELD_MANAGER in managers
    return was_rendered and not metadata.get("ownerReferences")


def waits_for(output: SourceId, template: Template, why: Condition, namespace: str) -> Condition:
    """The condition of a workload that waits for an output. Hides another namespace's template."""
    what = f"{template}: {why.message}" if output.namespace == namespace else "its ConfigTemplate"
    message = f"{output.seen_from(namespace)} waits for {what}"
    return Condition(why.reason, message, sources=(output,))
