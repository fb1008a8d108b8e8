"""Dates a write by its resourceVersion, however late a watch brings it.

A watch that hangs looks like a quiet one, and a deletion carries no time. So every few seconds this
asks which resourceVersion the API server has reached. Each write came between two such answers.
"""

import asyncio
from collections import deque
from collections.abc import Sequence
from itertools import cycle
from typing import NamedTuple

from restamp.errors import ApiError
from restamp.kube.client import METADATA_LIST, Client
from restamp.kube.resources import Resource, version_of
from restamp.model.versions import is_older

# So that a write which is on time is dated within the rule's margin, even if one request fails.
_ASK_EVERY, _RETRY_AFTER, _TIMEOUT = 3.0, 0.5, 3.0
# Ten minutes' worth. A watch that hangs is given up long before that.
_KEPT = 200
# With one name in one namespace, a list costs the API server as little as a get.
NO_OBJECT = {"fieldSelector": "metadata.name=restamp-none"}


class _Reached(NamedTuple):
    """The API server was at this resourceVersion at some time between the two."""

    version: str
    asked: float
    answered: float


class WriteTimes:
    """For one resource, since the resourceVersions of two need not be comparable."""

    def __init__(self, client: Client, resource: Resource, namespaces: Sequence[str]) -> None:
        self._client, self._resource, self._namespaces = client, resource, namespaces
        now = client.clock.now()
        self._reached = deque([_Reached("0", now, now)], maxlen=_KEPT)

    def of(self, version: str, listed: float) -> tuple[float, float]:
        """The times between which the write with this resourceVersion was made.

        The resource was last `listed` then. Earlier answers may be from before a restore of etcd.
        """
        latest = self._client.clock.now()
        for reached in reversed(self._reached):
            if is_older(reached.version, version):
                break
            if reached.asked > listed:
                latest = reached.answered
        return reached.asked, latest

    def before(self, time: float) -> int:
        """A resourceVersion that the API server had reached by then, or 0."""
        version = next((r.version for r in reversed(self._reached) if r.answered <= time), "")
        return int(version) if version.isdecimal() else 0

    async def run(self) -> None:
        clock = self._client.clock
        # Any namespace gives the same answer, but one may have been deleted with its RoleBinding.
        for namespace in cycle(self._namespaces):
            path, asked = self._resource.path(namespace), clock.now()
            try:
                reply = await self._client.request(
                    "GET", path, params=NO_OBJECT, accept=METADATA_LIST, timeout=_TIMEOUT
                )
            except ApiError as error:
                await asyncio.sleep(max(_RETRY_AFTER, error.retry_after))
            else:
                self._reached.append(_Reached(version_of(reply.body), asked, clock.now()))
                await asyncio.sleep(_ASK_EVERY)
