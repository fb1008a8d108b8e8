"""Targets for the short texts that people write: settings, flags and field managers."""

import math
from itertools import pairwise

from restamp.cli.plan.output import _code
from restamp.model.options import NamespaceOnlyOptions, SourceOptions, WorkloadOptions, settings_of
from restamp.model.pod_template import parse_quantity
from restamp.model.times import timestamp
from restamp.model.values import BadValueError, parse_end, parse_stages
from restamp.server.values import parse_defaults
from restamp.stamp.request import Refresh, RollBack, parse_request
from tests.fuzz.parsers import as_text

_OPTIONS = (WorkloadOptions, SourceOptions, NamespaceOnlyOptions)


def every_setting(data):
    """No value is passed over in silence, and a flag takes what an annotation takes."""
    value = as_text(data)
    for options in _OPTIONS:
        for key in settings_of(options):
            parsed = options.parse({key: value})
            field = key.removeprefix("restamp.dev/").replace("-", "_")
            assert parsed.problems or getattr(parsed, field) is not None
            try:
                assert parse_defaults(options, [f"{key}={value}"]) == parsed
            except ValueError:
                assert parsed.problems


def stages(data):
    try:
        parsed = parse_stages(as_text(data))
    except BadValueError:
        return
    for consumers in (1, 7, 1000):
        sizes = parsed.sizes(consumers)
        assert sizes[-1] == consumers
        assert all(earlier < later for earlier, later in pairwise([0, *sizes]))


def freezes(data):
    try:
        end = parse_end(as_text(data))
    except BadValueError as error:
        end = error.usable
        assert end == math.inf
    if end not in (0, math.inf):
        timestamp(end)


def quantities(data):
    if parsed := parse_quantity(as_text(data)):
        again = parse_quantity(f"{parsed.thousandths}m")
        assert again is None or again.thousandths == parsed.thousandths


def intents(data):
    """Each becomes a field manager, which has at most 128 characters."""
    text = as_text(data)
    if request := parse_request(text):
        # These two have parts, and a part that is left out is an empty one.
        has_parts = isinstance(request, Refresh | RollBack)
        assert request.value == text or has_parts
        assert len(text) > 125 or parse_request(request.value) == request
    for made in (Refresh("0a", "1b", "2c", text, is_forced=True), RollBack("0a", text)):
        read = parse_request(made.value)
        assert (len(made.value) <= 128, read.replaces, read.value) == (True, "0a", made.value)


def markdown(data):
    cell = _code(as_text(data))
    assert cell.count("`") == (2 if cell else 0)
    assert ("|" in cell, cell.isprintable()) == (False, True)
