"""The decision with plain values around it, for tests of the rules."""

import base64
from dataclasses import replace
from types import SimpleNamespace

from restamp.cache.observe import Observer
from restamp.model.installation import InstallSettings
from restamp.model.kind import DONE
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.options import Mode, NamespaceOptions
from restamp.model.pod import reduce_pod
from restamp.model.source import Source, SourceId, SourceMeta, fingerprints
from restamp.model.workload import read_workload
from restamp.selection.rules import Unmanaged
from restamp.selection.select import select
from restamp.server import features
from restamp.stamp.decision import AdmissionInputs, decide, needs_inputs
from restamp.stamp.digest import Key
from restamp.stamp.observation import Observation
from restamp.stamp.record import Record
from restamp.stamp.write import Write
from tests.support import objects as o

KEY = Key(bytes(range(32)))
INSTALL = InstallSettings()
LABELLED = NamespaceOptions(Mode.ALL, is_called=True)
NOW = 1_700_000_000


def secret_id(name):
    """A name in `shop`, or a namespace and a name."""
    return SourceId("Secret", *(name if isinstance(name, tuple) else ("shop", name)))


def secret_content(data):
    encoded = {key: base64.b64encode(value.encode()).decode() for key, value in data.items()}
    return fingerprints("Secret", {"data": encoded})


def kind_named(name):
    (kind,) = (kind for kind in BUILT_IN_KINDS if kind.name == name)
    return kind


def observation_of(annotations=None, kind="Deployment", progress=DONE, record=None, **more):
    obj = o.workload("web", o.env_from("db"), kind=kind, annotations=annotations)
    workload = replace(read_workload(kind_named(kind), "shop", obj, INSTALL), progress=progress)
    selection = select(workload, LABELLED, INSTALL)
    return Observation(
        workload,
        record or Record(),
        progress,
        selection=selection,
        holds=features.HOLD_RULES,
        **more,
    )


class Secrets:
    """What the observer reads, from a map of names to data."""

    def __init__(self, secrets):
        self._sources = {
            secret_id(name): Source(SourceMeta("1"), secret_content(data))
            for name, data in secrets.items()
        }

    async def bucket(self, bucket, patterns):
        return {key.name: found.meta for key, found in self._sources.items() if key[:2] == bucket}

    async def metas(self, ids):
        return {key: found and found.meta for key, found in (await self.sources(ids)).items()}

    async def sources(self, ids):
        return {key: self._sources.get(key) for key in ids}


def at_once(coroutine):
    """The result of a coroutine that never has to wait."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        return done.value
    raise AssertionError("it waited")


def _observer(install):
    cluster = SimpleNamespace(install=install)
    return Observer(cluster, lambda: KEY, features.about_workload, features.about_sources)


def observed(workload, secrets, install=INSTALL, namespace=LABELLED):
    """The observation of a workload with no record yet, and its warnings. Raises LimitError."""
    observer = _observer(install)
    found = at_once(observer.read(workload, Record(), namespace, Secrets(secrets)))
    return found, observer.warnings(found)


def admit(old, new, secrets, manager="", reads_fail=False, now=NOW, kind=DEPLOYMENT):
    """`secrets` maps names to data."""
    write = Write(kind, "shop", old, new, INSTALL, KEY, manager)
    if reads_fail or not needs_inputs(write):
        return decide(write, None)
    observer, view = _observer(INSTALL), Secrets(secrets)
    found = at_once(observer.read(write.workload, write.record, LABELLED, view))
    found = at_once(observer._compare(found, view, copies=None, may_roll=False))
    if found.unmanaged:
        return decide(write, Unmanaged(found.unmanaged.message))
    progress = found.workload.progress
    return decide(write, AdmissionInputs(found.selection, found.diff, progress, now))


def reduced_pod(name, **fields):
    """A reduced pod with nothing but these fields."""
    return reduce_pod({"metadata": {"name": name}})._replace(**fields)
