"""Leader election on a Lease."""

import asyncio
import zlib
from collections.abc import Callable, Collection, Iterable
from datetime import UTC, datetime
from importlib.metadata import version
from typing import NamedTuple

from restamp.errors import ApiError
from restamp.kube.client import Client
from restamp.kube.resources import LEASES, version_of
from restamp.log import log
from restamp.model.objects import Json, annotations, mapping, number, text
from restamp.model.times import parse_timestamp

NAME = "restamp"
_VERSION = "restamp.dev/holder-version"
_NOTE = "restamp.dev/notified"
SETTINGS = "restamp.dev/settings"
_WRITTEN_UNTIL = "restamp.dev/written-until"
_WRITTEN_VERSION = "restamp.dev/written-version"
_WRITTEN_EXCEPT = "restamp.dev/written-except"
# client-go's defaults: a holder gives up well before anyone else may take over.
_DURATION = 15
_GIVE_UP_AFTER = 10.0
_RETRY_EVERY = 2.0
_ATTEMPT_TIMEOUT = 4.0


class Written(NamedTuple):
    """The time up to which the status objects are written, except in some namespaces."""

    until: float = 0
    # Any user may get the Lease, so it has short checksums and no names.
    exceptions: Collection[str] = ()

    def covers(self, namespaces: Iterable[str]) -> bool:
        return not any(_checksum(namespace) in self.exceptions for namespace in namespaces)


class Election:
    def __init__(self, client: Client, namespace: str, identity: str) -> None:
        self._client, self._namespace, self._identity = client, namespace, identity
        self._clock, self._path = client.clock, LEASES.path(namespace, NAME)
        self._leads_until = 0.0
        self._other_leads_until = 0.0
        self._version = self.leader_version = version("restamp")
        self._was_leader = False
        self._held: Json | None = None
        # Expiry is timed on our own clock from when the Lease last changed: nodes' clocks differ.
        self._last_seen = ("", 0.0)
        # Text for the next leader, stored in an annotation of the Lease with each renewal.
        self.note = ""
        # The holder's settings, for the commands.
        self.settings = "{}"
        # The time up to which the holder has written all status objects, and a resourceVersion
        # from just before it.
        self._written_until, self._written_version = 0.0, ""
        self._written_except = ""
        self.listeners: list[Callable[[], None]] = []

    @property
    def is_leader(self) -> bool:
        return self._clock.monotonic() < self._leads_until

    @property
    def has_leader(self) -> bool:
        return self.is_leader or self._clock.monotonic() < self._other_leads_until

    def have_written(self, until: float, version: str, failed_in: Collection[str]) -> None:
        """`failed_in` are namespaces. A policy in one of them must not hold up the others."""
        if failed_in:
            self._written_except = " ".join(
                [_precise(until), *sorted({*map(_checksum, failed_in)})]
            )
        else:
            self._written_until, self._written_version, self._written_except = until, version, ""

    async def run(self) -> None:
        while True:
            began, wait = self._clock.monotonic(), _RETRY_EVERY
            try:
                async with asyncio.timeout(_ATTEMPT_TIMEOUT):
                    self._held = await self._claim()
                self._announce()  # report leadership that expired, as in a suspended process
                self._leads_until = began + _GIVE_UP_AFTER if self._held else 0.0
            except (ApiError, TimeoutError) as error:
                self._held = None
                log.warning("cannot renew the Lease", error=str(error) or "timed out")
                wait = max(wait, getattr(error, "retry_after", 0))
            self._announce()
            await asyncio.sleep(wait)

    async def last_renewal(self) -> tuple[float, float | None, str, str] | None:
        """The times of `renewal_of`, then a resourceVersion for each. None if nobody has led."""
        if (lease := await self._client.get(self._path)) is None:
            return None
        return *renewal_of(lease), version_of(lease), annotations(lease).get(_WRITTEN_VERSION, "")

    async def release(self) -> None:
        """Lets another replica take over at once. Call it after `run` has ended."""
        self._leads_until = 0.0
        try:
            async with asyncio.timeout(_ATTEMPT_TIMEOUT):
                lease = await self._client.get(self._path)
                if lease and text(lease["spec"], "holderIdentity") == self._identity:
                    lease["spec"]["holderIdentity"] = ""
                    await self._client.replace(self._path, self._with_note(lease))
        except (ApiError, TimeoutError) as error:
            log.warning("cannot release the Lease", error=str(error) or "timed out")

    async def _claim(self) -> Json | None:
        if self._held and (renewed := await self._write(self._held)):
            return renewed
        lease = await self._client.get(self._path)
        if lease is None:
            lease = self._renewed({"metadata": {"name": NAME}})
            return await self._client.create(LEASES.path(self._namespace), lease)
        if not self._was_leader:
            self.note = annotations(lease).get(_NOTE, "")
        return await self._write(lease) if self._is_free(lease) else None

    async def _write(self, lease: Json) -> Json | None:
        return await self._client.replace(self._path, self._with_note(self._renewed(lease)))

    def _renewed(self, lease: Json) -> Json:
        spec, self.leader_version = self._spec(mapping(lease, "spec")), self._version
        told = annotations(lease) | {_VERSION: self._version, SETTINGS: self.settings}
        return lease | {"metadata": lease["metadata"] | {"annotations": told}, "spec": spec}

    def _with_note(self, lease: Json) -> Json:
        own = {_NOTE: self.note, _WRITTEN_EXCEPT: self._written_except}
        noted = {k: v for k, v in (annotations(lease) | own).items() if v or k not in own}
        # An earlier leader's time stays true until this one has a later one.
        if self._written_until > (renewal_of(lease)[1] or 0):
            noted[_WRITTEN_UNTIL] = _precise(self._written_until)
            noted[_WRITTEN_VERSION] = self._written_version
        return lease | {"metadata": lease["metadata"] | {"annotations": noted}}

    def _is_free(self, lease: Json) -> bool:
        spec, now = mapping(lease, "spec"), self._clock.monotonic()
        if version_of(lease) != self._last_seen[0]:
            self._last_seen = (version_of(lease), now)
            self.leader_version = annotations(lease).get(_VERSION, "unknown")
            self._other_leads_until = now + _GIVE_UP_AFTER if text(spec, "holderIdentity") else 0
        is_expired = now - self._last_seen[1] > number(spec, "leaseDurationSeconds", _DURATION)
        return text(spec, "holderIdentity") in ("", self._identity) or is_expired

    def _spec(self, before: Json) -> Json:
        now = _precise(self._clock.now())
        if text(before, "holderIdentity") == self._identity:
            return before | {"renewTime": now}
        return {
            "holderIdentity": self._identity,
            "leaseDurationSeconds": _DURATION,
            "acquireTime": now,
            "renewTime": now,
            "leaseTransitions": number(before, "leaseTransitions", -1) + 1,
        }

    def _announce(self) -> None:
        if self.is_leader != self._was_leader:
            self._was_leader = not self._was_leader
            log.info("leading" if self._was_leader else "no longer leading")
            for listener in self.listeners:
                listener()


def renewal_of(lease: Json) -> tuple[float, float | None]:
    """When the Lease was last renewed, and the time up to which statuses had been written."""
    renewed = parse_timestamp(text(mapping(lease, "spec"), "renewTime"), 0)
    return renewed, parse_timestamp(annotations(lease).get(_WRITTEN_UNTIL, ""), 0) or None


def written_of(lease: Json) -> Written:
    time, *exceptions = annotations(lease).get(_WRITTEN_EXCEPT, "").split(" ")
    in_all, in_most = renewal_of(lease)[1] or 0, parse_timestamp(time, 0)
    return Written(in_most, exceptions) if in_most > in_all else Written(in_all)


def _checksum(namespace: str) -> str:
    return f"{zlib.crc32(namespace.encode()) & 0xFFFF:04x}"


def _precise(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ")
