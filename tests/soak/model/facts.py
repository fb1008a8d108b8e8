"""The terms in which the model is told things, and how it reads an object."""

import base64
import json
from typing import NamedTuple

from tests.support import objects as o

WRITE, REREADS = "soak.example.com/write", "soak.example.com/rereads"
COPIES, NUDGED = "restamp.dev/snapshots", "state.restamp.dev/nudged"
# A program crashes if the key `a` of anything that it reads ends in this.
BAD = "-bad"
# Only a program with the label crashes on a value that ends in this.
BAD_FOR_SOME, PICKY = "-for-some" + BAD, "soak.example.com/picky"
# How many workloads have a value by the end of each stage. The last stage has all the rest.
STAGES = (1, 2)
CONSENT = "restamp.dev/allow-namespaces"
# The field manager of the sources in another namespace, which no tenant may learn.
OWNER = "owner-of-the-shared"
# In seconds.
BAKE, DEADLINE = 3, 10


class Use(NamedTuple):
    """How a workload uses a source, which is `Kind/name`."""

    source: str
    key: str | None
    required: bool
    skips: str = ""
    # The program reads it through the API.
    is_extra: bool = False

    def of(self, data):
        """What counts of this content."""
        if data is None:
            return None
        if self.key:
            return (data.get(self.key),)
        return tuple(sorted(item for item in data.items() if item[0] != self.skips))


class Written(NamedTuple):
    """One write of ours to a workload, and what the reply's warnings said of the webhook."""

    uses: frozenset[Use]
    watched: frozenset[Use]
    flags: frozenset[str]
    # A revision from before it was sent.
    since: int
    may_erase: bool
    is_undo: bool
    # The workload's Life when the object that this write brings was saved.
    saved: object
    was_answered: bool
    was_read: bool


class Version(NamedTuple):
    """A workload as it was stored. `write` numbers the last write of ours."""

    kind: str
    namespace: str
    name: str
    uid: str
    revision: int
    write: int
    # Without the stamp and the list of copies.
    template: str
    stamp: str | None
    copies: str | None
    make: tuple
    # Only compared with an earlier one, to see that restamp has written.
    record: str | None


class PodReference(NamedTuple):
    kind: str
    # A copy's, where the pod names one.
    name: str
    key: str | None
    required: bool
    is_file: bool

    @property
    def source(self):
        return f"{self.kind}/{self.name.partition('-restamp-')[0]}"

    @property
    def is_copy(self):
        return "-restamp-" in self.name


def version_of(change):
    metadata, template = change.obj["metadata"], o.template_of(change.obj)
    others = dict(o.annotations_of(template))
    stamp, copies = others.pop(o.STAMP, None), others.pop(COPIES, None)
    return Version(
        change.kind,
        change.namespace,
        change.name,
        metadata["uid"],
        change.revision,
        int(metadata["annotations"][WRITE]),
        json.dumps([template["spec"], template["metadata"]["labels"], others], sort_keys=True),
        stamp,
        copies,
        make_of(template),
        o.record_of(change.obj),
    )


def make_of(obj):
    """Equal for a pod and the template that it was made from."""
    annotations, spec = o.annotations_of(obj), obj["spec"]
    sources = sorted(reference.source for reference in references_in(spec))
    image = spec["containers"][0]["image"]
    return annotations.get(o.STAMP), annotations.get(COPIES), image, *sources


def references_in(spec):
    (container,) = spec["containers"]
    volumes = spec.get("volumes", [])
    files = volumes + [s for v in volumes for s in v.get("projected", {}).get("sources", ())]
    variables = [variable["valueFrom"] for variable in container.get("env", ())]
    return [
        PodReference(
            "Secret" if field.startswith("secret") else "ConfigMap",
            named.get("name") or named["secretName"],
            named.get("key"),
            not named.get("optional"),
            is_file=not field.endswith("Ref"),
        )
        for holder in (*variables, *container.get("envFrom", ()), *files)
        for field, named in holder.items()
        if field.startswith(("secret", "configMap"))
    ]


def content_of(kind, obj):
    if obj is None or kind == "ConfigMap":
        return obj and obj["data"]
    return {key: base64.b64decode(value).decode() for key, value in obj["data"].items()}
