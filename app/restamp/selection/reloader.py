"""Reloader's annotations, with its precedence."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from restamp.model.installation import InstallSettings
from restamp.model.limits import LimitError
from restamp.model.memo import memoized
from restamp.model.names import PROVIDER_CLASS, RELOADER_STRATEGY, SOURCE_KINDS
from restamp.model.patterns import Pattern, literal_list, regex_list
from restamp.model.text import listing, quoted
from restamp.model.times import parse_duration
from restamp.model.workload import Workload
from restamp.selection.rules import Exclusion, PausePeriod, Rule, Selection

# What Go's strconv.ParseBool takes for true.
_TRUE = frozenset(("1", "t", "T", "true", "TRUE", "True"))

# A workload's annotations, its template's, and the names of Reloader's, as a memo's key.
_Pairs = tuple[tuple[tuple[str, str], ...], ...]


def read(workload: Workload, names: Mapping[str, str]) -> Selection:
    if not workload.options.given and not workload.template_options.given:
        return Selection()
    return _read(workload.id.kind.can_restart, _as_pairs(workload, names))


def read_classes(workload: Workload, names: Mapping[str, str]) -> Selection:
    return _read_classes(_as_pairs(workload, names))


def _as_pairs(workload: Workload, names: Mapping[str, str]) -> _Pairs:
    own, on_template = workload.options.given, workload.template_options.given
    return tuple(own.items()), tuple(on_template.items()), tuple(names.items())


@memoized(64 * 1024)
def _read_classes(pairs: _Pairs) -> Selection:
    own, on_template, names = map(dict, pairs)
    return _read_kind(own, on_template, PROVIDER_CLASS, names)


@memoized(256 * 1024)  # most workloads carry the same few annotations
def _read(can_restart: bool, pairs: _Pairs) -> Selection:
    own, on_template, names = map(dict, pairs)
    selection = Selection(
        restarts=can_restart and own.get(RELOADER_STRATEGY) == "restart",
        pause_period=_pause_period(own.get(names["pause_deployment_annotation"])),
    )
    for kind in SOURCE_KINDS:
        selection |= _read_kind(own, on_template, kind, names)
    return selection


def problems(workload: Workload, names: Mapping[str, str]) -> Iterator[str]:
    found = {**workload.template_options.given, **workload.options.given}
    for kind in (*SOURCE_KINDS, PROVIDER_CLASS):
        key = selecting_keys(kind, names)[0]
        if bad := _reload_list(key, found.get(key, "")).bad:
            yield f"{key}: skipped {listing(map(quoted, bad), 2)}, which is not an RE2 pattern"
    selection = read(workload, names)
    if selection.excess:
        yield selection.excess
    if (period := selection.pause_period) and period.problem:
        yield f"{names['pause_deployment_annotation']}: {period.problem}"


def not_honoured(workload: Workload, names: Mapping[str, str]) -> Iterator[str]:
    """Warns of what Reloader would do and restamp does not."""
    found = {**workload.template_options.given, **workload.options.given}
    is_undecided = "restamp.dev/run-on-change" not in found
    if workload.id.kind.starts_jobs and is_undecided and read(workload, names).rules:
        yield (
            "unlike Reloader, restamp starts no Job when a CronJob's config changes; set "
            'restamp.dev/run-on-change to "true" for that, or to "false" to drop this warning'
        )


def selecting_keys(kind: str, names: Mapping[str, str]) -> list[str]:
    """The annotations that select sources. On a pod template they count only as a fallback."""
    flags = (kind.lower(), "auto_search", "auto", f"{kind.lower()}_auto")
    return [names[f"{flag}_annotation"] for flag in flags]


def class_keys(names: Mapping[str, str]) -> tuple[str, str]:
    """The annotations that select only SecretProviderClasses: a list, and a switch."""
    return names["secretproviderclass_annotation"], names["secretproviderclass_auto_annotation"]


def exclusion_key(kind: str, names: Mapping[str, str]) -> str:
    return names[f"{kind.lower()}_exclude_annotation"]


class _ReloadList(NamedTuple):
    good: Sequence[Pattern] = ()
    bad: Sequence[str] = ()
    excess: str | None = None


@memoized(128 * 1024)
def _reload_list(key: str, value: str) -> _ReloadList:
    try:
        return _ReloadList(*regex_list(value))
    except LimitError as error:
        return _ReloadList(excess=f"{key}: {error}")


def _pause_period(written: str | None) -> PausePeriod | None:
    try:
        return PausePeriod(written, parse_duration(written)) if written else None
    except ValueError as error:
        return PausePeriod(written or "", problem=str(error))


def _read_kind(
    own: Mapping[str, str], on_template: Mapping[str, str], kind: str, names: Mapping[str, str]
) -> Selection:
    reload, search, *autos = selecting_keys(kind, names)
    on_workload = any(key in own for key in (reload, search, *autos))
    found = own if on_workload else on_template

    listed = _reload_list(reload, found.get(reload, ""))
    rules = [Rule(kind, reload, pattern, whole=True) for pattern in listed.good]
    rules += [Rule(kind, key) for key in autos if found.get(key) in _TRUE]
    if found.get(search) == "true":
        rules.append(Rule(kind, search, mark=names["search_match_annotation"]))
    exclude = exclusion_key(kind, names)
    try:
        # Reloader 2 reads it from the pod template too.
        excluded = literal_list(own.get(exclude, on_template.get(exclude, "")))
    except LimitError as error:
        return Selection(excess=f"{exclude}: {error}")
    return Selection(
        tuple(rules),
        tuple(Exclusion(kind, exclude, pattern) for pattern in excluded),
        frozenset([kind] if any(found.get(key) for key in autos) else []),
        excess=listed.excess,
    )


def asks_reloader(workload: Workload, install: InstallSettings) -> bool:
    """Whether Reloader's annotations opt the workload in for its SecretProviderClasses."""
    can = install.follows_csi and workload.store_volumes is not None
    return can and bool(read_classes(workload, install.reloader_names).rules)
