"""Which optional resources the cluster serves. Asking needs no permission, unlike watching CRDs."""

import asyncio
from collections import defaultdict

from restamp.kube.client import Client
from restamp.kube.resources import Resource
from restamp.model.objects import entries

_FRESH_FOR = 3.0
_CHECK_EVERY = 1.0


class Discovery:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._lock = asyncio.Lock()
        self._expires = -1.0
        self._groups: set[str] = set()
        self._resources: dict[str, set[str]] = {}
        # The group versions whose own path has answered 404.
        self._absent: set[str] = set()
        self._turns: defaultdict[Resource, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def wait_until_served(self, resource: Resource) -> None:
        """Polls until the resource is served. Callers, one a namespace, queue so that one polls."""
        async with self._turns[resource]:
            while not await self.serves(resource):
                await asyncio.sleep(_CHECK_EVERY)

    async def serves(self, resource: Resource) -> bool:
        async with self._lock:
            if self._client.clock.monotonic() > self._expires:
                listed = entries(await self._client.get("/apis") or {}, "groups")
                self._groups = {"", *(group["name"] for group in listed)}
                self._resources = {}
                self._expires = self._client.clock.monotonic() + _FRESH_FOR
        # A starting API server lists no CRD's group yet, but answers 503 on the group's own path.
        if resource.group not in self._groups and resource.root in self._absent:
            return False
        known = self._resources
        if resource.root not in known:
            found = await self._client.get(resource.root)
            (self._absent.discard if found else self._absent.add)(resource.root)
            known[resource.root] = {entry["name"] for entry in entries(found or {}, "resources")}
        return resource.plural in known[resource.root]
