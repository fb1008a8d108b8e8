"""The rules of `restamp audit`. Times are seconds from the source's last write."""

from dataclasses import replace

import pytest

from restamp.cache.sources import read_meta
from restamp.cli.audit.older import KnownSources, findings_in, without_api_access
from restamp.cli.audit.protection import (
    MEANINGS,
    Change,
    audit_workload,
    runs_reloader_for_all,
    seen_by_wave,
)
from restamp.cli.common.histories import from_one_read
from restamp.cli.common.output import ListProgress
from restamp.cli.common.report import Surroundings
from restamp.model.options import NamespaceOptions
from restamp.model.pod import read_pod
from restamp.model.times import timestamp
from restamp.model.workload import read_workload
from tests.support import objects as o
from tests.support.pure import INSTALL, NOW, kind_named, secret_id
from tests.unit.evidence.examples import CHANGED, COPY, DB, pod, state

AUTO = {"reloader.stakater.com/auto": "true"}
SEARCH = {"reloader.stakater.com/search": "true"}
WAVE = {"wave.pusher.com/update-on-config-change": "true"}
RECORDED = {o.RECORD: '{"v":2,"key":"00","namespace":"shop","sources":{"Secret/db":"0011"}}'}
OBSERVING = replace(INSTALL, observe=True)
ALL, ONE_KEY, TLS = o.env_from("db"), o.env("db", "a"), o.volume("tls")
TOKEN = {
    "volumes": [
        {"name": "kube-api-access-x", "projected": {"sources": [{"secret": {"name": "db"}}]}}
    ],
    "volumeMounts": [{"name": "kube-api-access-x", "mountPath": "/token"}],
}


def listed(*owners):
    """With no stored history. Each owner is the time of its last write, and its keys."""
    managed = [
        {"time": timestamp(NOW + time), "fieldsV1": {"f:data": {f"f:{key}": {} for key in keys}}}
        for time, keys in owners
    ]
    obj = {"metadata": {"resourceVersion": "7", "managedFields": managed}}
    return KnownSources({DB: from_one_read(DB, obj, NOW + 1000)}, undated=() if owners else [DB])


KNOWN = listed((0, "ab"))
COPIED = KnownSources({DB: replace(CHANGED, copies={COPY: state("a2 b1")})})


@pytest.mark.parametrize(
    ("obj", "known", "found"),
    [
        (pod(ALL, -1), KNOWN, ("older", "started before the last write")),
        (pod(o.volume("db"), -60), KNOWN, ("older", "the pod started before the last write")),
        (pod(ONE_KEY, -60), KnownSources({DB: CHANGED}), ("older", "before the change")),
        (pod(ALL, 0), KNOWN, None),
        (pod(ALL, 60), KNOWN, None),
        (pod(ALL, -60, started=60, ended=59), KNOWN, None),
        (pod(ONE_KEY, -60), listed((-99, "a"), (0, "b")), None),
        (pod(TOKEN, -60), KNOWN, None),
        (pod(ALL, 60), listed(), ("unknown", "nothing says when")),
        (pod(ALL, 60), KnownSources({}, ["Secret"]), ("unknown", "may not list Secrets")),
        (pod(ALL, 60), KnownSources({}), ("unknown", "does not exist")),
        (pod(o.env_from("db", optional=True), 60), KnownSources({}), None),
        (pod(o.env_from(COPY), 60), KNOWN, ("unknown", "run restamp status secret/db")),
        (pod(o.env(COPY, "a"), 3, stamp="s1"), COPIED, None),
    ],
)
def test_which_pods_are_older(obj, known, found):
    read = read_pod(without_api_access(obj))
    findings = list(findings_in(read, None, NamespaceOptions(), known, NOW + 1000))
    assert len(findings) == bool(found)
    for one in findings:
        word = "older" if one.is_older else "unknown"
        assert word == found[0]
        assert found[1] in one.evidence


def audited(
    annotations,
    *fragments,
    on_template=None,
    on_db=None,
    kind="Deployment",
    install=INSTALL,
    **spec,
):
    obj = o.workload("web", *fragments, annotations=annotations, kind=kind, **spec)
    o.template_of(obj)["metadata"]["annotations"] = on_template
    workload = read_workload(kind_named(kind), "shop", obj, INSTALL)
    around = Surroundings({secret_id("db"): read_meta(o.secret("db", on_db), INSTALL)}, [workload])
    by_wave = seen_by_wave(workload, o.template_of(obj))
    return audit_workload(workload, by_wave, NamespaceOptions(), around, install)


@pytest.mark.parametrize(
    ("found", "protection", "unprotected", "changes"),
    [
        (audited({}, ALL), "nothing", "db", "would-roll"),
        (
            audited({}, ALL, kind="StatefulSet", updateStrategy={"type": "OnDelete"}),
            "nothing",
            "db",
            "would-roll pods-stay",
        ),
        (audited(o.ours(enabled="false"), ALL), "nothing", "db", "unmanaged"),
        (audited(RECORDED, ALL, TLS), "restamp", "tls", ""),
        (audited(RECORDED | o.ours(observe="true"), ALL), "nothing", "db", "would-roll"),
        (audited(RECORDED | AUTO, ALL, install=OBSERVING), "reloader", "", "catches-up"),
        (audited(AUTO, ALL), "reloader", "", "catches-up"),
        (audited({}, ALL, on_template=AUTO), "reloader", "", "catches-up"),
        (audited(AUTO, ONE_KEY), "reloader", "", "catches-up used-keys-only"),
        (audited(AUTO, ALL, kind="CronJob"), "reloader", "", "catches-up not-honoured"),
        (audited(AUTO | o.ours(exclude_secrets="db"), ALL), "reloader", "", "not-watched"),
        (audited({"reloader.stakater.com/auto": "yes"}, ALL), "nothing", "db", "unmanaged"),
        (audited(AUTO, ALL, on_db={"reloader.stakater.com/ignore": "true"}), "nothing", "db", ""),
        (audited(SEARCH, ALL), "nothing", "db", ""),
        (
            audited(SEARCH, ALL, on_db={"reloader.stakater.com/match": "true"}),
            "reloader",
            "",
            "catches-up",
        ),
        (
            audited({"secret.reloader.stakater.com/reload": "d."}, TLS),
            "reloader",
            "tls",
            "catches-up",
        ),
        (audited(WAVE, ALL), "wave", "", ""),
        (audited(WAVE, TLS, o.init(ALL)), "wave", "db", "would-roll"),
        (audited(WAVE, ALL, kind="CronJob"), "nothing", "db", "would-roll"),
        (
            audited(WAVE | {"wave.pusher.com/extra-secrets": "other/ca"}, ALL),
            "wave",
            "",
            "not-watched",
        ),
        (
            audited({}, ALL, on_template={"checksum/config": "ab"}),
            "checksum",
            "",
            "outside-releases",
        ),
        (
            audited({}, ALL, on_template={"a.io/secret-hash": "ab"}),
            "checksum",
            "",
            "outside-releases",
        ),
        (audited({}, ALL, on_template={"git-hash": "ab"}), "nothing", "db", "would-roll"),
        (
            audited({}, ALL, on_template={"wave.pusher.com/config-hash": "ab"}),
            "nothing",
            "db",
            "would-roll",
        ),
        (audited({}, ALL, on_template={o.STAMP: "ab"}), "nothing", "db", "would-roll"),
        (audited({}, o.env_from("db-g2k5b8tm7f")), "hashed-names", "", ""),
        (audited({}, o.env_from("db-ver-3"), TLS), "hashed-names", "tls", "would-roll"),
        (audited({}, o.env_from("db-0a1b2c3d")), "hashed-names", "", ""),
        (audited({}, o.env_from("db-20300131")), "nothing", "db-20300131", "would-roll"),
        (audited({}, o.env_from("db-production")), "nothing", "db-production", "would-roll"),
    ],
)
def test_what_protects_a_workload_and_what_would_differ(found, protection, unprotected, changes):
    assert found.protection == protection
    assert [source.name for source in found.unprotected] == unprotected.split()
    assert [difference.change for difference in found.differences] == changes.split()


def test_a_workload_without_config_is_not_counted():
    assert audited(AUTO) is None


def test_every_change_has_words():
    assert MEANINGS.keys() == set(Change)


@pytest.mark.parametrize(
    ("args", "is_for_all"),
    [(["--auto-reload-all=true"], True), (["--auto-reload-all=false"], False), (None, False)],
)
def test_reloader_for_all_workloads_is_noticed(args, is_for_all):
    assert runs_reloader_for_all({"spec": {"containers": [{"args": args}]}}) is is_for_all


def test_progress_goes_to_a_log_only_for_long_lists(capsys):
    with ListProgress() as progress:
        progress.show("secrets", 1800, 0)
        for count in range(200, 4401, 200):
            progress.show("pods", count, 4400 - count)
    assert capsys.readouterr() == ("", "read 2,000 of 4,400 pods\nread 4,000 of 4,400 pods\n")


def test_on_a_terminal_progress_is_one_line_that_is_cleared(capsys, monkeypatch):
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    with ListProgress() as progress:
        progress.show("pods", 200, 100)
    assert capsys.readouterr().err == "\r\x1b[Kread 200 of 300 pods\r\x1b[K"
