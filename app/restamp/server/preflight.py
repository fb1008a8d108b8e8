"""Checks at start for problems, such as missing permissions, that would fail less clearly later."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product, starmap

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
_NO_STATUSES = "no workload is called current, and a restart forgets what pods have"


@dataclass(frozen=True)
class Preflight:
    client: Client
    settings: Settings

    async def missing_permissions(self) -> list[Permission]:
        return await lacking(self.client, _needed(self.settings))

    async def check_access(self) -> None:
        _refuse(await self.missing_permissions())

    async def may_watch_pods(self) -> bool:
        return not await self._lacks(("list", "watch"), PODS)

    async def may_keep_statuses(self) -> bool:
        verbs = (*_READ, "create", "update", "delete")
        return not await self._lacks(verbs, *definitions.DEFINITIONS)

    async def copyable_kinds(self) -> list[str]:
        """Returns the kinds of source that snapshots may copy.

        A kind that --snapshots names raises UserError if permissions are missing. Without the
        flag, the permissions decide.
        """
        asked, kinds = self.settings.snapshots, []
        for kind in self.settings.install().source_kinds:
            if asked and SOURCES[kind].plural not in asked:
                continue
            missing = await self._lacks(("create", "delete"), SOURCES[kind])
            missing += await self._lacks(("list",), PODS, REPLICA_SETS, CONTROLLER_REVISIONS)
            _refuse(missing if asked else [])
            kinds += [] if missing else [kind]
        return kinds

    async def ensure_namespace(self) -> None:
        """Creates restamp's namespace, for a restamp that runs outside the cluster."""
        name = self.settings.namespace
        # With only Roles, the read is forbidden. If the namespace is missing, a later step says so.
        with SuppressStatus(403):
            if not await self.client.get(NAMESPACES.path(name=name)):
                await self.client.create(NAMESPACES.path(), {"metadata": {"name": name}})

    async def switched_off(self) -> dict[str, str]:
        """Maps each chart value that is off, mostly by permissions, to what does not work."""
        client, settings, off = self.client, self.settings, {}
        if not await self.may_watch_pods():
            off["readPods"] = _NO_PODS
        if any(kind.starts_jobs for kind in settings.kinds()):
            if settings.create_jobs == "off" or await self._lacks(("create",), JOBS):
                off["createJobs"] = "restamp.dev/run-on-change starts no Job"
            elif await self._lacks(("get",), JOBS):
                off["trackJobs"] = "concurrencyPolicy does not count the Jobs of run-on-change"
        own = settings.namespace
        if await lacking(client, [Permission("get", NAMESPACES, own, own)]):
            off["readOwnNamespace"] = "restamp.dev/freeze on restamp's own namespace stops nothing"
        if not settings.enable_csi_integration and await Discovery(client).serves(CLASS_MOUNTS):
            off["enableCSIIntegration"] = "no workload rolls for a Secrets Store CSI rotation"
        if not await definitions.are_served(client):
            off["statusDefinitions"] = f"without the CRDs of its status objects, {_NO_STATUSES}"
        if not await self.may_keep_statuses():
            off["statusPermissions"] = f"without permission for its status objects, {_NO_STATUSES}"
        return off

    async def _lacks(self, verbs: Iterable[str], *resources: Resource) -> list[Permission]:
        """Those of these permissions that are missing anywhere in restamp's scope."""
        scope = self.settings.install().namespaces or ("",)
        return await lacking(self.client, starmap(Permission, product(verbs, resources, scope)))


def _refuse(missing: list[Permission]) -> None:
    if missing:
        raise UserError(
            f"missing permission to {listing(missing, 4)}; grant it to this account, as the Helm "
            "chart's RBAC does"
        )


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
