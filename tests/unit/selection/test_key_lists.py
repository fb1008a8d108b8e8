"""Key lists: their syntax, the keys that they select, and what is a change under them."""

import jsonpatch
import pytest

from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.limits import LimitError
from restamp.model.options import SourceOptions, WorkloadOptions
from restamp.model.workload import read_workload
from restamp.server.settings import Settings
from restamp.stamp.legacy import read_legacy
from restamp.stamp.stored import unsealed
from tests.support import objects as o
from tests.support.pure import INSTALL, KEY, admit, observed, secret_id

TLS = {"ca.crt": "0", "tls.crt": "0", "store.p12": "0"}
WHOLE, ONE_KEY, UNUSED = o.volume("tls"), o.env("tls", "ca.crt"), o.env_from("other")


@pytest.mark.parametrize(
    ("value", "entries", "skipped"),
    [
        ("tls[a, b, C_d], db", {"tls": ("a", "b", "C_d"), "db": ()}, None),
        ("shared/ca-* [\n *.crt,\n a,\n]\ndb", {"db": (), "shared/ca-*": ("*.crt", "a")}, None),
        ("db, tls[a, *, c", {"db": ()}, "tls[a, *, c"),
        ("db, tls[]", {"db": ()}, "tls[]"),
        ("db, tls[a b]", {"db": ()}, "tls[a b]"),
        ("db, tls[a, !b]", {"db": ()}, "tls[a, !b]"),
        ("db, tls[a/b]", {"db": ()}, "tls[a/b]"),
        ("db, tls[a]x", {"db": ()}, "tls[a]x"),
        ("db, tls[a][b]", {"db": ()}, "tls[a][b]"),
        ("db, [a]", {"db": ()}, "[a]"),
        ("db, a]", {"db": ()}, "a]"),
    ],
)
def test_syntax(value, entries, skipped):
    options = WorkloadOptions.parse(o.ours(exclude_secrets=value))
    assert {pattern.text: pattern.keys for pattern in options.exclude_secrets} == entries
    said = [skipped in text and "name[key, key]" in text for text in options.problems.values()]
    assert said == [True] * bool(skipped)


def test_a_list_of_namespaces_has_no_keys():
    options = SourceOptions.parse(o.ours(allow_namespaces="shop[a]"))
    assert (options.allow_namespaces, len(options.problems)) == (None, 1)


def test_the_installations_default_is_not_split_inside_a_list():
    given = Settings(workload_default="exclude-secrets=tls[a,b, *.p12],db,bake=5m")
    defaults = given.install().workload_defaults
    assert ([p.keys for p in defaults.exclude_secrets], defaults.bake) == (
        [("a", "b", "*.p12"), ()],
        300,
    )


def observe(reads, data=TLS, **settings):
    obj = o.workload("web", reads, annotations=o.ours(**settings))
    workload = read_workload(DEPLOYMENT, "shop", obj, INSTALL)
    return observed(workload, {"tls": data})


@pytest.mark.parametrize(
    ("reads", "settings", "keys"),
    [
        (WHOLE, {"exclude_secrets": "tls[*.p12]"}, "ca.crt tls.crt"),
        (WHOLE, {"exclude_secrets": "*[*.p12], tls[ca.crt]"}, "tls.crt"),
        (WHOLE, {"exclude_secrets": "tls[*]"}, ""),
        (WHOLE, {"exclude_configmaps": "tls[*.p12]"}, None),
        (ONE_KEY, {"exclude_secrets": "tls[*.p12]"}, "ca.crt"),
        (WHOLE, {"include_secrets": "tls[ca.crt, later]"}, "ca.crt later"),
        (WHOLE, {"include_secrets": "tls[ca.*], t*[*.p12]"}, "ca.crt store.p12"),
        (WHOLE, {"include_secrets": "tls[ca.*], tls"}, None),
        (WHOLE, {"include_secrets": "tls[*.CRT]"}, ""),
        (ONE_KEY, {"include_secrets": "tls[*.crt]"}, "ca.crt"),
        (UNUSED, {"include_secrets": "tls[*.crt]"}, "ca.crt tls.crt"),
        (WHOLE, {"extra_secrets": "tls[ca.crt]"}, None),
        (ONE_KEY, {"extra_secrets": "tls[*.p12]"}, "ca.crt store.p12"),
        (ONE_KEY, {"extra_secrets": "tls[*]"}, None),
        (WHOLE, {"extra_secrets": "tls[ca.crt]", "watch": "static"}, "ca.crt"),
        (UNUSED, {"extra_secrets": "tls[*.crt]", "exclude_secrets": "tls[tls.*]"}, "ca.crt"),
    ],
)
def test_the_keys_that_count(reads, settings, keys):
    found, warnings = observe(reads, **settings)
    assert found.watched[secret_id("tls")].usage.scope == (
        None if keys is None else (*keys.split(),)
    )
    words = "matches no ConfigMap" if "exclude_configmaps" in settings else "no key of Secret/tls"
    is_wrong = keys == "" or "exclude_configmaps" in settings
    assert [words in notice for notice in warnings] == [True] * is_wrong


@pytest.mark.parametrize(
    ("keys", "listed", "words"),
    [
        (1, ",".join(f"k{n}" for n in range(1001)), "1,000 entries"),
        (8000, "*.p12", "65,536 characters in key lists"),
        (1000, ",".join(f"k*{n}" for n in range(501)), "500,000 steps"),
    ],
    ids=["entries", "characters", "steps"],
)
def test_limits(keys, listed, words):
    with pytest.raises(LimitError, match=words):
        observe(WHOLE, {f"key-{n}": "" for n in range(keys)}, exclude_secrets=f"tls[{listed}]")


def test_golden_record():
    web = o.workload("web", WHOLE, annotations=o.ours(exclude_secrets="tls[*.p12]"))
    written = o.record_of(jsonpatch.apply_patch(web, admit(None, web, {"tls": TLS}).patch))
    listed = '"keyLists":{"Secret/tls":["*","!*.p12"]}'
    entry = '["c8c15cf3d65d977328f6","ca.crt","tls.crt"]'
    assert f'"sources":{{"Secret/tls":{entry}}},{listed}' in unsealed(written, KEY)
    assert f'"sources":{{"Secret/tls":"c8c15cf3d65d977328f6"}},{listed}' in written


def test_a_noted_list_holds_for_one_stamp():
    record = '{"v":1,"key":"00","sources":{"Secret/tls":["ab","a"]}}'
    notes = (
        '{"namespace":"shop","key":"00","stamp":"0a",'
        '"sources":{"Secret/tls":{"digest":["ab","a"],"key_list":["a*"]}}}'
    )
    lists = [read_legacy("shop", record, notes, stamp).record.key_lists for stamp in ("0a", "0b")]
    assert lists == [{secret_id("tls"): ("a*",)}, {}]
