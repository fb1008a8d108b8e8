"""Repeats a wait's check whenever something changes that may end it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing, suppress
from typing import NamedTuple

from restamp.cli.common.reader import ClusterReader
from restamp.errors import ApiError, TimedOutError
from restamp.kube.client import METADATA, METADATA_LIST
from restamp.kube.resources import SOURCES, Resource, version_of
from restamp.model.text import listing

# Checks are at least and at most this far apart. The latter finds a watch that has hung.
_REST, _LONGEST_QUIET = 0.25, 30.0
POLL_EVERY = 1.0
_WATCH_SECONDS = 300


class Pending(NamedTuple):
    what: list[str]
    # Seconds until the answer may change although no object does.
    changes_in: float = _LONGEST_QUIET


async def until_done(
    reader: ClusterReader,
    check: Callable[[], Awaitable[Pending]],
    watched: Sequence[Resource],
    seconds: float,
) -> None:
    """Calls `check` until it returns nothing to wait for. Raises TimedOutError after `seconds`."""
    clock, changed, watches = reader.client.clock, asyncio.Event(), list[asyncio.Task[None]]()
    deadline = clock.monotonic() + seconds
    try:
        while True:
            began = clock.monotonic()
            changed.clear()
            if not (pending := await _checked(reader, check, is_first=not watches)).what:
                return
            if (now := clock.monotonic()) >= deadline:
                raise TimedOutError(f"timed out waiting for {listing(pending.what)}")
            watches = watches or [asyncio.create_task(_watch(reader, w, changed)) for w in watched]
            # With many workloads a check is costly, so rest at least as long as it took.
            await asyncio.sleep(min(max(_REST, now - began), deadline - now))
            with suppress(TimeoutError):
                patience = min(pending.changes_in, _LONGEST_QUIET, deadline - clock.monotonic())
                await asyncio.wait_for(changed.wait(), patience)
    finally:
        for watch in watches:
            watch.cancel()
        await asyncio.gather(*watches, return_exceptions=True)


async def _checked(
    reader: ClusterReader, check: Callable[[], Awaitable[Pending]], is_first: bool
) -> Pending:
    reader.notes.clear()
    try:
        return await check()
    except ApiError as error:
        # A pipeline should outlast a hiccup, but not wait for a cluster that never answered.
        if is_first or 400 <= error.status < 429:
            raise
        return Pending([f"the API server ({error})"], POLL_EVERY)


async def _watch(reader: ClusterReader, resource: Resource, changed: asyncio.Event) -> None:
    """What cannot be watched is polled, but for sources: their statuses show a change too."""
    client, path = reader.client, resource.path(reader.namespace)
    while True:
        try:
            head = await client.request("GET", path, params={"limit": "1"}, accept=METADATA_LIST)
            params = {"resourceVersion": version_of(head.body)}
            # Once it is open, one more check covers the time before.
            events = client.watch(path, params, _WATCH_SECONDS, METADATA, changed.set)
            async with aclosing(events):
                async for _ in events:
                    changed.set()
        except ApiError:
            if resource in SOURCES.values():
                return
            changed.set()
        await asyncio.sleep(POLL_EVERY)
