"""Prints an audit as tables or as data."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from restamp.cli.audit.older import Finding
from restamp.cli.audit.protection import MEANINGS, Audited, Change, Protection
from restamp.cli.audit.query import Audit
from restamp.cli.common.output import say, table
from restamp.model.objects import Json
from restamp.model.text import listing

_WORDS = {
    Protection.RELOADER: "Reloader",
    Protection.WAVE: "Wave",
    Protection.CHECKSUM: "a checksum annotation",
    Protection.HASHED_NAMES: "hashed names",
}
_INDENT = "  "
_EXAMPLES = 2


def audit_data(audit: Audit) -> Json:
    counts = Counter(workload.protection for workload in audit.workloads)
    return {
        "pods": audit.pods,
        "older": [_finding_data(found) for found in audit.findings if found.is_older],
        "unknown": [_finding_data(found) for found in audit.findings if not found.is_older],
        "protection": {protection: counts[protection] for protection in Protection},
        "workloads": list(map(_workload_data, audit.workloads)),
        "unread": audit.unread,
    }


def show_audit(audit: Audit, with_namespace: bool, is_wide: bool) -> None:
    older = [found for found in audit.findings if found.is_older]
    unknown = [found for found in audit.findings if not found.is_older]
    known = "known to be " * bool(unknown)
    say(f"Pods {known}older than their config: {_count_pods(older):,} of {audit.pods:,}")
    _show_findings(older, audit.workloads, with_namespace, is_wide)
    if unknown:
        say(f"Pods of which that cannot be told: {_count_pods(unknown):,}")
        _show_findings(unknown, audit.workloads, with_namespace, is_wide)
    say(f"Workloads that read config: {len(audit.workloads):,}")
    _show_protection(audit.workloads, with_namespace, is_wide)
    _show_differences(audit.workloads, with_namespace, is_wide)
    if audit.unread:
        say()
        say(f"This audit is incomplete: you may not list {', '.join(audit.unread)}.")


def _finding_data(found: Finding) -> Json:
    return {
        "namespace": found.namespace,
        "pod": found.pod,
        "container": found.container,
        "has": found.has,
        "evidence": found.evidence,
        "source": found.source.seen_from(found.namespace),
        "user": found.consumer,
    }


def _workload_data(workload: Audited) -> Json:
    return {
        "namespace": workload.namespace,
        "name": workload.name,
        "protection": workload.protection,
        "unprotected": _unprotected(workload),
        "differences": [difference._asdict() for difference in workload.differences],
    }


def _show_findings(
    findings: Sequence[Finding], workloads: Sequence[Audited], with_namespace: bool, is_wide: bool
) -> None:
    """Prints a row per consumer and source, with the first pod's evidence. Needs sorted input."""
    audited, rows = {workload[:2]: workload for workload in workloads}, []
    for (namespace, consumer, source), alike in groupby(findings, lambda found: found[:3]):
        group, workload = list(alike), audited.get((namespace, consumer))
        pods = dict.fromkeys(found.pod for found in group)
        is_covered = workload and all(_is_covered(found, workload) for found in group)
        protection = _word(workload.protection if workload and is_covered else Protection.NOTHING)
        shown = ",".join(pods) if is_wide else len(pods)
        name = source.seen_from(namespace)
        rows.append(
            (namespace, consumer, shown, name, protection if workload else "-", group[0].evidence)
        )
    header = ("NAMESPACE", "USER", "PODS", "SOURCE", "PROTECTED BY", "EVIDENCE")
    table(header, rows, _INDENT, {"NAMESPACE": with_namespace})
    say()


def _is_covered(found: Finding, workload: Audited) -> bool:
    if found.is_injected:  # only restamp looks at pods, and it leaves an injector's volumes alone
        return workload.protection is Protection.RESTAMP and found.is_static
    return found.source not in workload.unprotected


def _show_protection(workloads: Sequence[Audited], with_namespace: bool, is_wide: bool) -> None:
    if is_wide:
        each = [(*w[:2], _word(w.protection), ",".join(_unprotected(w)) or "-") for w in workloads]
        header = ("NAMESPACE", "NAME", "PROTECTED BY", "UNPROTECTED")
        table(header, each, _INDENT, {"NAMESPACE": with_namespace})
    elif workloads:
        counts = Counter(w.protection for w in workloads)
        partly = Counter(w.protection for w in workloads if w.unprotected)
        rows = [
            (_word(p), counts[p], "-" if p is Protection.NOTHING else partly[p]) for p in Protection
        ]
        table(("PROTECTED BY", "WORKLOADS", "ONLY IN PART"), rows, _INDENT)
    say()


def _show_differences(workloads: Sequence[Audited], with_namespace: bool, is_wide: bool) -> None:
    found = [(w, difference) for w in workloads for difference in w.differences]
    say(
        f"Workloads for which restamp would differ: {sum(bool(w.differences) for w in workloads):,}"
    )
    if is_wide:
        each = [(*w[:2], MEANINGS[change], detail) for w, (change, detail) in found]
        header = ("NAMESPACE", "NAME", "UNDER RESTAMP IT", "DETAIL")
        table(header, each, _INDENT, {"NAMESPACE": with_namespace})
    else:
        consumers: dict[Change, dict[str, None]] = {change: {} for change in Change}
        for workload, (change, _) in found:
            consumers[change][f"{workload.namespace}/" * with_namespace + workload.name] = None
        rows = [
            (len(names), MEANINGS[c], listing(names, _EXAMPLES))
            for c, names in consumers.items()
            if names
        ]
        table(("WORKLOADS", "UNDER RESTAMP THEY", "WHICH"), rows, _INDENT)


def _count_pods(findings: Sequence[Finding]) -> int:
    return len({(found.namespace, found.pod) for found in findings})


def _unprotected(workload: Audited) -> list[str]:
    return [source.seen_from(workload.namespace) for source in workload.unprotected]


def _word(protection: Protection) -> str:
    return _WORDS.get(protection, protection.value)
