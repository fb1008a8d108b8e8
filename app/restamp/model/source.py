"""What restamp knows of a Secret or ConfigMap. No type here holds a value."""

import base64
import hashlib
from bisect import bisect_left
from collections.abc import Mapping
from sys import intern
from typing import NamedTuple

from restamp.model.names import SECRET
from restamp.model.objects import Json, strings
from restamp.model.options import SourceOptions
from restamp.model.writes import ManagerEntry

# The keys that count, sorted. None is all of them.
WatchedKeys = tuple[str, ...] | None

# Patterns of keys. A key counts if it matches one, and none of those that begin with `!`.
KeyList = tuple[str, ...]

# A hash of each key's value, from which the digest of any set of keys can be computed.
Content = Mapping[str, bytes]


class SourceId(NamedTuple):
    kind: str
    namespace: str
    name: str

    @classmethod
    def parse(cls, short_name: str, namespace: str) -> "SourceId":
        kind, *where, name = short_name.split("/")
        return cls(intern(kind), where[0] if where else namespace, intern(name))

    def seen_from(self, namespace: str) -> str:
        """The short name: `Secret/db`, or `Secret/shared/db` from another namespace."""
        where = "" if self.namespace == namespace else f"{self.namespace}/"
        return f"{self.kind}/{where}{self.name}"


class Rotation(NamedTuple):
    """A SecretProviderClass has rotated under a running pod of the workload in question."""

    # The Secrets that the class syncs to.
    synced: tuple[SourceId, ...]


class SourceMeta(NamedTuple):
    version: str
    options: SourceOptions = SourceOptions()
    # False if `--resource-label-selector` leaves the source out.
    selected: bool = True
    # It is Helm's record of an install, upgrade or rollback that is under way.
    is_pending_release: bool = False
    # From the watch: the time by which this version had begun.
    since: float = 0
    # Set only if the watch saw this version created: since when the name had been free.
    absent_since: float | None = None
    # The rest is known only once the source has been fetched.
    uid: str = ""
    created: float = 0
    # When its data was last written, or 0.
    edited: float = 0
    immutable: bool = False
    managers: tuple[ManagerEntry, ...] = ()
    rotation: Rotation | None = None
    labels: Mapping[str, str] = {}
    # When the first certificate under `tls.crt` expires, or 0.
    expires: float = 0


class Source(NamedTuple):
    meta: SourceMeta
    content: Content


def fingerprints(kind: str, source: Json) -> Content:
    """Reduces a source as the API returns it to one SHA-256 a key."""
    if kind == SECRET:
        return {k: _fingerprint(b"s", base64.b64decode(v)) for k, v in _values(source, "data")}
    # The field is part of the value: variables are filled from `data` alone.
    plain = {k: _fingerprint(b"t", v.encode()) for k, v in _values(source, "data")}
    binary = {k: _fingerprint(b"b", base64.b64decode(v)) for k, v in _values(source, "binaryData")}
    return plain | binary


def _values(source: Json, field: str) -> list[tuple[str, str]]:
    # The API server may spell an empty byte string as null.
    return list((dict.fromkeys(source.get(field) or (), "") | strings(source, field)).items())


def _fingerprint(tag: bytes, value: bytes) -> bytes:
    return hashlib.sha256(tag + value).digest()


def covers(scope: WatchedKeys, keys: WatchedKeys) -> bool:
    """Whether `scope` includes all of `keys`. Uses binary search, since a scope may be large."""
    if scope is None or keys is None:
        return scope is None
    return all(scope[(at := bisect_left(scope, key)) : at + 1] == (key,) for key in keys)


def widest(first: WatchedKeys, second: WatchedKeys) -> WatchedKeys:
    return None if first is None or second is None else tuple(sorted({*first, *second}))
