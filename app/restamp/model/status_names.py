"""The names of the status objects, such as `secret-db` and `deployment-api`."""

import hashlib
from sys import intern

from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.source import SourceId
from restamp.model.workload import WorkloadId

_LONGEST = 253
_DIGITS = 10


def source_status_name(source: SourceId) -> str:
    return _fitted(f"{source.kind.lower()}-{source.name}")


def workload_status_name(key: WorkloadId) -> str:
    """Two groups may each have a kind of one name, so a kind that is not built in gets a hash."""
    kind = key.kind
    name = f"{kind.name.lower()}-{key.name}"
    is_unique = kind in BUILT_IN_KINDS and [k.name for k in BUILT_IN_KINDS].count(kind.name) == 1
    return _fitted(name) if is_unique or kind.group == "apps" else _hashed(name, kind.group)


def _fitted(name: str) -> str:
    return intern(name if len(name) <= _LONGEST else _hashed(name, ""))


def _hashed(name: str, group: str) -> str:
    digest = hashlib.sha256(f"{group}/{name}".encode()).hexdigest()[:_DIGITS]
    return f"{name[: _LONGEST - _DIGITS - 1].rstrip('.-')}-{digest}"
