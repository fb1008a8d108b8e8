"""Checks at start for problems, such as missing permissions, that would fail less clearly later."""

from collections.abc import Iterator

from restamp.errors import SuppressStatus, UserError
from restamp.kube import lease
from restamp.kube.access import Permission, lacking
from restamp.kube.client import Client
from restamp.kube.discovery import Discovery
from restamp.kube.resources import (
    CLASS_MOUNTS,
    CONTROLLER_REVISIONS,
    EVENTS,
    JOBS,
    LEASES,
    NAMESPACES,
    PODS,
    PROVIDER_CLASSES,
    REPLICA_SETS,
    SECRETS,
    SOURCES,
    WEBHOOK_CONFIGURATIONS,
    Resource,
)
from restamp.model.kinds.table import BUILT_IN_KINDS, CORE_KINDS
from restamp.model.text import listing
from restamp.server import definitions
from restamp.server.settings import Settings
from restamp.webhook.certificates.controller import KEY_SECRET, TLS_SECRET

_READ = ("get", "list", "watch")
_NO_PODS = (
    "restamp rolls by records alone, a bake sees no restarts, and no workload is proved current"
)
_NO_JOBS = "restamp.dev/run-on-change starts no Job"
_NO_STATUSES = "restamp rolls by records alone, and cannot prove what pods have"


async def missing_permissions(client: Client, settings: Settings) -> list[Permission]:
    return await lacking(client, _needed(settings))


async def switched_off(client: Client, settings: Settings) -> dict[str, str]:
    """Maps each chart value that is off, mostly judged by permissions, to what does not work."""
    costs: dict[str, tuple[str, Resource, str]] = {}
    if has_cron_jobs := any(kind.starts_jobs for kind in settings.kinds()):
        costs["createJobs"] = ("create", JOBS, _NO_JOBS)
        cost = "concurrencyPolicy does not count the Jobs of run-on-change"
        costs["trackJobs"] = ("get", JOBS, cost)
    scope = settings.install().namespaces or ("",)
    off = {
        value: cost
        for value, (verb, resource, cost) in costs.items()
        if await lacking(client, (Permission(verb, resource, where) for where in scope))
    }
    if not await may_watch_pods(client, settings):
        off = {"readPods": _NO_PODS} | off
    if has_cron_jobs and (settings.create_jobs == "off" or "createJobs" in off):
        off["createJobs"] = _NO_JOBS
        off.pop("trackJobs", None)
    if await lacking(
        client, [Permission("get", NAMESPACES, settings.namespace, settings.namespace)]
    ):
        off["readOwnNamespace"] = "restamp.dev/freeze on restamp's own namespace stops nothing"
    if not settings.enable_csi_integration and await Discovery(client).serves(CLASS_MOUNTS):
        off["enableCSIIntegration"] = "no workload rolls for a Secrets Store CSI rotation"
    if not await definitions.are_served(client):
        off["statusDefinitions"] = f"without the CRDs of its status objects, {_NO_STATUSES}"
    if not await may_keep_statuses(client, settings):
        off["statusPermissions"] = f"without permission for its status objects, {_NO_STATUSES}"
    return off


async def may_keep_statuses(client: Client, settings: Settings) -> bool:
    """Whether restamp may read and write both kinds of status object in its whole scope."""
    wanted = (
        Permission(verb, resource, where)
        for verb in (*_READ, "create", "update", "delete")
        for resource in definitions.DEFINITIONS
        for where in settings.install().namespaces or ("",)
    )
    return not await lacking(client, wanted)


async def may_watch_pods(client: Client, settings: Settings) -> bool:
    scope = settings.install().namespaces or ("",)
    wanted = (Permission(verb, PODS, where) for verb in ("list", "watch") for where in scope)
    return not await lacking(client, wanted)


async def check_access(client: Client, settings: Settings) -> None:
    _refuse(await missing_permissions(client, settings))


async def copyable_kinds(client: Client, settings: Settings) -> list[str]:
    """Returns the kinds of source that snapshots may copy.

    A kind that --snapshots names raises UserError if permissions are missing. Without the flag, the
    permissions decide.
    """
    install, kinds = settings.install(), []
    for kind in install.source_kinds:
        if settings.snapshots and SOURCES[kind].plural not in settings.snapshots:
            continue
        wanted = [("create", SOURCES[kind]), ("delete", SOURCES[kind])]
        wanted += [("list", resource) for resource in (PODS, REPLICA_SETS, CONTROLLER_REVISIONS)]
        scope = install.namespaces or ("",)
        missing = await lacking(client, (Permission(*p, where) for p in wanted for where in scope))
        _refuse(missing if settings.snapshots else [])
        kinds += [] if missing else [kind]
    return kinds


def _refuse(missing: list[Permission]) -> None:
    if missing:
        raise UserError(
            f"missing permission to {listing(missing, 4)}; grant it to this account, as the Helm "
            "chart's RBAC does"
        )


async def ensure_namespace(client: Client, settings: Settings) -> None:
    """Creates restamp's namespace, if restamp runs outside the cluster."""
    # With only Roles, the read is forbidden. If the namespace is missing, a later step says so.
    with SuppressStatus(403):
        if settings.webhook_url and not await client.get(NAMESPACES.path(name=settings.namespace)):
            await client.create(NAMESPACES.path(), {"metadata": {"name": settings.namespace}})


def _needed(settings: Settings) -> Iterator[Permission]:
    install, own = settings.install(), settings.namespace
    for where in install.namespaces or ("",):
        for verb in ("get",) if where else _READ:
            yield Permission(verb, NAMESPACES, where, where)
        for source_kind in install.source_kinds:
            yield from (Permission(verb, SOURCES[source_kind], where) for verb in _READ)
        for kind in settings.kinds():
            # A built-in extension may never be installed, so it needs no permission yet.
            if kind in CORE_KINDS or kind not in BUILT_IN_KINDS:
                yield from (Permission(v, Resource.of(kind), where) for v in (*_READ, "patch"))
        if settings.patch_pods or settings.evict_pods or install.follows_csi:
            yield from (Permission(verb, PODS, where) for verb in ("list", "watch"))
        if settings.patch_pods:
            yield Permission("patch", PODS, where)
        if settings.evict_pods:
            yield Permission("create", PODS._replace(plural="pods/eviction"), where)
        yield from (Permission(verb, EVENTS, where) for verb in ("get", "create"))
        if install.follows_csi:
            for resource in (PROVIDER_CLASSES, CLASS_MOUNTS):
                yield from (Permission(verb, resource, where) for verb in ("list", "watch"))
    for name in (KEY_SECRET,) if settings.tls_cert_file else (KEY_SECRET, TLS_SECRET):
        yield from (Permission(verb, SECRETS, own, name) for verb in (*_READ, "update"))
    yield from (Permission(verb, LEASES, own, lease.NAME) for verb in ("get", "update"))
    yield from (Permission("create", resource, own) for resource in (SECRETS, LEASES))
    for verb in (*_READ, "update"):
        yield Permission(verb, WEBHOOK_CONFIGURATIONS, name=settings.name)
