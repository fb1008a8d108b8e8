"""Warnings about settings that are wrong or have no effect."""

from collections.abc import Iterable, Iterator, Mapping

from restamp.model import limits, names
from restamp.model.installation import InstallSettings
from restamp.model.kinds.table import KINDS_WITH_REVISIONS
from restamp.model.names import PROVIDER_CLASS, RELOADER_STRATEGY, SOURCE_KINDS
from restamp.model.options import Mode, NamespaceOptions, looks_like_ours
from restamp.model.source import Source, SourceId, SourceMeta
from restamp.model.text import listing, quoted
from restamp.model.values import nearest
from restamp.model.workload import Workload
from restamp.selection import reloader, wave
from restamp.selection.rules import Selection, Unmanaged
from restamp.selection.select import opted_out, select
from restamp.selection.sources import SourceChoice, SourceUsage

# Reloader writes these annotations itself.
_HARMLESS = {
    "reloader.stakater.com/last-reloaded-from",
    "deployment.reloader.stakater.com/paused-at",
}
# What Go's strconv.ParseBool takes. Reloader uses it for `auto` alone.
_GO_BOOLEANS = ("1", "t", "T", "true", "TRUE", "True", "0", "f", "F", "false", "FALSE", "False")


def about_workload(workload: Workload, install: InstallSettings) -> list[str]:
    if workload.copied_from:
        return []  # the workload that it was copied from gets the warnings
    is_evicted = workload.outdated_pods and workload.options.strategy == names.EVICT
    blocker = None if is_evicted else workload.stamp_blocker
    warnings = [blocker] if blocker and workload.options.enabled != "false" else []
    if workload.options.given or workload.template_options.given or workload.misplaced:
        warnings += mistakes_in(workload, install)
        warnings += reloader.not_honoured(workload, install.reloader_names)
    return warnings


def about_opting_in(
    workload: Workload, namespace: NamespaceOptions, install: InstallSettings
) -> list[str]:
    """Says how to opt in, if an unmanaged workload has restamp's settings and no opt-out."""
    written = (*workload.options.given, *workload.template_options.given, *dict(workload.misplaced))
    ours = sorted(set(filter(looks_like_ours, written)))
    if not ours or opted_out(workload):
        return []
    steps = []
    if namespace.is_excluded:
        steps.append("add its namespace to those that the installation covers")
    elif namespace.mode is Mode.NONE:
        steps.append(f"label its namespace {names.NAMESPACE_LABEL}=annotated")
    # Suggest `annotated`, which does not opt in the namespace's other workloads.
    opened = namespace._replace(mode=Mode.ANNOTATED) if steps else namespace
    if isinstance(select(workload, opened, install), Unmanaged):
        steps.append(f'give it the annotation {names.PREFIX}enabled: "true"')
    named = listing((key[:40] for key in ours), 2)
    return (
        [f"not managed, so nothing heeds {named}; to opt in, {' and '.join(steps)}"]
        if steps
        else []
    )


def about_misplaced(workload: Workload) -> list[str]:
    return [
        f"{quoted(key, 100)} has no effect {where}; move it to the workload's own annotations"
        for key, where in (() if workload.copied_from else workload.misplaced)
    ]


def mistakes_in(workload: Workload, install: InstallSettings) -> list[str]:
    options, kind = workload.options, workload.id.kind
    warnings = [*options.problems.values()]
    if options.run_on_change and not kind.starts_jobs:
        warnings.append("restamp.dev/run-on-change has an effect only on a CronJob")
    if options.snapshot not in (None, "none") and not kind.revisions:
        warnings.append(f"restamp.dev/snapshot works only on a {KINDS_WITH_REVISIONS}")
    warnings += reloader.problems(workload, install.reloader_names)
    return [*warnings, *wave.problems(workload), *_without_effect(workload, install)]


def _without_effect(workload: Workload, install: InstallSettings) -> list[str]:
    options, kind = workload.options, workload.id.kind
    warnings = about_misplaced(workload)
    warnings += [
        f"{key} has no effect: --resources-to-ignore leaves out every {source_kind}"
        for source_kind in names.SOURCE_KINDS
        for key in (f"{names.PREFIX}{v}-{source_kind.lower()}s" for v in ("include", "extra"))
        if source_kind not in install.source_kinds and options.given.get(key)
    ]
    if options.watch == "static" and options.has_list("include"):
        warnings.append("restamp.dev/watch has no effect beside restamp.dev/include-*")
    if options.progress_deadline and kind.has_deadline:
        warnings.append(
            f"restamp.dev/progress-deadline has no effect: a {kind.name} has a deadline of its "
            "own, in spec.progressDeadlineSeconds"
        )
    return [*warnings, *on_workload(workload, install.reloader_names)]


def about_reloading(workload: Workload, selection: Selection, changed: Iterable[SourceId]) -> str:
    """Advises `watch: static`, if a sidecar may have delivered these changes with no rollout."""
    if not workload.reload_sidecar or selection.static or not (sources := set(changed)):
        return ""
    mounted = {r.source for r in workload.references if not r.static}
    if not sources <= mounted - {r.source for r in workload.references if r.static}:
        return ""
    return sidecar_advice(workload)


def sidecar_advice(workload: Workload) -> str:
    return (
        f"container {workload.reload_sidecar} looks like a reload sidecar; if the app reloads its "
        "own files, set restamp.dev/watch: static"
    )


def about_window(selection: Selection) -> list[str]:
    if (window := selection.options.window) and (difference := window.unlike_a_cron_job):
        return [f"restamp.dev/window: {quoted(window.cron)} {difference}"]
    return []


def about_key_lists(
    usages: Mapping[SourceId, SourceUsage],
    sources: Mapping[SourceId, Source | None],
    namespace: str,
) -> list[str]:
    """Warns of key lists that match no key: a typo would look like a source that never changes."""
    unmatched = listing(
        source.seen_from(namespace)
        for source, usage in usages.items()
        if usage.key_list is not None and not usage.by_pattern and (found := sources[source])
        if found.content and found.content.keys().isdisjoint(usage.scope or ())
    )
    advice = "restamp explain shows the keys that count"
    return [f"the key lists leave no key of {unmatched} watched; {advice}"] if unmatched else []


def about_sources(
    choices: Mapping[SourceId, SourceChoice],
    metas: Mapping[SourceId, SourceMeta | None],
    namespace: str,
    install: InstallSettings,
) -> list[str]:
    warnings = []
    for source, choice in choices.items():
        if choice.refused:
            warnings.append(f"{source.seen_from(namespace)} is not watched: {choice.why}")
        elif source.namespace == namespace and (meta := metas.get(source)):
            name = source.seen_from(namespace)
            warnings += [f"on {name}: {p}" for p in meta.options.problems.values()]
            if given := meta.options.given:
                found = on_source(given, install.reloader_names)
                warnings += [f"on {name}: {problem}" for problem in found]
        if len(warnings) >= limits.WARNINGS.most:  # each warning is an Event
            return warnings[: limits.WARNINGS.most]
    return warnings


def about_job(job: Workload, install: InstallSettings) -> list[str]:
    """Warns a Job that opts in: its template cannot change, so it is never stamped."""
    asks = (
        job.options.enabled not in (None, "false")
        or reloader.read(job, install.reloader_names).rules
    )
    if not asks or job.has_controller:
        return []
    return [
        "a Job is not recreated when its config changes, as it would be by Reloader; use a "
        'CronJob with restamp.dev/run-on-change: "true"'
    ]


def on_workload(workload: Workload, names: Mapping[str, str]) -> Iterator[str]:
    """Warns of Reloader's and Wave's annotations on a workload that are misplaced or invalid."""
    own, on_template = workload.options.given, workload.template_options.given
    found, marks, known = {**on_template, **own}, _marks(names), _settings(names)
    yield from _warn_of(marks & found.keys(), "has no effect on a workload; it belongs on a source")
    kinds = (*SOURCE_KINDS, PROVIDER_CLASS) if workload.store_volumes else SOURCE_KINDS
    read = {key for kind in kinds for key in _read_from_template(own, kind, names)}
    read |= set() if workload.store_volumes else {*reloader.class_keys(names)}
    read |= {
        reloader.exclusion_key(kind, names) for kind in (*SOURCE_KINDS, PROVIDER_CLASS)
    } - own.keys()
    lost = [k for k in known - read if k in on_template and own.get(k) != on_template[k]]
    yield from _warn_of(lost, "is not read from this pod template; move it to the workload's own")
    if wave.UPDATE not in found:
        yield from _warn_of(own.keys() & wave.LISTS, f"has no effect without {wave.UPDATE}")

    autos = [names[f"{which}auto_annotation"] for which in ("", "secret_", "configmap_")]
    for auto in (*autos, reloader.class_keys(names)[1]):
        if found.get(auto, "") not in ("", *_GO_BOOLEANS):
            yield _not_boolean(auto, found[auto])
    yield from _inexact(found, [names["auto_search_annotation"]])

    strategy = own.get(RELOADER_STRATEGY, "rollout")
    if strategy not in ("rollout", "restart"):
        yield f'{RELOADER_STRATEGY}: {quoted(strategy)} is not exactly "rollout" or "restart"'
    elif strategy == "restart" and not workload.id.kind.can_restart:
        yield f"{RELOADER_STRATEGY}: restart is not honoured here: the pod template is stamped"

    valid = known | marks
    unknown = (k for k in found if _is_reloaders(k) and k not in valid and k not in _HARMLESS)
    if key := next(unknown, None):
        yield f"unknown annotation {quoted(key, 100)}; did you mean {nearest(key, valid)}?"


def on_source(given: Mapping[str, str], names: Mapping[str, str]) -> Iterator[str]:
    """Warns of Reloader's and Wave's annotations on a source that are misplaced or invalid."""
    yield from _warn_of(
        given.keys() & _settings(names), "has no effect here; it belongs on a workload"
    )
    yield from _inexact(given, sorted(_marks(names)))


def _inexact(given: Mapping[str, str], keys: Iterable[str]) -> Iterator[str]:
    return (
        _not_boolean(k, given[k]) for k in keys if given.get(k, "") not in ("", "true", "false")
    )


def _not_boolean(key: str, value: str) -> str:
    return f'{key}: {quoted(value)} counts as "false"; write "true" or "false"'


def _warn_of(keys: Iterable[str], problem: str) -> Iterator[str]:
    if named := listing(sorted(keys), 3):
        yield f"{named} {problem}"


def _marks(names: Mapping[str, str]) -> set[str]:
    return {names["search_match_annotation"], names["ignore_annotation"], wave.MARK}


def _settings(names: Mapping[str, str]) -> set[str]:
    return {*names.values(), RELOADER_STRATEGY, wave.UPDATE, *wave.LISTS} - _marks(names)


def _read_from_template(own: Mapping[str, str], kind: str, names: Mapping[str, str]) -> list[str]:
    keys = reloader.selecting_keys(kind, names)
    return [] if any(key in own for key in keys) else keys


def _is_reloaders(key: str) -> bool:
    return "reloader.stakater." in key.lower()
