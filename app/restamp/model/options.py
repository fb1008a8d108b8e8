"""Every setting that users give restamp: where it stands, its values and its meaning."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple, Self, cast

from restamp.model import limits, names, values
from restamp.model.labels import Selector
from restamp.model.limits import LimitError
from restamp.model.memo import memoized
from restamp.model.names import SOURCE_KINDS
from restamp.model.patterns import NameList, Pattern
from restamp.model.times import parse_duration
from restamp.model.values import (
    BadValueError,
    Freeze,
    Stages,
    Window,
    nearest,
    one_of,
    parse_end,
    parse_stages,
    parse_window,
)

# Longer than any value but a list's.
_SHORT = 256
# How many unknown annotations get a "did you mean". Each guess takes a millisecond.
_MOST_GUESSES = 5


SOURCE_PACING = [names.PREFIX + name for name in ("hold", "max-concurrent", "stages", "bake")]


class Setting(NamedTuple):
    parse: Callable[[str], object]
    values: str
    meaning: str


def _setting(parse: Callable[[str], object], values: str, meaning: str) -> Any:
    """Declares a setting: the field `min_interval` is read from `restamp.dev/min-interval`.

    The field is None if the annotation is absent or unreadable.
    """
    return field(default=None, compare=False, metadata={"setting": Setting(parse, values, meaning)})


def _keyword(choices: str, meaning: str) -> Any:
    words = choices.split()
    return _setting(one_of(*words), ", ".join(f"`{word}`" for word in words), meaning)


def _switch(meaning: str) -> Any:
    return _setting(values.boolean, "`true`, `false`", meaning)


def _duration(meaning: str) -> Any:
    return _setting(parse_duration, "duration", meaning)


def _list(meaning: str) -> Any:
    return _setting(values.source_names, "list", meaning)


@dataclass(frozen=True, slots=True)
class Options:
    # The raw annotations that are meant for restamp, Reloader or Wave.
    given: Mapping[str, str] = field(default_factory=dict)
    # What is wrong with `given`, by annotation, each with its fix.
    problems: Mapping[str, str] = field(default_factory=dict, compare=False)
    # Set if `given` is past a limit, and also in `problems`. Some annotations are then not read.
    excess: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, str], prefix: str = names.PREFIX) -> Self:
        if excess := _excess(given):
            some = cls.parse(_kept_past_limit(given, settings_of(cast(type, cls), prefix)), prefix)
            return replace(some, problems={"": excess}, excess=excess)
        return cast(Self, _parse(cast(type, cls), tuple(given.items()), prefix))

    def over(self, defaults: Self) -> Self:
        """Returns these options, with `defaults` for the annotations that are not given."""
        if defaults.excess and not self.excess:
            return replace(
                self.over(replace(defaults, excess=None)),
                excess=f"in its defaults: {defaults.excess}",
            )
        if self.excess or not defaults.given:
            return self
        return self.parse({**defaults.given, **self.given})


_INCLUDE = (
    "Watch these {} instead of all the pod's references, of both kinds. Where the pod uses only "
    "some keys of one, only those count."
)
_EXTRA = "Also watch every key of these {}, used or not. They need not exist."
_EXCLUDE = "Do not watch these {}. Applied last."
_BAKE = (
    "How long {} must stay healthy, with no container restart, [to be good](../stages.md#baking). "
    "The longest that applies wins."
)


@dataclass(frozen=True, slots=True)
class WorkloadOptions(Options):
    enabled: str | None = _keyword(
        "true false only-annotated",
        "Whether restamp manages the workload. `only-annotated` watches only those of the pod's "
        "sources that carry `restamp.dev/trigger`.",
    )
    watch: str | None = _keyword(
        "all static",
        "`static` watches only what the kubelet never refreshes: variables and `subPath` mounts. "
        "For apps that reload their own files.",
    )
    include_secrets: NameList | None = _list(_INCLUDE.format("Secrets"))
    include_configmaps: NameList | None = _list(_INCLUDE.format("ConfigMaps"))
    extra_secrets: NameList | None = _list(_EXTRA.format("Secrets"))
    extra_configmaps: NameList | None = _list(_EXTRA.format("ConfigMaps"))
    exclude_secrets: NameList | None = _list(_EXCLUDE.format("Secrets"))
    exclude_configmaps: NameList | None = _list(_EXCLUDE.format("ConfigMaps"))
    sync_files: bool | None = _switch(
        "When a mounted source changes and no rollout follows, [make the kubelet update the files "
        "now](../selection.md#updating-files-without-a-restart)."
    )
    csi: bool | None = _switch(
        "Also roll when a [Secrets Store CSI](../selection.md#secrets-store-csi) volume rotates."
    )
    run_on_change: bool | None = _switch(
        "On a CronJob: start one Job for each config change, unless it is suspended."
    )
    settle: float | None = _duration(
        "How long the workload's sources must be quiet before it rolls. Overrides `--settle`. "
        "Raise it for releases with slow hooks or waves."
    )
    hold: bool | None = _switch(
        "Do not roll the workload for a config change until the hold is lifted."
    )
    observe: bool | None = _switch(
        "[Report what restamp would do](../migrating.md#observe-mode), and do none of it. A value "
        "that cannot be read counts as `true`."
    )
    min_interval: float | None = _duration("The least time between config rollouts.")
    window: Window | None = _setting(
        parse_window,
        "`CRON for DURATION [ZONE]`",
        "Start config rollouts only then: `0 2 * * 1-5 for 2h Europe/Berlin`. Without a zone, UTC.",
    )
    bake: float | None = _duration(_BAKE.format("a config rollout"))
    order: int | None = _setting(
        values.whole,
        "number",
        "Among the consumers of a changed source, [lower numbers](../stages.md#order) are good "
        "before higher ones start. Default 0.",
    )
    strategy: str | None = _keyword(
        "stamp evict",
        "`evict` [evicts old pods one at a time](../kinds.md#eviction) where a stamp replaces "
        "none. It may also be a label of the pods.",
    )
    snapshot: str | None = _keyword(
        "none configmaps all",
        "Run each revision's pods on immutable copies of these sources, so that a rollback brings "
        "config back. It takes effect with the next rollout.",
    )
    on_failure: str | None = _keyword(
        "none rollback",
        "With snapshots: a config rollout that passes its deadline or fails its bake goes back to "
        "the last healthy revision.",
    )
    progress_deadline: float | None = _duration(
        "The rollout deadline of a StatefulSet or DaemonSet, which has none itself. Default 10m."
    )

    @property
    def observes(self) -> bool:
        """Whether observe mode is on. An unreadable value is on: a rollout cannot be undone."""
        return "restamp.dev/observe" in self.given and self.observe is not False

    def has_list(self, verb: str) -> bool:
        return any(getattr(self, f"{verb}_{kind.lower()}s") is not None for kind in SOURCE_KINDS)

    def listed(self, verb: str, prefix: str = names.PREFIX) -> list[tuple[str, str, Pattern]]:
        """The source kind, annotation and pattern of each `include`, `extra` or `exclude` entry."""
        return [
            (kind, f"{prefix}{verb}-{kind.lower()}s", pattern)
            for kind in (SOURCE_KINDS if self.given else ())
            for pattern in getattr(self, f"{verb}_{kind.lower()}s") or ()
        ]


@dataclass(frozen=True, slots=True)
class SourceOptions(Options):
    trigger: bool | None = _switch("Marks the source for `only-annotated` workloads.")
    ignore: bool | None = _switch("No workload watches this source, whatever its annotations say.")
    allow_namespaces: NameList | None = _setting(
        values.namespace_names,
        "list of namespaces",
        "Workloads in these namespaces may watch the source.",
    )
    max_concurrent: int | None = _setting(
        values.positive,
        "number",
        "When the source changes, at most this many of its consumers roll at once.",
    )
    stages: Stages | None = _setting(
        parse_stages,
        "`1, 10%, 100%`",
        "The source's consumers roll in [stages](../stages.md) of these cumulative sizes, each "
        "good before the next.",
    )
    bake: float | None = _duration(_BAKE.format("a rollout for this source"))
    hold: bool | None = _switch("Start no rollout that would deliver a change of this source.")
    snapshot: str | None = _keyword(
        "none", "Make no copy of this source, whatever its consumers ask."
    )

    @property
    def pacing(self) -> dict[str, str]:
        """The annotations that decide when the source's consumers roll, with long values cut."""
        return {key: self.given[key][:_SHORT] for key in SOURCE_PACING if key in self.given}

    @property
    def refuses_copies(self) -> bool:
        """Whether the source opts out of snapshots. Any value does: a copy cannot be taken back."""
        return "restamp.dev/snapshot" in self.given


@dataclass(frozen=True, slots=True)
class NamespaceOnlyOptions(Options):
    freeze: float | None = _setting(
        parse_end,
        "`true`, `false`, or an RFC 3339 end",
        "[Start no config rollout](../holds.md#freezing), whatever a workload says. On restamp's "
        "own namespace it stops the whole installation.",
    )
    freeze_except: Selector | None = _setting(
        values.label_selector,
        "label selector",
        "Changes of the sources with these labels [pass the freeze](../holds.md#freezing).",
    )
    freeze_reason: str | None = _setting(str, "text", "Shown with the hold `Frozen`.")
    notify: str | None = _setting(
        values.secret_key,
        "name",
        "Also [notify](../on-call.md#notify-a-team) the URL under this key of the "
        "installation's Secret.",
    )


class Mode(StrEnum):
    ALL = "true"
    ANNOTATED = "annotated"
    NONE = "false"


class NamespaceOptions(NamedTuple):
    mode: Mode = Mode.NONE
    # Whether the API server calls the webhook for writes in this namespace.
    is_called: bool = False
    defaults: WorkloadOptions = WorkloadOptions()
    label: str | None = None
    # Outside the scope that the flags give this installation.
    is_excluded: bool = False
    # Reloader's and Wave's annotations on the namespace, for a warning: they are not defaults.
    unread: str = ""
    own: NamespaceOnlyOptions = NamespaceOnlyOptions()
    # The namespace's own freeze, or the installation's if that lasts longer.
    freeze: Freeze | None = None
    # A problem for each setting that is written as a label.
    as_labels: tuple[str, ...] = ()
    # Those of `defaults` that are its own annotations, and not the installation's.
    annotated: frozenset[str] = frozenset()

    def defaults_for(self, selected: Mapping[str, str]) -> WorkloadOptions:
        """With a workload's settings by label selector, which yield to any annotation."""
        if not selected or self.defaults.excess:
            return self.defaults
        above = {key: value for key, value in selected.items() if key not in self.annotated}
        return WorkloadOptions.parse({**self.defaults.given, **above})

    def problems(self, notify_routes: Collection[str]) -> list[str]:
        found = self.mistakes
        if self.own.notify and self.own.notify not in notify_routes:
            found.append(
                f"on the namespace: restamp.dev/notify: restamp has no URL named "
                f"{self.own.notify}; ask for that key in its notifications.secretName"
            )
        return found

    @property
    def mistakes(self) -> list[str]:
        found = [*self.defaults.problems.values(), *self.own.problems.values(), *self.as_labels]
        if self.unread:
            found.append(f"{self.unread} has no effect here; it belongs on a workload")
        problems = [f"on the namespace: {problem}" for problem in found]
        try:
            one_of(*Mode)(Mode.NONE if self.label is None else self.label)
        except BadValueError as error:
            problems.append(f"namespace label {names.NAMESPACE_LABEL}: {error}")
        return problems


@cache
def settings_of(options: type, prefix: str = names.PREFIX) -> dict[str, Setting]:
    found = (entry for entry in fields(options) if entry.metadata)
    return {prefix + entry.name.replace("_", "-"): entry.metadata["setting"] for entry in found}


_HOMES = dict.fromkeys(settings_of(SourceOptions), "source")
_HOMES |= dict.fromkeys(settings_of(WorkloadOptions), "workload")
_HOMES |= dict.fromkeys(settings_of(NamespaceOnlyOptions), "namespace")


def looks_like_ours(key: str) -> bool:
    """Whether an annotation is meant as a restamp setting, even under `restamp.io/`."""
    return key.lower().startswith(("restamp.", "restamp/")) and key not in names.WRITTEN_BY_US


def _excess(given: Mapping[str, str]) -> str | None:
    size = sum(map(len, given)) + sum(map(len, given.values()))
    return limits.SETTINGS.excess(len(given), "it") or limits.SETTINGS_TEXT.excess(size, "it")


def _kept_past_limit(given: Mapping[str, str], known: Mapping[str, Setting]) -> dict[str, str]:
    """The short annotations to keep past a limit, so that opting out and marking still work."""
    short = [key for key, value in given.items() if max(len(key), len(value)) <= _SHORT]
    short.sort(key=lambda key: (key not in known, looks_like_ours(key)))
    return {key: given[key] for key in short[: limits.SETTINGS.most]}


def _spellings(options: type, settings: Mapping[str, Setting]) -> list[str]:
    """The names to suggest for a typo.

    A namespace's annotations are parsed as a workload's, so the namespace's own settings are
    included.
    """
    return [*settings, *(settings_of(NamespaceOnlyOptions) if options is WorkloadOptions else ())]


@memoized(512 * 1024)  # most objects carry the same few annotations, and share one result
def _parse(options: type, pairs: tuple[tuple[str, str], ...], prefix: str) -> Any:
    settings, parsed, problems = settings_of(options, prefix), {}, {}
    excess = None
    for key, value in pairs:
        if key in settings:
            name = key.removeprefix(prefix).replace("-", "_")
            try:
                parsed[name] = settings[key].parse(value)
            except LimitError as error:
                excess = problems[key] = f"{key}: {error}"
            except ValueError as error:
                parsed[name], problems[key] = getattr(error, "usable", None), f"{key}: {error}"
        elif home := _HOMES.get(key):
            problems[key] = f"{key} has no effect here; it belongs on a {home}"
        elif looks_like_ours(key) and key != names.COPY_OF:
            problems[key] = f"unknown annotation {key}"
            if len(problems) <= _MOST_GUESSES:
                problems[key] += f"; did you mean {nearest(key, _spellings(options, settings))}?"
    return options(dict(pairs), problems, excess, **parsed)
