"""A record names the watched sources and no others."""

import json
import re


def faults_of_step(step):
    before, after = _entries(step.before), _entries(step.version)
    for use in sorted(step.written.watched, key=lambda use: use.source):
        had, has = before.get(use.source), after.get(use.source)
        was_hidden = step.past.was_hidden(use.source, step.read_since(use), step.version.revision)
        if use not in step.seen and has not in (None, had):
            yield f"its record shows {use.source} without consent"
        elif had and not (has or was_hidden):
            yield f"its record lost {use.source}"


def faults_at_rest(past, life):
    named, watched = _entries(life.last).keys(), {use.source for use in past.watched(life)}
    if named != watched and "denied" not in life.flags:
        yield f"{life.last.name} records {sorted(named)}, not {sorted(watched)}"


def left_out(step):
    """The sources that may have been read with consent or without, and that its record lacks."""
    return {
        use.source
        for use in step.seen
        if use.source not in _entries(step.version)
        if step.past.was_hidden(use.source, step.read_since(use), step.version.revision)
    }


def _entries(version):
    sources = json.loads(version.record or "{}").get("sources", {})
    # No two sources share a name, so their namespaces can go.
    return {re.sub("/.*/", "/", name): entry for name, entry in sources.items()}
