"""Prints a workload's revisions, or what restamp has rolled."""

from collections.abc import Sequence

from restamp.cli.common.output import Format, namespaced_table, note, print_data, table
from restamp.cli.common.revisions import CausedRevision, Rolled
from restamp.cli.common.views import rollout_data
from restamp.model.times import timestamp


def show_revisions(revisions: Sequence[CausedRevision], output: Format) -> None:
    items = [
        {
            "revision": found.revision.number,
            "created": found.revision.created,
            "snapshot": bool(found.revision.copies),
            "cause": found.cause,
            "changeCause": found.users_cause,
            "configRollout": rollout_data(found.rollout),
        }
        for found in revisions
    ]
    if not print_data(output, {"items": items}):
        rows = [
            (r.number, r.created, "yes" if r.copies else "no", _cause(found))
            for found in revisions
            for r in [found.revision]
        ]
        table(("REVISION", "CREATED", "SNAPSHOT", "CAUSE"), rows)


def show_rolled(rolled: Sequence[Rolled], output: Format, with_namespace: bool) -> None:
    items = [
        {
            "time": timestamp(found.time),
            "kind": found.kind,
            "namespace": found.namespace,
            "name": found.name,
            "message": found.message,
            "configRollout": rollout_data(found.rollout),
        }
        for found in rolled
    ]
    if print_data(output, {"items": items}):
        return
    header = ("NAMESPACE", "TIME", "WORKLOAD", "WHY")
    rows = [
        (r.namespace, timestamp(r.time), f"{r.kind.lower()}/{r.name}", r.message) for r in rolled
    ]
    namespaced_table(header, rows, with_namespace)
    if not rows:
        note("no rollout by restamp is on record for that time")


def _cause(found: CausedRevision) -> str:
    cause = found.rollout.detailed(found.cause) if found.rollout else found.cause
    is_apart = found.users_cause not in (None, found.cause)
    return f"{cause}; change-cause: {found.users_cause}" if is_apart else cause
