from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.options import SourceOptions
from restamp.model.source import SourceMeta
from restamp.model.workload import read_workload
from restamp.selection.select import select
from restamp.selection.sources import Candidates
from tests.support import objects as o
from tests.support.pure import INSTALL, LABELLED


def candidates(pattern, shelves):
    obj = o.workload("web", annotations=o.ours(extra_secrets=pattern))
    workload = read_workload(DEPLOYMENT, "shop", obj, INSTALL)
    selection = select(workload, LABELLED, INSTALL)
    return [s.name for s in Candidates(workload, selection, (), shelves, INSTALL).to_read]


def test_sources_that_do_not_consent_are_neither_counted_nor_read():
    shelf = {f"s{number}": SourceMeta("1") for number in range(2000)}
    shelf["ca"] = SourceMeta("1", SourceOptions.parse(o.ours(allow_namespaces="shop")))
    assert candidates("shared/*", {("Secret", "shared"): shelf}) == ["ca"]


def test_a_wildcard_skips_helms_release_records():
    shelf = dict.fromkeys(("db", "sh.helm.release.v1.shop.v1"), SourceMeta("1"))
    assert candidates("*", {("Secret", "shop"): shelf}) == ["db"]
