"""Which Secrets and ConfigMaps a template may overwrite, and what it writes."""

from restamp.core.templating.syntax import TemplateError
from restamp.core.templating.template import KIND, PASSED_ON, Template
from restamp.core.util.objects import Json, annotations, entries, mapping

# On an output: its template's name, which outlives `--cascade=orphan` and a restore from backup.
RENDERED_BY = "templates.restamp.dev/name"
_FIELD_MANAGER = "restamp"


class ForeignOutputError(TemplateError):
    """Someone else's object has the output's name, so the template feeds none of its users."""


def owns(template: Template, live: Json) -> bool:
    """The status remembers it too, because `kubectl replace` drops owner references."""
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
    raise ForeignOutputError("OutputExists", f"{name} is not this template's; set spec.output.name")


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
    """Release 0.1 left no mark on an output but its field manager."""
    metadata = mapping(live, "metadata")
    managers = [entry.get("manager") for entry in entries(metadata, "managedFields")]
    was_rendered = RENDERED_BY in annotations(live) or _FIELD_MANAGER in managers
    return was_rendered and not metadata.get("ownerReferences")
