"""`restamp diff`: what differs between two revisions of a workload."""

import difflib
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from restamp.cli.common.histories import read_source
from restamp.cli.common.output import Format, print_data, say
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.session import targets_of
from restamp.cli.history import record_in, revisions_named, template_changes
from restamp.errors import SuppressStatus, UserError
from restamp.model.names import CONFIG_MAP
from restamp.model.objects import Json, mapping, strings
from restamp.model.source import SourceId, fingerprints
from restamp.model.writes import differing_keys
from restamp.stamp.copies import decode_copies
from restamp.stamp.record import Record


class RevisionDifference(NamedTuple):
    what: str
    change: str
    # Only ever for a ConfigMap.
    lines: tuple[str, ...] = ()


async def diff_revisions(
    reader: ClusterReader, target: str, numbers: Sequence[int]
) -> list[RevisionDifference]:
    workload, revisions = await revisions_named(reader, targets_of([target], None))
    known = {revision.number: revision for revision in revisions}
    chosen = [*numbers, *list(known)[-1:]][:2] if numbers else list(known)[-2:]
    if len(chosen) < 2 or not set(chosen) <= set(known):
        raise UserError(f"give two of the revisions of {target}: {', '.join(map(str, known))}")
    namespace, old, new = workload.id.namespace, known[chosen[0]], known[chosen[1]]
    found = [RevisionDifference("pod template", change) for change in template_changes(old, new)]
    before, after = (decode_copies(revision.copies, namespace) for revision in (old, new))
    if lacking := [str(revision.number) for revision in (old, new) if not revision.copies]:
        reader.note(f"revision {lacking[0]} has no snapshot, so its keys and values are not known")
        changed = _changed(record_in(workload, old), record_in(workload, new))
        return found + [RevisionDifference(s.seen_from(namespace), "changed") for s in changed]
    for source in sorted({*before, *after}):
        name = source.seen_from(namespace)
        if source not in before or source not in after:
            holder = old if source in before else new
            found.append(RevisionDifference(name, f"copied only in revision {holder.number}"))
        elif before[source] != after[source]:
            try:
                pair = [await _copy(reader, source, copies[source]) for copies in (before, after)]
                found += _key_changes(source, *pair)
            except UserError as error:
                found.append(RevisionDifference(name, f"changed; {error}"))
    return found


def _changed(before: Record, after: Record) -> list[SourceId]:
    """By two records, which have only digests."""
    return [
        source
        for source, entry in sorted(after.entries.items())
        if before.key_id == after.key_id and (then := before.entries.get(source))
        if then.scope == entry.scope and then.digest != entry.digest
    ]


async def _copy(reader: ClusterReader, source: SourceId, name: str) -> Json:
    if not name:
        return {}
    with SuppressStatus(403):
        if copy := await read_source(reader, source._replace(name=name)):
            return copy
        raise UserError("a copy is gone")
    raise UserError(f"you may not read {source.kind}s")


def _key_changes(source: SourceId, old: Json, new: Json) -> Iterator[RevisionDifference]:
    before, after = fingerprints(source.kind, old), fingerprints(source.kind, new)
    for key in sorted(differing_keys(before, after)):
        change = (
            "changed" if key in before and key in after else "added" if key in after else "removed"
        )
        lines: tuple[str, ...] = ()
        is_binary = any(key in mapping(obj, "binaryData") for obj in (old, new))
        if source.kind == CONFIG_MAP and not is_binary:
            texts = [strings(obj, "data").get(key, "").splitlines() for obj in (old, new)]
            lines = tuple(difflib.unified_diff(texts[0], texts[1], lineterm=""))[2:]
        yield RevisionDifference(f"{source.seen_from(source.namespace)} key {key}", change, lines)


def show_differences(found: Sequence[RevisionDifference], output: Format) -> None:
    if print_data(output, {"items": [difference._asdict() for difference in found]}):
        return
    for difference in found:
        say(f"{difference.what}: {difference.change}")
        for line in difference.lines:
            say(f"    {line.expandtabs()}")
    if not found:
        say("No difference is known.")
