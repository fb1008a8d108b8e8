"""One target a parser. Each may refuse input only in its documented way, and keeps a law."""

import fnmatch
import io
import json
import sys
from unittest.mock import patch

import re2

from restamp.cli.manifests.documents import read_documents, write_yaml
from restamp.cli.manifests.loading import load_manifests
from restamp.cli.migrate.reloader import migrate
from restamp.errors import UserError
from restamp.features.templates.filters import to_bytes
from restamp.features.templates.syntax import MAX_BYTES, TemplateError, expand_plainly, render_file
from restamp.model.labels import parse_selector, selects
from restamp.model.limits import LimitError
from restamp.model.patterns import name_list, regex_list
from restamp.model.times import format_duration, parse_duration
from restamp.model.values import parse_window
from restamp.selection.matching import KeyMatcher, Matcher, key_list
from restamp.stamp.copies import decode_copies, encode_copies
from tests.support.reloader_values import assert_fits_the_chart

# Not in any seed, and too long to be hit upon.
_VALUE = "a-value-that-no-error-may-show"
# An ordinary day, and the hours that Berlin skips and repeats.
_TIMES = (1_700_000_000, 1_711_846_800, 1_729_990_800)


def as_text(data):
    """The API server passes on only valid UTF-8."""
    return data.decode(errors="replace")


def lists(data):
    try:
        found, _ = name_list(as_text(data))
    except LimitError:
        return
    for pattern in found:
        glob = pattern.text.rpartition("/")[2]
        for name in ("db", "db-1.a", glob.replace("*", "x"), glob.replace(".", "x")):
            assert bool(Matcher().among(pattern, [name])) == fnmatch.fnmatchcase(name, glob)


def key_lists(data):
    try:
        found, bad = name_list(as_text(data))
    except LimitError:
        return
    assert bad or as_text(data).count("[") == as_text(data).count("]")
    for pattern in (pattern for pattern in found if pattern.keys):
        assert list(name_list(f"{pattern.text}[{', '.join(pattern.keys)}]")[0]) == [pattern]
        globs = pattern.keys[:5]
        keys = {"ca.crt", "A", *(glob.replace("*", fill) for glob in globs for fill in ("", "x"))}
        matching = {key for key in keys for glob in globs if fnmatch.fnmatchcase(key, glob)}
        assert KeyMatcher().among(key_list(globs), keys) == sorted(matching)
        assert KeyMatcher().among(key_list("*", globs), keys) == sorted(keys - matching)


def patterns(data):
    try:
        good, bad = regex_list(as_text(data))
    except LimitError:
        return
    assert {*bad, *(p.text for p in good)} == {e.strip() for e in as_text(data).split(",")} - {""}
    for pattern in good:
        plain = re2.compile(f"^{pattern.text}$")
        for name in ("db", "a" * 253, pattern.start, (pattern.wildcard or "").replace("*", "x")):
            assert bool(Matcher().among(pattern, [name])) == bool(plain.search(name))
    re2.purge()


def durations(data):
    try:
        seconds = parse_duration(as_text(data))
    except ValueError:
        return
    assert seconds >= 0
    assert abs(parse_duration(format_duration(seconds)) - seconds) <= 0.5


def windows(data):
    try:
        window = parse_window(as_text(data))
    except ValueError:
        return
    for now in _TIMES:
        start = window.opens(now)
        assert start is None or start + window.length > now


def copies(data):
    found = decode_copies(as_text(data), "shop")
    assert decode_copies(encode_copies(found), "shop") == found


def selectors(data):
    try:
        selector = parse_selector(as_text(data))
    except ValueError:
        return
    assert selects(selector, {}) == all(term.negated for term in selector)
    assert parse_selector(f"{as_text(data)},{as_text(data)}") == selector * 2


def templates(data):
    text = as_text(data)
    variables = {"A": _VALUE, "B": f"{_VALUE}\n\0'\"$(A)", "C": f"{_VALUE}\udcff", "E": ""}
    escaped = text.replace("$", "$$")
    # Past the limits on output and references, it is rightly refused.
    if len(text.encode()) <= MAX_BYTES and text.count("$") <= 20_000:
        assert render_file("f", escaped, variables) == expand_plainly(escaped, variables) == text
    try:
        outcome = to_bytes(render_file("f", text, variables))
    except TemplateError as error:
        outcome = error
    if isinstance(outcome, TemplateError):
        assert _VALUE not in str(outcome)
    else:
        assert len(outcome) <= 4 * MAX_BYTES + len(data)


def reloader_values(data):
    hidden = {"open": {"ALERT_WEBHOOK_URL": _VALUE}, "secret": {"ALERT_SINK": _VALUE}}
    first = json.dumps({"reloader": {"webhookUrl": _VALUE, "deployment": {"env": hidden}}})
    try:
        draft = migrate([("first", first.encode()), ("second", data)])
    except UserError as error:
        said = str(error)
    else:
        written = write_yaml(draft.values)
        assert read_documents("output", written.encode())[0].value == draft.values
        assert_fits_the_chart(draft.values)
        said = written + "".join(draft.notes)
    assert _VALUE not in said


def manifests(data):
    with patch.object(sys, "stdin", io.TextIOWrapper(io.BytesIO(data))):
        try:
            found = load_manifests(["-"], "shop")
        except UserError:
            return
    for manifest in found.objects:
        assert manifest.kind
        if manifest.is_source:
            json.dumps(manifest.obj["data"], ensure_ascii=False).encode()
