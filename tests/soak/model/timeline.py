"""What happened, in a line each. A soak does not replay, so this has to explain a violation."""

import json
import re
from collections import deque
from datetime import UTC, datetime

from tests.soak.cluster import KINDS, SOURCE_KINDS, STATUS_KINDS
from tests.soak.model.facts import WRITE, content_of, make_of
from tests.support import objects as o

# Several rounds of the soak.
_MOST_LINES = 300_000
_NAME = re.compile(r"\b(?:app|config)-\d+\b")


class Timeline:
    def __init__(self):
        self._lines = deque(maxlen=_MOST_LINES)

    def note(self, time, text):
        self._lines.append((time, text))

    def see(self, time, change, before):
        summary = _summary(change.kind, change.obj)
        if summary != (before and _summary(change.kind, before)):
            self.note(time, f"r{change.revision} {change.kind} {change.name}: {summary or 'gone'}")

    def save(self, folder, violations):
        """The whole, and for each name in the violations its lines, its sources' and the faults."""
        lines = [
            (f"{datetime.fromtimestamp(time, UTC):%H:%M:%S.%f}"[:-3] + f" {text}\n", text)
            for time, text in self._lines
        ]
        (folder / "timeline.txt").write_text("".join(line for line, _ in lines))
        named = [(line, set(_NAME.findall(text))) for line, text in lines]
        for name in sorted(set(_NAME.findall(" ".join(violations))))[:20]:
            near = {n for _, names in named if name in names for n in names if "config" in n}
            (folder / f"{name}.txt").write_text(
                "".join(line for line, names in named if name in names or names <= near)
            )


def _summary(kind, obj):
    if obj is None:
        return None
    notes = o.annotations_of(obj)
    if kind in KINDS:
        make = make_of(o.template_of(obj))
        return f"after write {notes[WRITE]}, {make}, record {o.record_of(obj)}"
    if kind in SOURCE_KINDS:
        values = {key: value[-12:] for key, value in content_of(kind, obj).items()}
        settings = {key: value for key, value in notes.items() if key.startswith("restamp.dev/")}
        return f"{values} {settings} write {notes.get(WRITE)}" + " immutable" * ("immutable" in obj)
    if kind in STATUS_KINDS:
        return json.dumps(obj.get("status"))
    if kind == "Event":
        return f"{obj['reason']}: {obj.get('message')}"
    if kind == "Pod":
        return f"on {obj['spec'].get('nodeName')}, {make_of(obj)}"
    return f"annotated {notes}" if kind == "Namespace" else "exists"
