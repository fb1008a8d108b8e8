"""The cache of namespaces' labels and defaults."""

import asyncio
import math
from collections.abc import Callable, Iterable
from contextlib import suppress

from restamp.cache.shared_reads import SharedReads
from restamp.errors import ApiError
from restamp.kube.client import METADATA, Client
from restamp.kube.informer import Seen
from restamp.kube.resources import NAMESPACES, Name, name_of
from restamp.log import log
from restamp.model.installation import InstallSettings
from restamp.model.names import NAMESPACE_LABEL
from restamp.model.objects import Json, entries, mapping, text
from restamp.model.options import NamespaceOptions
from restamp.model.times import parse_timestamp
from restamp.model.values import longest

_POLL_EVERY = 5.0


class NamespaceCache:
    def __init__(self, client: Client, install: InstallSettings) -> None:
        self._client, self._install = client, install
        self._known: dict[str, NamespaceOptions] = {}
        self._reads = SharedReads(self._read, client.clock)
        self._labelled: dict[str, float] = {}
        self._polled: dict[str, float] = {}
        self._hurried: set[str] = set()
        self._wake = asyncio.Event()
        self.listeners: list[Callable[[str], None]] = []

    def get(self, name: str) -> NamespaceOptions:
        return self._with_installation(self._known.get(name, NamespaceOptions()))

    def called(self) -> list[str]:
        """The namespaces for which the webhook is called."""
        return [name for name, namespace in self._known.items() if namespace.is_called]

    def labelled_since(self, name: str) -> float:
        """A time by which the namespace had its label, or with none had been created."""
        return self._labelled.get(name, math.inf) if self.get(name).is_called else math.inf

    async def live(self, name: str, since: float) -> NamespaceOptions:
        return self._with_installation(await self._reads.read(name, since))

    async def poll(self, stretch: float) -> None:
        """For scoped mode: a Role can allow reading its namespace, but not watching it."""
        now, next_round = self._client.clock.monotonic, 0.0
        while True:
            if now() >= next_round:
                for name in dict.fromkeys((self._install.own_namespace, *self._install.namespaces)):
                    await self._poll_one(name)
                    await self._poll_hurried()
                next_round = now() + _POLL_EVERY * stretch
            self._wake.clear()
            await self._poll_hurried()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), next_round - now())

    def hurry(self, name: str) -> None:
        """Reads a namespace soon, since config has changed there and it may have gained a hold."""
        for each in (name, self._install.own_namespace):
            if self._client.clock.monotonic() - self._polled.get(each, math.inf) > _POLL_EVERY:
                self._hurried.add(each)
                self._wake.set()

    async def _poll_hurried(self) -> None:
        while self._hurried:
            await self._poll_one(self._hurried.pop())

    async def _poll_one(self, name: str) -> None:
        self._polled[name] = self._client.clock.monotonic()
        try:
            self._set(name, await self._read(name))
        except ApiError as error:
            # Reading restamp's own namespace is optional, and `doctor` says what that costs.
            if error.status != 403 or name in self._install.namespaces:
                log.warning("cannot read namespace", namespace=name, error=str(error))

    def put(self, obj: Json, seen: Seen) -> None:
        self._set(name_of(obj)[1], self._parse(obj))

    def remove(self, name: Name, obj: Json | None) -> None:
        self._labelled.pop(name[1], None)
        self._set(name[1], NamespaceOptions())

    def names(self, namespace: str) -> Iterable[Name]:
        return (("", name) for name in self._known)

    def _parse(self, obj: Json) -> NamespaceOptions:
        metadata = mapping(obj, "metadata")
        times = [text(metadata, "creationTimestamp")] + [
            text(entry, "time")
            for entry in entries(metadata, "managedFields")
            if f"f:{NAMESPACE_LABEL}" in mapping(entry, "fieldsV1", "f:metadata", "f:labels")
        ]
        self._labelled[name_of(obj)[1]] = max(parse_timestamp(time, math.inf) for time in times)
        return self._install.read_namespace(obj)

    def _set(self, name: str, namespace: NamespaceOptions) -> None:
        before = self._known.get(name, NamespaceOptions())
        if namespace == before:
            return
        if namespace == NamespaceOptions():
            del self._known[name]
        else:
            self._known[name] = namespace
        is_for_all = name == self._install.own_namespace and namespace.freeze != before.freeze
        for affected in {name, *self._known} if is_for_all else (name,):
            for listener in self.listeners:
                listener(affected)

    def _with_installation(self, namespace: NamespaceOptions) -> NamespaceOptions:
        own = self._known.get(self._install.own_namespace)
        if own is None or own.freeze is None:
            return namespace
        return namespace._replace(freeze=longest(namespace.freeze, own.freeze))

    async def _read(self, name: str) -> NamespaceOptions:
        obj = await self._client.get(NAMESPACES.path(name=name), accept=METADATA, timeout=10)
        return self._parse(obj) if obj else NamespaceOptions()
