"""How workloads look in the commands' output."""

from collections.abc import Sequence

from restamp.cli.output import say, table
from restamp.core.advice import advice_for
from restamp.core.durations import timestamp
from restamp.core.explanation import SourceReport
from restamp.core.objects import Json
from restamp.core.sources import SourceId
from restamp.core.status import Status
from restamp.core.subject import Subject


def identity(subject: Subject) -> Json:
    workload = subject.workload
    return {
        "kind": workload.kind_name,
        "namespace": workload.id.namespace,
        "name": workload.id.name,
    }


def summary(subject: Subject, status: Status | None) -> Json:
    last = subject.last_rollout
    data = identity(subject)
    if status:
        word, detail, sources, since, until = status
        data |= {
            "status": word,
            "detail": detail,
            "causes": sources,
            "since": since,
            "until": until,
        }
    rollout = {"time": timestamp(last.time), "cause": last.cause} if last else None
    return data | {"stamp": subject.workload.stamp, "lastRollout": rollout}


def details(subject: Subject, status: Status | None) -> Json:
    explanation = subject.explanation
    return summary(subject, status) | {
        "managed": not explanation.unmanaged,
        "unmanagedBecause": explanation.unmanaged,
        "sources": [source_data(source, True) for source in explanation.sources],
        "warnings": explanation.notices,
        "advice": _advice(subject),
    }


def source_data(source: SourceReport, with_name: bool) -> Json:
    shown = ("watched", "why", "references", "keys", "state")
    return (source.id._asdict() if with_name else {}) | {key: getattr(source, key) for key in shown}


def last_rollout(subject: Subject) -> str:
    last = subject.last_rollout
    return f"{timestamp(last.time)} for {last.cause}" if last else "-"


def describe(subject: Subject, status: Status | None) -> None:
    explanation, namespace = subject.explanation, subject.workload.id.namespace
    say(f"{subject.name} in {namespace}")
    if status:
        say(f"  Status:        {status.word}{f' ({status.detail})' if status.detail else ''}")
        say(f"  Last rollout:  {last_rollout(subject)}")
    elif explanation.unmanaged:
        say(f"  Unmanaged:     {explanation.unmanaged}")
    if explanation.sources:
        rows = [(s.id.seen_from(namespace), *_use(s)) for s in explanation.sources]
        table(("SOURCE", *_USE), rows, indent="  ")
    elif not explanation.unmanaged:
        say("  It has no sources.")
    for notice in explanation.notices:
        say(f"  Warning: {notice}")
    for advice in _advice(subject):
        say(f"  Advice: {advice}")


def users_of(source: SourceId, subjects: Sequence[Subject]) -> list[tuple[Subject, SourceReport]]:
    users = []
    for subject in subjects:
        reports = [report for report in subject.explanation.sources if report.id == source]
        forms = [r.form for r in subject.workload.references if r.source == source]
        if forms and (why := subject.explanation.unmanaged):
            reports = [SourceReport(*source, False, f"unmanaged: {why}", forms)]
        users += [(subject, report) for report in reports]
    return users


def describe_users(source: SourceId, users: Sequence[tuple[Subject, SourceReport]]) -> None:
    say(f"{source.kind.lower()}/{source.name} in {source.namespace}")
    if users:
        rows = [(s.workload.id.namespace, s.name, *_use(report)) for s, report in users]
        table(("NAMESPACE", "WORKLOAD", *_USE), rows, indent="  ")
    else:
        say("  No workload here uses it.")


_USE = ("REFERENCES", "WATCHED", "KEYS", "STATE", "WHY")


def _use(source: SourceReport) -> tuple[str, ...]:
    keys = "all" if source.keys is None else ",".join(source.keys) or "none"
    return (
        ", ".join(source.references) or "-",
        "yes" if source.watched else "no",
        keys if source.watched else "-",
        source.state or "-",
        source.why,
    )


def _advice(subject: Subject) -> list[str]:
    is_rolled = any(source.watched for source in subject.explanation.sources)
    return advice_for(subject.workload, subject.obj) if is_rolled else []
