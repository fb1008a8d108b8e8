"""The way between a client and the API stand-in: latency, injected faults and a journal."""

import asyncio
import math
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from pydantic_core import to_json

from restamp.errors import ApiError
from restamp.kube.transport import Response
from tests.sim.harness.api import RefusedError, Reply, Request, encode_events

# The test's own requests meet no fault.
TEST = "test"
# Each way. It is drawn from the seed, so that each seed interleaves the tasks differently.
_LATENCY = (0.0002, 0.002)
_LOOK_AT_STALLED_EVERY = 0.25


class Entry(NamedTuple):
    time: float
    user: str
    verb: str
    kind: str
    namespace: str
    name: str
    manager: str
    is_dry_run: bool


def is_among(entry, wanted):
    """`wanted` gives fields of Entry their value, or a tuple of values."""
    return all(
        getattr(entry, field) in (value if isinstance(value, tuple) else (value,))
        for field, value in wanted.items()
    )


@dataclass(eq=False)
class Fault:
    """It lasts until `end`, the end of its `with` block, or until it has struck `times` times."""

    wanted: dict
    times: float = math.inf
    # Refuses with this status. 0 is a connection that fails, and also breaks open watches.
    status: int | None = None
    message: str = "injected fault"
    retry_after: int | None = None
    # Seconds before the request arrives.
    delay: float = 0
    # Seconds before its reply arrives.
    reply_delay: float = 0
    # The request takes effect, and the client is not told.
    loses_reply: bool = False
    # Open watches keep their events back.
    stalls: bool = False

    def end(self):
        self.times = 0

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.end()


_NO_FAULT = Fault({})


class Network:
    def __init__(self, api, elapsed, random):
        self._api, self._elapsed, self._random = api, elapsed, random
        self._faults = []
        self.journal = []

    def transport(self, user):
        return partial(self._exchange, user)

    def inject(self, fault):
        if unknown := fault.wanted.keys() - set(Entry._fields):
            raise TypeError(f"a request has no {min(unknown)}, only {', '.join(Entry._fields)}")
        self._faults.append(fault)
        return fault

    def heal(self):
        self._faults.clear()

    @asynccontextmanager
    async def _exchange(self, user, call):
        request, loop = Request.of(user, call), asyncio.get_running_loop()
        kind, manager = request.kind and request.kind.name, request.params.get("fieldManager", "")
        where = (kind or "", request.namespace, request.name)
        entry = Entry(self._elapsed(), user, request.verb, *where, manager, request.is_dry_run)
        self.journal.append(entry)
        deadline, retry_after = loop.time() + call.timeout, ""
        try:
            async with asyncio.timeout_at(deadline):
                reply = await self._deliver(request, entry)
        except TimeoutError:
            raise ApiError(0, "no answer from the stand-in: timed out") from None
        except RefusedError as error:
            reply, retry_after = Reply(error.status, error.body), error.retry_after

        async def read():
            return to_json(reply.body)

        async def whole():
            yield await read()

        warnings = [f"299 - {to_json(warning).decode()}" for warning in reply.warnings]
        chunks = self._stream(request, entry, deadline) if request.verb == "watch" else whole()
        async with aclosing(chunks) as stream:
            yield Response(reply.status, None, warnings, retry_after, read, lambda: stream)

    async def _deliver(self, request, entry):
        fault = next((f for f in self._faults_of(entry) if not f.stalls), _NO_FAULT)
        fault.times -= 1
        await asyncio.sleep(fault.delay + self._random.uniform(*_LATENCY))
        if fault.status == 0:
            raise ApiError(0, "no answer from the stand-in: Connection refused")
        if fault.status:
            raise RefusedError(fault.status, fault.message, str(fault.retry_after or ""))
        if request.verb == "watch":
            self._api.require_served(request)
            return Reply(200, {})
        reply = await self._api.answer(request)
        await asyncio.sleep(fault.reply_delay + self._random.uniform(*_LATENCY))
        if fault.loses_reply:
            raise ApiError(0, "no answer from the stand-in: Connection reset by peer")
        return reply

    async def _stream(self, request, entry, deadline):
        async with aclosing(self._api.watch(request)) as batches:
            async for events in batches:
                await asyncio.sleep(self._random.uniform(*_LATENCY))
                while any(fault.stalls for fault in self._faults_of(entry)):
                    if asyncio.get_running_loop().time() > deadline:
                        raise ApiError(0, "no answer from the stand-in: timed out")
                    await asyncio.sleep(_LOOK_AT_STALLED_EVERY)
                if any(fault.status == 0 for fault in self._faults_of(entry)):
                    raise ApiError(0, "no answer from the stand-in: Connection reset by peer")
                yield encode_events(events)

    def _faults_of(self, entry):
        faults = () if entry.user == TEST else self._faults
        return (fault for fault in faults if fault.times > 0 and is_among(entry, fault.wanted))
