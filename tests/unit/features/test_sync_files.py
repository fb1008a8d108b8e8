"""What `sync-files` covers, and its warnings."""

from dataclasses import replace

import pytest

from restamp.cli.common.report import Surroundings, explain_locally
from restamp.features.sync_files.rules import out_of_reach, synced_keys
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.options import WorkloadOptions
from restamp.model.workload import read_workload
from restamp.selection.sources import watched
from restamp.stamp.copies import encode_copies
from tests.support import objects as o
from tests.support.pure import INSTALL, LABELLED, NOW, observed, secret_id

PERMITTED = replace(INSTALL, patch_pods=True)
SUB_PATH = o.volume("db", mounts=[{"subPath": "a"}])
STATIC, EXCLUDED = {"watch": "static"}, {"exclude_secrets": "db"}


def web(*fragments, **settings):
    obj = o.workload("web", *fragments, annotations=o.ours(**settings))
    return read_workload(DEPLOYMENT, "shop", obj, INSTALL)


def observe(workload, install=PERMITTED, namespace=LABELLED):
    return observed(workload, {"db": {"a": "1", "b": "1"}}, install, namespace)


@pytest.mark.parametrize(
    ("fragments", "settings", "keys", "warning"),
    [
        ([o.volume("db")], STATIC, "ab", None),
        ([o.projected("db")], EXCLUDED, "ab", None),
        ([o.volume("db", items=[{"key": "b", "path": "x"}])], STATIC, "b", None),
        ([o.volume("db"), o.env("db", "a")], STATIC, "b", None),
        ([o.volume("db")], {"exclude_secrets": "db[b*]"}, "b", None),
        ([o.volume("db")], {"include_secrets": "db[b]"}, "a", None),
        ([o.volume("db")], {}, "", "has no effect: it mounts no source but"),
        ([SUB_PATH], STATIC, "", "has no effect: it mounts no source but"),
        ([SUB_PATH], EXCLUDED, "", "cannot update Secret/db: the kubelet never updates"),
        ([o.volume("db"), o.env("db", "a")], EXCLUDED, "ab", "cannot update Secret/db"),
    ],
)
def test_the_keys_and_the_warning(fragments, settings, keys, warning):
    workload = web(*fragments, sync_files="true", **settings)
    found, warnings = observe(workload)
    synced = synced_keys(workload, watched(found.choices), PERMITTED).values()
    assert "".join(key for each in synced for key in "ab" if each.has(key)) == keys
    assert [warning in notice for notice in warnings] == ([True] if warning else [])


def test_a_kind_that_restamp_may_not_read():
    workload = web(o.volume("db"), sync_files="true", **STATIC)
    (notice,) = observe(workload, replace(PERMITTED, source_kinds=("ConfigMap",)))[1]
    assert "cannot update Secret/db: --resources-to-ignore" in notice


@pytest.mark.parametrize(("settings", "warnings"), [({}, 0), (STATIC, 1)])
def test_a_default_warns_only_of_the_permission_and_only_where_it_matters(settings, warnings):
    namespace = LABELLED._replace(defaults=WorkloadOptions.parse(o.ours(sync_files="true")))
    notices = observe(web(o.volume("db"), **settings), INSTALL, namespace)[1]
    assert ["patchPods" in notice for notice in notices] == [True] * warnings


def test_offline_says_what_has_no_effect_and_nothing_of_the_permission():
    workload = web(SUB_PATH, sync_files="true", **EXCLUDED)
    (notice,) = explain_locally(workload, LABELLED, Surroundings({}, []), INSTALL, NOW).notices
    assert "subPath" in notice


def test_offline_does_not_guess_what_a_key_list_leaves_out():
    workload = web(o.volume("db"), sync_files="true", exclude_secrets="db[b*]")
    assert not explain_locally(workload, LABELLED, Surroundings({}, []), INSTALL, NOW).notices


def test_pods_that_still_run_on_a_copy():
    copies = encode_copies({secret_id("db"): "db-restamp-absent"})
    workload = replace(web(o.volume("db"), sync_files="true", **STATIC), copies=copies)
    (notice,) = out_of_reach(workload, {secret_id("db"): None})
    assert "cannot update Secret/db: its pods mount a snapshot's copy" in notice
