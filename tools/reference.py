"""The reference pages, made from the code."""

from prometheus_client import CollectorRegistry

from restamp.metrics import MOST_NAMESPACES, OTHER_NAMESPACES, Metrics
from restamp.model.options import NamespaceOnlyOptions, SourceOptions, WorkloadOptions, settings_of
from restamp.server.settings import FLAG_GROUPS, Settings, flag_of

NOTE = "<!-- Made by `make generate`. Edit the code, not this page. -->"


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(
        "| " + " | ".join(str(cell).replace("|", "\\|") for cell in line) + " |" for line in lines
    )


def page(title, *parts):
    return "\n\n".join([NOTE, f"# {title}", *parts]) + "\n"


def flags():
    def row(name):
        field = Settings.model_fields[name]
        return (
            f"`{flag_of(name)}`",
            f"`{field.default}`" if field.default else "",
            field.description,
        )

    def group(title, names):
        rows = list(map(row, names))
        # A meaning that every flag shares is the title's.
        width = 3 if len({meaning for *_, meaning in rows}) > 1 else 2
        header = ("Flag", "Default", "Meaning")[:width]
        return f"## {title}\n\n{table(header, (each[:width] for each in rows))}"

    return page(
        "Flags of `restamp serve`",
        "Each flag is also a variable: `--metrics-port` is `RESTAMP_METRICS_PORT`. The flag wins.\n"
        "Lists take commas, or the flag more than once. Durations are Go's: `200ms`, `1h30m`.",
        *(group(title, names) for title, names in FLAG_GROUPS.items()),
    )


def annotations():
    def on(options):
        rows = [(f"`{key}`", s.values, s.meaning) for key, s in settings_of(options).items()]
        return table(("Annotation", "Values", "Meaning"), rows)

    modes = [
        ("`true`", "Every workload, except those that a controller owns and that do not opt in."),
        ("`annotated`", "Those that opt in, by restamp's, Reloader's or Wave's annotations."),
        ("`false`", "None."),
        ("no label", "As `--default-mode` says; by default none."),
    ]
    written = [
        ("`restamp.dev/config-hash`", "pod template", "The stamp. A new one rolls the pods."),
        ("`restamp.dev/snapshots`", "pod template", "The copies that its pods use."),
        ("`restamp.dev/copy-of`", "copy", "Its source. It also has the label `restamp.dev/copy`."),
        ("`restamp.dev/sources`", "workload", "The [record](formats.md#the-record)."),
        ("`state.restamp.dev/nudged`", "pod", "The last refresh by `sync-files`."),
        ("`kubernetes.io/change-cause`", "workload", "A rollout's cause, unless you set your own."),
    ]
    return page(
        "Labels and annotations",
        "The [glossary](../architecture.md#words) explains words such as *source* and *stamp*.",
        "A list looks like `db, shared/ca, dashboard-*`. Its entries are `[namespace/]name`,\n"
        "split on commas or line breaks, and `*` in a name is a wildcard.\n"
        "`name[key, key]` selects\n"
        "[those keys alone](../selection.md#single-keys).\n"
        "Keywords ignore case and spaces. A key or value that means nothing\n"
        "gets a warning with the nearest right spelling. Durations are Go's, such as `30s` or\n"
        "`1h30m`; there is no `d`.",
        "## The namespace label `restamp.dev/enabled`",
        table(("Value", "Workloads managed"), modes),
        "## On a workload",
        "These also count [on a pod template, on a namespace and in the chart's `defaults`]"
        "(../selection.md#charts-that-are-not-yours).",
        on(WorkloadOptions),
        "## On a namespace only",
        on(NamespaceOnlyOptions),
        "## On a Secret or ConfigMap",
        "`--source-default` and the chart's `defaults.source` give defaults for these.",
        on(SourceOptions),
        "## Written by restamp",
        table(("Annotation", "On", "Meaning"), written),
    )


def monitoring():
    rows = [
        (
            f"`{family.name}{'_total' * (family.type == 'counter')}`",
            family.type,
            ", ".join(metric._labelnames),
            family.documentation,
        )
        for metric in vars(Metrics(CollectorRegistry())).values()
        if hasattr(metric, "describe")
        for family in metric.describe()
    ]
    routes = [
        ("`/healthz`", "No task of the process has died. It does not depend on the API server."),
        (
            "`/readyz`",
            "The certificate is valid, the webhook is registered, the caches are filled, the API "
            "server and its watches have not failed for 15 s, and no shutdown has begun. A 503 "
            "says which is not so.",
        ),
        ("`/metrics`", "Always."),
    ]
    return page(
        "Metrics, probes and Events",
        "## Routes on the metrics port",
        table(("Route", "Gives 200 when"), routes),
        "## Metrics",
        table(("Metric", "Type", "Labels", "Meaning"), rows),
        "Ages count from when the replica first saw the problem, so a restart resets them.",
        f"The first {MOST_NAMESPACES} namespaces have a `workload_namespace` of their own, and the "
        f"rest share `{OTHER_NAMESPACES}`.\nA namespace that is deleted frees its place.",
        "## Events",
        table(
            ("Reason", "Meaning"),
            [
                (
                    "`ConfigChanged`",
                    "A config rollout. The message names the sources and, where known, "
                    "the keys and who wrote them.",
                ),
                ("`HoldEnded`", "A hold no longer applies."),
                ("`Resolved`", "Another [reason](statuses.md) no longer applies."),
                ("`WouldNotRoll`", "Reloader or Wave rolled an observed workload needlessly."),
                ("`NoSnapshot`", "The workload asks for a copy or for rollback, and lacks it."),
                ("`ReleaseStopped`", "On a source: its staged rollout has stopped at a failure."),
                ("`Evicting`", "restamp has evicted the old pod that the message names."),
                ("`SettingIgnored`", "An annotation means nothing, or is not honoured."),
            ],
        ),
        "The other Events say [why a workload is not on its current config](statuses.md). While\n"
        "such a reason lasts, a new Event repeats it about every 20 minutes, since the API server\n"
        "keeps one for an hour. The same goes for `SettingIgnored`, `NoSnapshot` and a failing\n"
        "ConfigTemplate. No repeat is notified.",
    )
