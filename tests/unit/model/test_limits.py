"""Each limit takes the largest input that it states, and refuses the next by name."""

import random
import re
import tracemalloc
from pathlib import Path

import pytest

from restamp.model import limits
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.patterns import regex_list
from restamp.model.references import find_references
from restamp.model.source import SourceMeta, covers
from restamp.model.workload import read_workload
from restamp.selection.matching import Matcher
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.selection.sources import Candidates
from restamp.server.features import about_workload
from tests.support import objects as o
from tests.support import oversized as big
from tests.support.oversized import RELOAD, annotated, listed
from tests.support.pure import INSTALL, LABELLED

WAVE = {"wave.pusher.com/update-on-config-change": "true"}


def selected(obj, names=(), namespace=LABELLED):
    workload = read_workload(DEPLOYMENT, "shop", obj, INSTALL)
    buckets = {("ConfigMap", "shop"): dict.fromkeys(names, SourceMeta("1"))}
    return Candidates(workload, select(workload, namespace, INSTALL), (), buckets, INSTALL).to_read


def having(key, form, more=None):
    return lambda count: annotated({key: listed(count, form)} | (more or {}))


def on_template(count):
    obj = annotated({})
    o.template_of(obj)["metadata"]["annotations"] = {RELOAD: listed(count)}
    return obj


@pytest.mark.parametrize(
    ("make", "most", "words"),
    [
        (big.both_lists, 1000, "configmaps: the list is past the limit of 1,000 entries"),
        (having(RELOAD, "c{}"), 1000, "reload: the list is past the limit of 1,000 entries"),
        (on_template, 1000, "1,000 entries"),
        (having("secrets.exclude.reloader.stakater.com/reload", "c{}"), 1000, "1,000 entries"),
        (having("wave.pusher.com/extra-secrets", "c{}", WAVE), 1000, "1,000 entries"),
        (big.excluded_wildcards, 250, "250 patterns"),
        (having(RELOAD, "{}.example.com"), 250, "250 patterns"),
        (having("restamp.dev/extra-secrets", "n{}/*"), 50, "50 namespaces"),
        (big.heavy_patterns, 22, "20,000 RE2 instructions"),
        (lambda n: annotated({RELOAD: r"\pL{0}" * n}), 199, "20,000 RE2 instructions"),
        (lambda n: annotated({RELOAD: "a{999}" * 15 ** (n - 1)}), 2, "20,000 RE2 instructions"),
        (lambda n: annotated({RELOAD: "a?".ljust(n, "a")}), 2048, "2,048 characters in one"),
        (having(RELOAD, "a?{:062}"), 128, "8,192 characters of regular"),
        (big.unknown_settings, 100, "100 settings"),
        (lambda n: annotated({"restamp.dev/x": " " * (n - 13)}), 65536, "65,536 characters"),
        (big.projected_mounts, 100, "10,000 references"),
        (big.tolerations, 49_995, "100,000 fields and list items"),
        (big.sources, 1000, "1001 sources and the limit is 1000"),
    ],
)
def test_a_workload_is_taken_up_to_a_limit_and_no_further(make, most, words):
    selected(make(most))
    with pytest.raises(limits.LimitError, match=words):
        selected(make(most + 1))


def test_only_names_that_begin_as_a_pattern_does_count_as_matching_work():
    names = [f"{'ab' * 100}-{number}" for number in range(2000)]
    assert selected(annotated({RELOAD: "xy[ab]*a[ab]{200}"}), names) == []
    with pytest.raises(limits.LimitError, match="500,000 steps"):
        selected(annotated({RELOAD: "[ab]*a[ab]{200}"}), names)
    with pytest.raises(limits.LimitError, match="500,000 steps"):
        selected(annotated(o.ours(extra_configmaps="*" * 251)), names)


def test_skipping_names_and_reading_expressions_as_wildcards_change_no_match():
    chance, matches = random.Random(1), 0
    parts = ["a", "b", "-", ".", ".*", r"\.", "?", "*", "|", "[ab]", "{0}"]
    names = sorted({"".join(chance.choices("ab-.", k=chance.randint(1, 4))) for _ in range(200)})
    for _ in range(400):
        text = chance.choice("ab.") + "".join(chance.choices(parts, k=chance.randrange(4)))
        for pattern in regex_list(text)[0]:
            expected = [name for name in names if re.search(f"^{text}$", name)]
            assert list(Matcher().among(pattern, names)) == expected, text
            matches += len(expected)
    assert matches > 1000


def test_a_namespaces_list_blocks_only_the_workloads_that_are_managed():
    defaults = WorkloadOptions.parse(o.ours(exclude_secrets=listed(1001), enabled="false"))
    namespace = LABELLED._replace(defaults=defaults)
    assert "1,000 entries" in namespace.problems(())[0]
    quiet = read_workload(DEPLOYMENT, "shop", annotated({}), INSTALL)
    assert isinstance(select(quiet, namespace, INSTALL), Unmanaged)
    with pytest.raises(limits.LimitError, match=r"in its defaults: restamp\.dev/exclude-secrets"):
        selected(annotated(o.ours(enabled="true")), namespace=namespace)


def test_past_a_limit_short_settings_still_count_and_little_is_kept():
    junk = {f"restamp.dev/x{number}": "x" * 20 * (number % 20) for number in range(1000)}
    assert WorkloadOptions.parse(junk | o.ours(enabled="false")).enabled == "false"
    source = SourceOptions.parse(junk | o.ours(ignore="true") | {"reloader.stakater.com/match": ""})
    assert (source.ignore, len(source.given)) == (True, 100)
    assert "reloader.stakater.com/match" in source.given
    assert list(source.problems.values()) == ["it is past the limit of 100 settings"]


def test_parsed_lists_are_no_larger_than_twice_their_text():
    given = o.ours(extra_secrets=listed(1000), exclude_secrets=listed(250, "*{}*"), hold="false")
    tracemalloc.start()
    options = WorkloadOptions.parse(given)
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert len(options.listed("extra")) == 1000
    assert size < 2 * sum(map(len, given.values()))


def test_a_workload_gets_few_warnings_however_much_is_wrong():
    workload = read_workload(DEPLOYMENT, "shop", big.unknown_settings(100), INSTALL)
    assert len(about_workload(workload, INSTALL)) == 20


def test_items_are_found_under_their_mounts_and_required_once():
    paths = {"a": "conf/a", "b": "./conf/deep/b", "c": "conf-c", "d": "conf0", "e": "e"}
    items = [{"key": key, "path": path} for key, path in paths.items()]
    mounts = [{"subPath": path} for path in ("conf", "conf/deep/", "e", "none", "..data")]
    pod = {"spec": o.pod_spec(o.volume("db", mounts=mounts, items=items))}
    found = find_references(pod, "shop")
    assert ["".join(r.keys) for r in found] == ["ab", "b", "e", "", "abcde"]
    assert [key for r in found for key in r.required_keys] == [*"abcde"]


@pytest.mark.parametrize(
    ("scope", "keys", "expected"),
    [
        (None, None, True),
        (("a",), None, False),
        (("a", "c"), ("c",), True),
        (("a", "c"), ("a", "b"), False),
        (("a",), ("d",), False),
    ],
)
def test_a_scope_covers_keys(scope, keys, expected):
    assert covers(scope, keys) == expected


def test_the_docs_state_every_limit():
    page = (Path(__file__).parents[3] / "docs/limits.md").read_text()
    stated = " ".join(re.findall(r"^\|[^|]*\|([^|]*)\|[^|]*\|$", page, re.M))
    for name, limit in vars(limits).items():
        assert not isinstance(limit, limits.Limit) or f" {limit.most:,}" in stated, name
