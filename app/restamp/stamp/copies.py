"""The stored form of snapshots: a copy's name, and a pod template's list of copies."""

import hashlib
import json
import re
from collections.abc import Mapping

from restamp.model.names import SOURCE_KINDS
from restamp.model.patterns import is_source_name
from restamp.model.source import Content, SourceId
from restamp.model.workload import Workload
from restamp.stamp.digest import Key
from restamp.stamp.record import BY_FAILURE, Record

# The name of each source's copy. An empty one is an optional source that did not exist.
Copies = Mapping[SourceId, str]

_ABSENT = "absent"
_STEM_LENGTH = 200
_COPY_NAME = re.compile(rf"(.+)-restamp-([0-9a-f]{{20}}|{_ABSENT})")


def copy_name(source: SourceId, content: Content | None, key: Key) -> str:
    """A copy's name. It takes the key, so a name that fits the content proves who made the copy."""
    digest = _ABSENT if content is None else key.copy_digest(source, content)
    return f"{source.name[:_STEM_LENGTH].rstrip('.-')}-restamp-{digest}"


def origin_of(named: SourceId, listed: Mapping[SourceId, str]) -> SourceId:
    """The source that a pod reads under this name: itself, or the one that it is a copy of."""
    if not (match := _COPY_NAME.fullmatch(named.name)):
        return named
    same = (
        source for source, name in listed.items() if (source.kind, name) == (named.kind, named.name)
    )
    return next(same, named._replace(name=match[1]))


def encode_copies(copies: Copies) -> str | None:
    listed = {f"{source.kind}/{source.name}": name for source, name in sorted(copies.items())}
    return json.dumps(listed, separators=(",", ":")) if listed else None


def copies_hash(encoded: str | None) -> str | None:
    return encoded and hashlib.sha256(encoded.encode()).hexdigest()[:8]


def decode_copies(encoded: str | None, namespace: str) -> dict[SourceId, str]:
    """Reads a template's list of copies. Anyone can write it, so malformed entries are left out."""
    try:
        listed = json.loads(encoded or "{}").items()
    except (ValueError, AttributeError, RecursionError):
        return {}
    return {
        SourceId(kind, namespace, name): copy
        for entry, copy in listed
        for kind, _, name in [entry.partition("/")]
        if kind in SOURCE_KINDS and is_source_name(name) and isinstance(copy, str)
        if not copy or is_source_name(copy)
    }


def is_pinned(copies: str | None, record: Record) -> bool:
    # An undo that missed the webhook has changed the list of copies, and not the record.
    return bool(copies and (record.pinned or record.listed not in (None, copies_hash(copies))))


def pin_message(workload: Workload, record: Record) -> str | None:
    if not is_pinned(workload.copies, record):
        return None
    how = "rolled back"
    if record.pinned == BY_FAILURE and record.rollout:
        how = f"the rollout for {record.rollout.cause} failed and was rolled back"
    return f"{how}; it stays on that snapshot until a source or its template changes"
