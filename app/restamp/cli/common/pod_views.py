"""Formats the containers that read a source, for the commands' output."""

import shlex
from collections.abc import Sequence

from restamp.cli.common.output import say, table
from restamp.evidence.history import History
from restamp.evidence.readers import Reader
from restamp.evidence.rule import Has, UnknownReason
from restamp.features.flagger.rules import is_primary
from restamp.model.kinds.table import JOB
from restamp.model.objects import Json
from restamp.model.times import timestamp
from restamp.model.writes import last_written
from restamp.stamp.stored import record_or_empty


def reader_data(found: Reader) -> Json:
    return {
        "namespace": found.pod.namespace,
        "pod": found.pod.name,
        "container": found.container,
        "has": found.answer.has,
        "evidence": found.answer.evidence,
        "source": found.source.seen_from(found.pod.namespace),
        "user": found.consumer,
        "terminating": found.pod.is_terminating,
        "advice": advice_on(found) or None,
    } | ({"certificateExpires": expiry} if (expiry := _expiry(found)) else {})


def source_line(history: History, keys: Sequence[str], with_namespace: bool) -> str:
    name = history.source.seen_from("" if with_namespace else history.source.namespace)
    if history.unknown_because:
        return history.unknown_because + f" in {history.source.namespace}" * with_namespace
    wanted = tuple(sorted(keys)) or None
    if change := history.last_change(wanted):
        return f"{name} last changed at {timestamp(change.time)}"
    if written := last_written(history.managers, wanted):
        return f"{name} was last written at {timestamp(written)}, and is not known to have changed"
    return f"{name} is not known to have changed"


def show_readers(readers: Sequence[Reader], with_namespace: bool, with_source: bool) -> None:
    header = ("NAMESPACE", "POD", "CONTAINER", "SOURCE", "HAS", "EXPIRES", "EVIDENCE", "WHAT TO DO")
    rows = [
        (
            found.pod.namespace,
            found.pod.name,
            found.container,
            found.source.seen_from(found.pod.namespace),
            found.answer.has,
            _expiry(found) or "-",
            found.answer.evidence,
            advice_on(found),
        )
        for found in readers
    ]
    shows = {"NAMESPACE": with_namespace, "SOURCE": with_source}
    table(header, rows, shows=shows | {"EXPIRES": any(map(_expiry, readers))})
    if not readers:
        say("No pod reads it.")


def _expiry(found: Reader) -> str | None:
    return timestamp(found.answer.expires) if found.answer.expires else None


def advice_on(reader: Reader) -> str:
    """What to do about an answer that is not `new`."""
    pod, workload, answer = reader.pod, reader.workload, reader.answer
    source = f"{reader.source.kind.lower()}/{reader.source.name}"
    if answer.has is Has.NEW:
        return ""
    if pod.is_terminating:
        return "wait: the pod is terminating"
    if answer.unknown_reason is UnknownReason.UNREAD:
        return f"see that {source} and its copies exist, and that you may get them"
    if answer.unknown_reason is UnknownReason.IMMUTABLE:
        return "give the source a new name, or switch snapshots on and restart the workload"
    if answer.unknown_reason is UnknownReason.TEMPLATE and workload and is_primary(workload):
        return "wait for Flagger to promote its canary; kubectl get canaries says how that goes"
    if answer.unknown_reason is UnknownReason.TEMPLATE:
        return "wait for its ConfigTemplate; kubectl get configtemplates says if that is failing"
    if pod.owner and pod.owner[0] == JOB.name:
        return f"let job/{pod.owner[1]} finish, or delete it"
    if workload is None:
        return "delete the pod" + ("" if pod.owner else " and create it again")
    rereads = "; if it rereads them, set restamp.dev/watch: static" * (
        answer.unknown_reason is UnknownReason.FILE
    )
    record = record_or_empty(workload)
    if reader.is_stopped:
        return "correct the value: its release has stopped"
    if record.pinned:
        return f"correct the value: {reader.consumer} was rolled back"
    if reader.source not in record.entries:
        return f"restart {reader.consumer}, for which restamp does not watch it{rereads}"
    if reader.is_observed:
        return f"restart {reader.consumer}, which restamp only observes{rereads}"
    status = f"restamp status -n {pod.namespace} {reader.consumer}"
    if reader.awaits_turn:
        return f"wait for its turn; {status} says what it waits for"
    if workload.stamp != pod.stamp:
        return f"wait for the rollout; {status} says how it goes"
    keys = "".join(f" --key {shlex.quote(key)}" for key in reader.asked_keys)
    when = "when the freeze has ended, " * reader.is_frozen
    return f"{when}restamp roll -n {pod.namespace} --users-of {source}{keys}{rereads}"
