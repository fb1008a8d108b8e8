"""The server's settings, as far as the commands need them."""

import json
import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from typing import TYPE_CHECKING

from restamp.errors import SuppressStatus, UserError
from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import BUILT_IN_KINDS
from restamp.model.objects import annotations, entries, mapping, text

if TYPE_CHECKING:
    from restamp.kube.client import Client

Installation = tuple[InstallSettings, Sequence[WorkloadKind]]


@cache
def installation() -> Installation:
    """With no cluster: the defaults, or `RESTAMP_*` variables such as RESTAMP_EXTRA_KINDS."""
    if not any(name.startswith("RESTAMP_") for name in os.environ):
        return InstallSettings(), BUILT_IN_KINDS
    return _with_settings({})


async def published_installation(client: "Client", namespace: str) -> Installation:
    """What the leader has published in its Lease, over the variables."""
    from restamp.kube import lease
    from restamp.kube.resources import LEASES

    usual = installation()
    home = await _home_of(client, namespace) or usual[0].own_namespace
    published = {}
    with SuppressStatus(403), suppress(ValueError):
        obj = await client.get(LEASES.path(home, lease.NAME)) or {}
        published = mapping(json.loads(annotations(obj).get(lease.SETTINGS, "{}")))
    if not published and home == usual[0].own_namespace:
        return usual
    return _with_settings(published | {"namespace": home})


async def _home_of(client: "Client", namespace: str) -> str | None:
    """The namespace of the installation that has written a WorkloadStatus here, or anywhere."""
    from restamp.kube.resources import WORKLOAD_STATUSES

    for where in dict.fromkeys((namespace, "")):
        with SuppressStatus(403, 404):
            reply = await client.request(
                "GET", WORKLOAD_STATUSES.path(where), params={"limit": "1"}
            )
            for obj in entries(reply.body, "items"):
                return text(mapping(obj, "status"), "home")
    return None


def _with_settings(given: dict[str, object]) -> Installation:
    from restamp.server.settings import Settings, load_settings

    try:
        # A later release may publish settings that this one does not know.
        settings = load_settings({k: v for k, v in given.items() if k in Settings.model_fields})
    except UserError as error:
        if not given:
            raise
        raise UserError(f"{error}; that is the server's setting, so use its release") from None
    return settings.install(), settings.kinds()
