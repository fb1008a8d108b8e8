"""Formats workloads for the commands' output."""

from collections import defaultdict
from collections.abc import Sequence

from restamp.cli.common.output import Format, note, print_data, say, table
from restamp.cli.common.report import WorkloadReport
from restamp.cli.common.targets import Target
from restamp.model.objects import Json, mapping, number, text
from restamp.model.source import SourceId
from restamp.model.times import timestamp
from restamp.model.workload import Workload
from restamp.selection.warnings import sidecar_advice
from restamp.stamp.causes import ConfigRollout
from restamp.stamp.compare import State
from restamp.watcher.explanation import SourceReport
from restamp.watcher.status import Status


def identity(report: WorkloadReport) -> Json:
    workload = report.workload
    return {
        "kind": workload.kind_name,
        "namespace": workload.id.namespace,
        "name": workload.id.name,
    }


def summary(report: WorkloadReport, status: Status | None) -> Json:
    data = identity(report)
    if status:
        data |= dict(zip(("status", "detail", "causes", "since", "until"), status, strict=True))
    if report.explanation.is_observed:
        data |= {"observed": True, "sparedRollouts": report.state.spared}
    rollout = rollout_data(report.last_rollout)
    return data | {"stamp": report.workload.stamp, "lastRollout": rollout}


def details(report: WorkloadReport, status: Status | None) -> Json:
    explanation = report.explanation
    return summary(report, status) | {
        "managed": not explanation.unmanaged,
        "unmanagedBecause": explanation.unmanaged,
        "sources": [source_data(source, True) for source in explanation.sources],
        "rollback": explanation.rollback,
        "settings": [
            dict(zip(("name", "value", "from"), each, strict=True)) for each in explanation.settings
        ],
        "warnings": explanation.notices,
        "advice": _advice(report),
    }


def source_data(source: SourceReport, with_name: bool) -> Json:
    shown = ("watched", "why", "references", "keys", "state", "copy")
    data = (source.id._asdict() if with_name else {}) | {key: getattr(source, key) for key in shown}
    data["state"] = _state(source)
    return data if source.key_list is None else data | {"keyList": list(source.key_list)}


def rollout_line(rollout: ConfigRollout | None) -> str:
    return rollout.detailed(f"{timestamp(rollout.time)} for {rollout.cause}") if rollout else "-"


def rollout_data(rollout: ConfigRollout | None) -> Json | None:
    if rollout is None:
        return None
    keys = [
        {"source": source, "key": key, "manager": manager or None}
        for source, changed in rollout.keys.items()
        for key, manager in changed.keys
    ]
    more = sum(changed.more for changed in rollout.keys.values())
    data = {"time": timestamp(rollout.time), "cause": rollout.cause, "keys": keys, "moreKeys": more}
    return data | ({"forcedBy": rollout.forced_by} if rollout.forced_by else {})


def show_explained(
    explained: Sequence[tuple[WorkloadReport, Status | None]],
    source: Target | None,
    namespace: str,
    output: Format,
    **more: list[str],
) -> None:
    """Prints the explanations. An empty namespace matches the source's name in any namespace."""
    if source:
        name = SourceId(str(source.kind), namespace, source.name)
        uses = uses_of(name, [report for report, _ in explained])
        if not print_data(output, {"items": [use_data(*use) for use in uses]} | more):
            describe_consumers(name, uses, output is Format.WIDE)
    elif not print_data(output, {"items": [details(*entry) for entry in explained]} | more):
        for place, entry in enumerate(explained):
            if place:
                say()
            describe(*entry, output is Format.WIDE)
        if not explained:
            note("no workloads found")


def describe(report: WorkloadReport, status: Status | None, is_wide: bool) -> None:
    explanation, namespace = report.explanation, report.workload.id.namespace
    say(f"{report.name} in {namespace}")
    if status:
        say(f"  Status:        {status.word}{f' ({status.detail})' if status.detail else ''}")
        say(f"  Last rollout:  {rollout_line(report.last_rollout)}")
    elif explanation.unmanaged:
        say(f"  Unmanaged:     {explanation.unmanaged}")
    if explanation.rollback:
        say(f"  Rollback:      {explanation.rollback}")
    if explanation.sources:
        rows = [(s.id.seen_from(namespace), *_use(s, is_wide)) for s in explanation.sources]
        table(("SOURCE", *_USE), rows, indent="  ")
    elif not explanation.unmanaged:
        say("  It has no sources.")
    table(("SETTING", "VALUE", "FROM"), explanation.settings, indent="  ")
    for warning in explanation.notices:
        say(f"  Warning: {warning}")
    for advice in _advice(report):
        say(f"  Advice: {advice}")


Use = tuple[WorkloadReport, SourceReport]


def uses_of(source: SourceId, reports: Sequence[WorkloadReport]) -> list[Use]:
    """The workloads that use a source. An empty namespace in `source` matches every namespace."""

    def is_meant(other: SourceId) -> bool:
        return other == source._replace(namespace=source.namespace or other.namespace)

    consumers = []
    for report in reports:
        uses = [use for use in report.explanation.sources if is_meant(use.id)]
        found = [r for r in report.workload.references if is_meant(r.source)]
        if found and (why := report.explanation.unmanaged):
            forms = [reference.form for reference in found]
            uses = [SourceReport(*found[0].source, False, f"unmanaged: {why}", forms)]
        consumers += [(report, use) for use in uses]
    return consumers


def use_data(report: WorkloadReport, use: SourceReport) -> Json:
    return identity(report) | {"sourceNamespace": use.namespace} | source_data(use, False)


def describe_consumers(source: SourceId, consumers: Sequence[Use], is_wide: bool) -> None:
    name, rows = f"{source.kind.lower()}/{source.name}", defaultdict(list)
    for report, use in consumers:
        rows[use.namespace].append((report.workload.id.namespace, report.name, *_use(use, is_wide)))
    for namespace in sorted(rows):
        say(f"{name} in {namespace}")
        table(("NAMESPACE", "WORKLOAD", *_USE), rows[namespace], indent="  ")
    if not consumers:
        say(f"{name} in {source.namespace or 'any namespace'}")
        say(f"  No workload {'here ' * bool(source.namespace)}uses it.")


_WIDEST_CELL = 28
_USE = ("REFERENCES", "WATCHED", "KEYS", "STATE", "COPY", "WHY")


def _use(source: SourceReport, is_wide: bool) -> tuple[str, ...]:
    def cell(words: Sequence[str], separator: str) -> str:
        """Cut to fit a terminal."""
        if is_wide or len(whole := separator.join(words)) <= _WIDEST_CELL:
            return separator.join(words)
        more = f" +{len(words) - 1}" * (len(words) > 1)
        first = (
            words[0]
            if len(words[0] + more) <= _WIDEST_CELL
            else whole[: _WIDEST_CELL - len(more) - 3] + "..."
        )
        return first + more

    keys = "all" if source.keys is None else cell(source.keys, ",") or "none"
    if source.key_list and any("*" in pattern for pattern in source.key_list):
        listed = f"[{cell(source.key_list, ',')}]"
        keys = listed if source.keys is None else f"{keys} {listed}"
    return (
        cell(source.references, ", ") or "-",
        "yes" if source.watched else "no",
        keys if source.watched else "-",
        _state(source) or "-",
        "-" if source.copy is None else "yes",
        source.why,
    )


def _state(source: SourceReport) -> str | None:
    return (
        "absent" if source.is_absent and source.state in (State.SAME, State.NEW) else source.state
    )


def _advice(report: WorkloadReport) -> list[str]:
    return advice_for(report.workload, report.obj) if report.explanation.watched else []


def advice_for(workload: Workload, obj: Json) -> list[str]:
    is_static = workload.options.watch == "static"
    advice = [sidecar_advice(workload)] if workload.reload_sidecar and not is_static else []
    spec = mapping(obj, "spec")
    if text(mapping(spec, "strategy"), "type") == "Recreate" and number(spec, "replicas", 1) == 1:
        advice.append(
            "it has one replica and the Recreate strategy, so each rollout is an outage; consider "
            "restamp.dev/window or restamp.dev/hold"
        )
    if text(mapping(spec, "updateStrategy"), "type") == "Recreate":
        advice.append(
            "its Recreate strategy stops all pods before it starts one, so each rollout is an "
            "outage; consider restamp.dev/window or restamp.dev/hold"
        )
    return advice
