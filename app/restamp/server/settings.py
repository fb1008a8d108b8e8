"""The server's settings. Each is a flag of `restamp serve` and a `RESTAMP_*` variable."""

import json
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator, model_validator

from restamp.errors import UserError
from restamp.model.installation import RELOADER_NAMES, InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import with_extra_kinds
from restamp.model.labels import parse_selector
from restamp.model.names import SOURCE_KINDS
from restamp.model.options import Mode, SourceOptions, WorkloadOptions
from restamp.model.times import parse_duration
from restamp.server.values import (
    ANY_CASE,
    COMMAS,
    PAIRS,
    AnnotationKey,
    Duration,
    HttpsUrl,
    KindEntry,
    LabelSelector,
    Name,
    Port,
    SecretUrl,
    checked_by,
    defaults_for,
    parse_defaults,
    parse_selected,
)

_SHORTEST_CERTIFICATE = 6

_RELOADER_VARIABLES = {
    "notify_url": "ALERT_WEBHOOK_URL",
    "notify_format": "ALERT_SINK",
    "notify_heading": "ALERT_ADDITIONAL_INFO",
    "notify_proxy": "ALERT_WEBHOOK_PROXY",
}


def _renames(flag: str) -> Any:
    return Field(RELOADER_NAMES[flag], description="Read in place of the default.")


class _Common:
    default_mode: Annotated[Literal["false", "annotated", "true"], ANY_CASE] = Field(
        "false",
        description="What namespaces without the label count as: false, annotated or true. Never "
        "covers kube-system.",
    )
    namespaces: Annotated[tuple[Name, ...], COMMAS] = Field(
        (), description="Watch only these namespaces. Roles in them are then enough."
    )
    observe: bool = Field(
        False,
        description="Report what restamp would do to each workload, and do none of it. No "
        "annotation overrides this.",
    )
    hold: bool = Field(
        False, description="Start no config rollout; report stale workloads as held."
    )
    settle: Duration = Field(
        "2s", description="How long a workload's sources must be quiet before it rolls."
    )
    rate: float = Field(
        50,
        ge=0,
        allow_inf_nan=False,
        description="The most writes a second to workloads, and to pods; 0 for no cap.",
    )
    log_level: Annotated[Literal["debug", "info", "warning", "error"], ANY_CASE] = Field(
        "info", description="debug, info, warning or error."
    )


class _Watched:
    namespaces_to_ignore: Annotated[tuple[Name, ...], COMMAS] = Field(
        (), description="Leave these namespaces alone."
    )
    namespace_selector: LabelSelector = Field(
        "", description="Leave alone the namespaces that this label selector does not match."
    )
    resource_label_selector: LabelSelector = Field(
        "", description="Watch only the sources that this label selector matches."
    )
    resources_to_ignore: Annotated[
        tuple[Literal["configmaps", "secrets"], ...], COMMAS, ANY_CASE
    ] = Field((), description="Never read this kind of source: configMaps or secrets.")
    ignored_workload_types: Annotated[tuple[str, ...], COMMAS, ANY_CASE] = Field(
        (), description="Leave these kinds alone, by resource name, such as jobs or cronjobs."
    )
    extra_kinds: Annotated[tuple[KindEntry, ...], COMMAS] = Field(
        (), description="More kinds of workload, each group/version/resource:path.to.template."
    )
    allow_cross_namespace: bool = Field(
        False, description="Let workloads watch other namespaces' sources without consent."
    )
    enable_csi_integration: bool = Field(
        False,
        description="Follow Secrets Store CSI rotation for workloads that ask. It reads the "
        "driver's objects, and pods.",
    )


class _Rollouts:
    workload_default: Annotated[tuple[str, ...], PAIRS, defaults_for(WorkloadOptions)] = Field(
        (),
        description="A setting for every workload, beneath its own and its namespace's, such "
        "as bake=5m.",
    )
    selected_defaults: Annotated[str, checked_by(parse_selected)] = Field(
        "",
        description="Settings for the workloads with some labels, above --workload-default, as "
        'JSON: [{"selector": "app=prometheus", "watch": "static"}].',
    )
    source_default: Annotated[tuple[str, ...], PAIRS, defaults_for(SourceOptions)] = Field(
        (),
        description="A setting for every source, beneath its own, such as bake=5m.",
    )
    max_concurrent_rollouts: int = Field(
        0,
        ge=0,
        description="The most config rollouts at once, not counting those past their deadline; 0 "
        "for no cap.",
    )


class _Writes:
    snapshots: Annotated[tuple[Literal["none", "configmaps", "secrets"], ...], COMMAS, ANY_CASE] = (
        Field(
            (),
            description="The kinds of source that snapshots may copy: configmaps, secrets, or "
            "none. Without it, whichever restamp has the permissions for.",
        )
    )
    snapshot_grace: Duration = Field(
        "5m", description="How long a copy must be unused before it is collected."
    )
    config_templates: Literal["on", "off"] = Field(
        "on", description="Whether ConfigTemplates are rendered: on or off."
    )
    create_jobs: Literal["on", "off"] = Field(
        "on", description="Whether restamp.dev/run-on-change may start Jobs: on or off."
    )
    evict_pods: bool = Field(
        False, description="Evict the old pods of those that have restamp.dev/strategy: evict."
    )
    patch_pods: bool = Field(
        False, description="Let restamp patch pods' annotations, for restamp.dev/sync-files."
    )


class _Notifications:
    notify_url: SecretUrl | None = Field(
        None, description="Post rollouts, failures and flapping here. Best set as a variable."
    )
    notify_folder: Path | None = Field(
        None,
        description="A folder of URLs, one a file, which is read again every 5 s. The file url "
        "stands in for --notify-url, and restamp.dev/notify chooses among the others.",
    )
    notify_format: Annotated[Literal["json", "slack", "teams", "gchat"], ANY_CASE] = Field(
        "json", description="json, slack, teams or gchat."
    )
    notify_heading: str = Field(
        "", description="Put before each message, such as a cluster's name."
    )
    notify_proxy: SecretUrl | None = Field(
        None, description="An HTTP proxy for notifications, in place of HTTPS_PROXY and NO_PROXY."
    )


class _Process:
    kubeconfig: str | None = Field(
        None,
        description="The kubeconfig to use. Without it: $KUBECONFIG or ~/.kube/config, then the "
        "pod's service account.",
    )
    namespace: Name = Field(
        "restamp-system", description="Where restamp keeps its key, certificates and Lease."
    )
    name: Name = Field(
        "restamp", description="The name of its MutatingWebhookConfiguration and its Service."
    )
    host: str = Field(
        "127.0.0.1", description="The address that both ports listen on. The image sets it to all."
    )
    port: Port = Field(8443, description="The webhook's port (HTTPS).")
    metrics_port: Port = Field(9090, description="The port of /metrics, /readyz, /healthz (HTTP).")
    webhook_url: HttpsUrl | None = Field(
        None,
        description="Run outside the cluster: create the namespace, and register this URL as the "
        "webhook.",
    )
    shutdown_delay: int = Field(
        0, ge=0, description="Seconds to go on serving after SIGTERM, while the Service forgets us."
    )
    log_format: Literal["json", "text"] = Field("json", description="json or text.")


class _Certificates:
    cert_lifetime: Duration = Field(
        "2160h", description="The life of a self-managed certificate. Its CA lives six times that."
    )
    tls_cert_file: Path | None = Field(
        None, description="Serve this certificate instead of a self-managed one. It is reloaded."
    )
    tls_key_file: Path | None = Field(None, description="The key of --tls-cert-file.")
    tls_ca_file: Path | None = Field(
        None, description="The CA of --tls-cert-file. Without it, caBundle is left to others."
    )
    client_ca_file: Path | None = Field(
        None, description="Accept only callers with a client certificate from this CA."
    )


class _Renames:
    auto_annotation: AnnotationKey = _renames("auto_annotation")
    configmap_annotation: AnnotationKey = _renames("configmap_annotation")
    secret_annotation: AnnotationKey = _renames("secret_annotation")
    configmap_auto_annotation: AnnotationKey = _renames("configmap_auto_annotation")
    secret_auto_annotation: AnnotationKey = _renames("secret_auto_annotation")
    auto_search_annotation: AnnotationKey = _renames("auto_search_annotation")
    search_match_annotation: AnnotationKey = _renames("search_match_annotation")
    ignore_annotation: AnnotationKey = _renames("ignore_annotation")
    pause_deployment_annotation: AnnotationKey = _renames("pause_deployment_annotation")
    configmap_exclude_annotation: AnnotationKey = _renames("configmap_exclude_annotation")
    secret_exclude_annotation: AnnotationKey = _renames("secret_exclude_annotation")
    secretproviderclass_annotation: AnnotationKey = _renames("secretproviderclass_annotation")
    secretproviderclass_auto_annotation: AnnotationKey = _renames(
        "secretproviderclass_auto_annotation"
    )
    secretproviderclass_exclude_annotation: AnnotationKey = _renames(
        "secretproviderclass_exclude_annotation"
    )


# The order in which `serve --help` and the reference show the settings.
FLAG_GROUPS = {
    "Common": tuple(_Common.__annotations__),
    "What is watched": tuple(_Watched.__annotations__),
    "Rollouts": tuple(_Rollouts.__annotations__),
    "What restamp may write": tuple(_Writes.__annotations__),
    "Notifications": tuple(_Notifications.__annotations__),
    "The process": tuple(_Process.__annotations__),
    "Certificates": tuple(_Certificates.__annotations__),
    "Other names for Reloader's annotations": tuple(_Renames.__annotations__),
}


class Settings(
    _Common,
    _Watched,
    _Rollouts,
    _Writes,
    _Notifications,
    _Process,
    _Certificates,
    _Renames,
    BaseModel,
):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @field_validator("port", mode="before")
    @classmethod
    def _not_a_service_link(cls, value: Any) -> Any:
        # For a Service named restamp, the kubelet sets RESTAMP_PORT=tcp://ADDRESS:443.
        is_link = isinstance(value, str) and value.startswith("tcp://")
        return cls.model_fields["port"].default if is_link else value

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.port == self.metrics_port:
            raise ValueError("--port and --metrics-port must differ")
        if bool(self.tls_cert_file) != bool(self.tls_key_file) or (
            self.tls_ca_file and not self.tls_cert_file
        ):
            raise ValueError("give both --tls-cert-file and --tls-key-file, or no --tls-* flag")
        if parse_duration(self.cert_lifetime) < _SHORTEST_CERTIFICATE:
            raise ValueError(f"--cert-lifetime must be at least {_SHORTEST_CERTIFICATE}s")
        if parse_duration(self.snapshot_grace) < 1:
            raise ValueError("--snapshot-grace must be at least 1s")
        if "none" in self.snapshots and set(self.snapshots) != {"none"}:
            raise ValueError("--snapshots: none cannot stand beside a kind")
        if len(set(self.resources_to_ignore)) == len(SOURCE_KINDS):
            raise ValueError("--resources-to-ignore can name configMaps or secrets, not both")
        known = sorted({"jobs", *(kind.resource for kind in with_extra_kinds(self.extra_kinds))})
        if unknown := set(self.ignored_workload_types) - set(known):
            raise ValueError(
                f"--ignored-workload-types: {min(unknown)!r} is not one of {', '.join(known)}"
            )
        return self

    def kinds(self) -> list[WorkloadKind]:
        kinds = with_extra_kinds(self.extra_kinds)
        return [kind for kind in kinds if kind.resource not in self.ignored_workload_types]

    def install(self) -> InstallSettings:
        ignored = self.resources_to_ignore
        return InstallSettings(
            own_namespace=self.namespace,
            default_mode=Mode(self.default_mode),
            namespaces=tuple(dict.fromkeys(self.namespaces)),
            ignored_namespaces=self.namespaces_to_ignore,
            namespace_selector=parse_selector(self.namespace_selector),
            source_selector=parse_selector(self.resource_label_selector),
            source_kinds=tuple(kind for kind in SOURCE_KINDS if f"{kind.lower()}s" not in ignored),
            allow_cross_namespace=self.allow_cross_namespace,
            hold=self.hold,
            observe=self.observe,
            follows_csi=self.enable_csi_integration,
            patch_pods=self.patch_pods,
            evict_pods=self.evict_pods,
            creates_jobs=self.create_jobs == "on",
            workload_defaults=parse_defaults(WorkloadOptions, self.workload_default),
            selected_defaults=parse_selected(self.selected_defaults),
            source_defaults=parse_defaults(SourceOptions, self.source_default),
            reloader_names={flag: getattr(self, flag) for flag in RELOADER_NAMES},
        )


# What decides which workloads roll for what. Nothing here names a namespace.
_PUBLISHED = {
    *("hold", "observe", "patch_pods", "evict_pods", "create_jobs", "enable_csi_integration"),
    *(
        "workload_default",
        "selected_defaults",
        "source_default",
        "default_mode",
        "allow_cross_namespace",
    ),
    *("extra_kinds", "ignored_workload_types", "resource_label_selector", "resources_to_ignore"),
    *RELOADER_NAMES,
}


def published(settings: Settings) -> str:
    """The settings that the commands need, as JSON for the Lease, which anyone may read."""
    # A default for `allow-namespaces`, or one that lists a foreign source, names other namespaces.
    defaults = {
        field: tuple(pair for pair in getattr(settings, field) if not _names_a_namespace(pair))
        for field in ("workload_default", "source_default")
    }
    if settings.install().source_defaults.allow_namespaces:  # `wait` must know that some may
        defaults["source_default"] += (f"allow-namespaces={settings.namespace}",)
    selected = [
        {
            name: value
            for name, value in entry.items()
            if name == "selector" or not _names_a_namespace(f"{name}={value}")
        }
        for entry in json.loads(settings.selected_defaults or "[]")
    ]
    return settings.model_copy(
        update=defaults | {"selected_defaults": json.dumps(selected) * bool(selected)}
    ).model_dump_json(include=_PUBLISHED, exclude_defaults=True)


def _names_a_namespace(pair: str) -> bool:
    name, _, value = pair.partition("=")
    return "allow-namespaces" in name or (
        name.strip().endswith(("secrets", "configmaps")) and "/" in value
    )


def flag_of(field: str) -> str:
    return "--" + field.replace("_", "-")


def _variables() -> dict[str, Any]:
    """Reads the RESTAMP_* variables. pydantic-settings would add 4 MiB of imports."""
    given = {name.lower(): value for name, value in os.environ.items() if value}
    return {f: given[name] for f in Settings.model_fields if (name := f"restamp_{f}") in given}


def _reloader_alerts() -> dict[str, Any]:
    """Reloader's ALERT_* variables, where restamp's own are not set."""
    if os.environ.get("ALERT_ON_RELOAD", "").strip().lower() != "true":
        return {}
    theirs = {field: os.environ.get(name, "") for field, name in _RELOADER_VARIABLES.items()}
    if (sink := theirs.pop("notify_format").strip().lower()) in ("slack", "teams", "gchat"):
        theirs["notify_format"] = sink
    return {k: v for k, v in theirs.items() if v and k not in _variables()}


def load_settings(flags: dict[str, Any]) -> Settings:
    theirs = _reloader_alerts()
    try:
        return Settings(**theirs | _variables() | flags)
    except ValidationError as error:
        fault = error.errors()[0]
        message = fault["msg"].removeprefix("Value error, ")
        if fault["loc"]:
            field = str(fault["loc"][0])
            variable = _RELOADER_VARIABLES[field] if field in theirs else f"RESTAMP_{field.upper()}"
            given = flag_of(field) if field in flags else variable
            got = "" if fault["type"] == "value_error" else f", not {fault['input']!r}"
            message = f"{given}: {message[0].lower()}{message[1:]}{got}"
        raise UserError(message) from None
