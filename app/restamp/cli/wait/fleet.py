"""What a wait for many sources shows: one line of progress, and at the end the stragglers."""

from collections.abc import Collection

from restamp.cli.common.consumers import Findings, Question
from restamp.cli.common.pod_views import advice_on
from restamp.cli.wait.revocation import unfinished
from restamp.evidence.readers import is_among
from restamp.evidence.rule import Has
from restamp.model.text import listing


def stragglers(
    findings: Findings, question: Question, changed_after: float | None, ignored: Collection[str]
) -> dict[str, list[str]]:
    """By namespace, what keeps the old value from being revoked."""
    found: dict[str, dict[str, str]] = {}
    for history in findings.histories:
        name, why = history.source.seen_from(history.source.namespace), history.unknown_because
        if why or (
            changed_after is not None
            and not history.has_changed_after(changed_after, question.keys)
        ):
            found.setdefault(history.source.namespace, {})[name] = why or "it has not changed"
    for workload, state in unfinished(findings, ignored):
        found.setdefault(workload.id.namespace, {})[workload.kubectl_name] = state
    for reader in findings.readers:
        if reader.answer.has is not Has.NEW and not is_among(reader, ignored):
            why = f"{reader.answer.has}; {advice_on(reader)}"
            found.setdefault(reader.pod.namespace, {}).setdefault(reader.consumer, why)
    return {name: [f"{who} ({why})" for who, why in found[name].items()] for name in sorted(found)}


def progress_line(findings: Findings, waiting_in: Collection[str]) -> str:
    pods = {reader.pod.uid for reader in findings.readers}
    lacking = {reader.pod.uid for reader in findings.readers if reader.answer.has is not Has.NEW}
    line = f"{len(findings.histories)} sources: {len(pods - lacking)} of {len(pods)} pods are new"
    return line + f"; waiting in {listing(waiting_in, 3)}" * bool(waiting_in)
