"""A small client for the Kubernetes API that deals in plain JSON."""

import asyncio
import math
import random
import re
from collections import defaultdict
from collections.abc import AsyncGenerator, AsyncIterable, AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from pydantic_core import from_json, to_json

from restamp.clock import Clock
from restamp.errors import ApiError, SuppressStatus
from restamp.kube.login import Credentials
from restamp.kube.transport import Call, HttpTransport, Response, Transport
from restamp.model.objects import Json, entries, mapping, number, text
from restamp.stamp.request import AnyTouchRequest

JSON = "application/json"
METADATA = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
METADATA_LIST = f"{JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
MERGE_PATCH = "application/merge-patch+json"

# The API server gives all admission webhooks of one write 34 seconds.
_TIMEOUT = 35.0
_PAGE_SIZE = 500
# Without a cap, the TLS handshakes of informers for 100 namespaces would time out.
_LISTS_AT_ONCE = 4

# An error about a Secret may quote its values. These parts of such a message are the API server's
# own words, and are safe to keep.
_QUOTES_NO_VALUE = re.compile(
    r"""secrets ("[^"]*" )?is forbidden: (User "[^"]*" cannot .*|(exceeded|failed) quota: .*"""
    r"""|ValidatingAdmissionPolicy '[^']*' with binding '[^']*' denied request)"""
    r"""|admission webhook "[^"]*" denied the request|namespaces "[^"]*" not found"""
)

Params = Mapping[str, str]

# JSON nested this deep is dropped. No pod template comes near it, and the parser stops at 200.
_DEEPEST = 100
_TOKEN = re.compile(rb'"(?:[^"\\]|\\.)*+"|[\[\]{}]')


class Reply(NamedTuple):
    body: Json
    warnings: list[str]


@dataclass
class Client:
    transport: Transport
    clock: Clock
    # Called with each request's method and status code, which is 0 if no reply came.
    count: Callable[[str, int], None] = lambda method, status: None
    # How often a refusal with Retry-After is tried again. The server leaves that to its queues.
    retries: int = 0
    # The API server pages by count alone, and 500 of the largest objects are 1.5 GiB.
    page_bytes: int = 4 * 1024 * 1024
    last_touch: float = field(default=-math.inf, init=False)

    def __post_init__(self) -> None:
        self.last_contact = self.clock.monotonic()
        # Caps informers' concurrent lists for each resource, so that one that hangs delays no
        # other.
        self.list_slots: defaultdict[str, asyncio.Semaphore] = defaultdict(
            lambda: asyncio.Semaphore(_LISTS_AT_ONCE)
        )

    async def request(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        params: Params | None = None,
        *,
        accept: str = JSON,
        content_type: str = JSON,
        timeout: float = _TIMEOUT,
    ) -> Reply:
        headers = {"Accept": accept, "Content-Type": content_type}
        call = Call(method, path, params, headers, None if body is None else to_json(body), timeout)
        async with self._exchange(call) as response:
            return Reply(decode(await response.read()), list(map(_warning, response.warnings)))

    async def get(self, path: str, *, accept: str = JSON, timeout: float = _TIMEOUT) -> Json | None:
        """Reads an object. None if it does not exist."""
        with SuppressStatus(404):
            return (await self.request("GET", path, accept=accept, timeout=timeout)).body
        return None

    async def create(self, path: str, obj: Json) -> Json | None:
        """Creates an object. None if it exists already."""
        return await self._write_unless_conflict("POST", path, obj)

    async def replace(self, path: str, obj: Json) -> Json | None:
        """Updates an object. None if someone else has written it since it was read."""
        return await self._write_unless_conflict("PUT", path, obj)

    async def delete(self, path: str, version: str) -> None:
        """Deletes an object, unless it is gone or its resourceVersion differs from `version`."""
        with SuppressStatus(404, 409):
            await self.request("DELETE", path, {"preconditions": {"resourceVersion": version}})

    async def evict(self, pod_path: str, name: str, uid: str) -> None:
        """Evicts the pod with this uid, if it exists.

        A disruption budget's refusal raises ApiError.
        """
        body: Json = {"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": name}}
        body["deleteOptions"] = {"preconditions": {"uid": uid}}
        with SuppressStatus(404, 409):
            await self.request("POST", f"{pod_path}/eviction", body)

    async def touch(self, path: str, request: AnyTouchRequest, *, dry_run: bool = False) -> Reply:
        self.last_touch = self.clock.monotonic()
        params = {"fieldManager": request.value} | ({"dryRun": "All"} if dry_run else {})
        return await self.request("PATCH", path, {}, params, content_type=MERGE_PATCH)

    async def pages(
        self, path: str, params: Params | None = None, *, accept: str = JSON
    ) -> AsyncIterator[Json]:
        """Yields a list page by page.

        An oversized page is dropped and requested with fewer items.
        """
        query, size = dict(params or {}), _PAGE_SIZE
        while True:
            call = Call(
                "GET", path, query | {"limit": str(size)}, {"Accept": accept}, None, _TIMEOUT
            )
            async with self._exchange(call) as response:
                body = await read_at_most(
                    response.chunks(), self.page_bytes if size > 1 else math.inf
                )
                if body is None:
                    size = max(1, size // 4)
                    continue
                page = decode(body)
            if len(body) < self.page_bytes // 4:
                size = min(size * 2, _PAGE_SIZE)
            del body
            query["continue"] = text(mapping(page, "metadata"), "continue")
            yield page
            page.clear()  # before the next one is read, so that only one is ever in memory
            if not query["continue"]:
                return

    async def list_all(
        self, path: str, params: Params | None = None, *, accept: str = JSON
    ) -> list[Json]:
        """All items in memory at once. `pages` is for lists that may be large."""
        pages = self.pages(path, params, accept=accept)
        return [obj async for page in pages for obj in entries(page, "items")]

    async def watch(
        self, path: str, params: Params, seconds: int, accept: str, opened: Callable[[], None]
    ) -> AsyncGenerator[Json]:
        """Yields watch events until the server ends the watch. An ERROR event raises ApiError."""
        query = {**params, "watch": "true", "timeoutSeconds": str(seconds)}
        # The client-side timeout detects a connection that died silently.
        call = Call("GET", path, query, {"Accept": accept}, None, seconds + 10)
        async with self._exchange(call) as response:
            opened()
            pending = bytearray()
            async for chunk in response.chunks():
                pending += chunk
                if b"\n" not in chunk:
                    continue
                *lines, pending = pending.split(b"\n")
                for place, line in enumerate(filter(None, lines)):
                    if place:  # a chunk can hold hundreds of events, each slow to process
                        await asyncio.sleep(0)
                    event = decode(bytes(line))
                    if event.get("type") == "ERROR":
                        status = mapping(event, "object")
                        wait = number(mapping(status, "details"), "retryAfterSeconds")
                        raise ApiError(number(status, "code"), text(status, "message"), wait)
                    yield event

    async def _write_unless_conflict(self, method: str, path: str, obj: Json) -> Json | None:
        with SuppressStatus(409):
            return (await self.request(method, path, obj)).body
        return None

    @asynccontextmanager
    async def _exchange(self, call: Call) -> AsyncIterator[Response]:
        for retries_left in range(self.retries, -1, -1):
            status = 0
            try:
                async with self.transport(call) as response:
                    self.count(call.method, status := response.status)
                    if status < 300:
                        self.last_contact = self.clock.monotonic()
                        yield response
                        return
                    refusal = await _refusal(response, bool(call.body) and "/secrets" in call.path)
            except ApiError:
                if not status:
                    self.count(call.method, 0)
                raise
            is_busy = (status == 429 or status >= 500) and response.retry_after.isdecimal()
            if not (is_busy and retries_left):
                raise refusal
            await asyncio.sleep(refusal.retry_after)


@asynccontextmanager
async def connect(credentials: Credentials, retries: int = 0) -> AsyncIterator[Client]:
    async with HttpTransport(credentials, clock := Clock()) as transport:
        yield Client(transport, clock, retries=retries)


async def _refusal(response: Response, sent_secret: bool) -> ApiError:
    try:
        message = text(decode(await response.read()), "message")
    except ValueError:
        message = ""
    if sent_secret:
        message = found[0] if (found := _QUOTES_NO_VALUE.match(message)) else ""
    wait = response.retry_after
    return ApiError(
        response.status,
        " ".join(message.split())[:600] or f"HTTP {response.status} {response.reason}",
        min(int(wait), 300) if wait.isdecimal() else 0,
    )


def _warning(header: str) -> str:
    """Extracts the text from a Warning header, which reads `299 - "text"`."""
    return header.partition('"')[2].removesuffix('"').replace('\\"', '"').replace("\\\\", "\\")


def decode(body: bytes) -> Json:
    try:
        decoded = from_json(body, cache_strings="keys")
    except ValueError:
        # One absurdly nested custom resource must not hide every other object in its list.
        decoded = from_json(_without_deep_values(body))
    if not isinstance(decoded, dict):
        raise ValueError("not a JSON object")
    return decoded


def _without_deep_values(body: bytes) -> bytes:
    """Replaces each array or object at depth `_DEEPEST` with null."""
    kept: list[bytes] = []
    start = depth = 0
    for token in _TOKEN.finditer(body):
        if token[0] in (b"[", b"{"):
            depth += 1
            if depth == _DEEPEST:
                kept += (body[start : token.start()], b"null")
        elif token[0] in (b"]", b"}"):
            if depth == _DEEPEST:
                start = token.end()
            depth -= 1
    return b"".join((*kept, body[start:]))


async def read_at_most(stream: AsyncIterable[bytes], most: float) -> bytes | None:
    """Reads a whole stream. Returns None as soon as it passes `most` bytes."""
    chunks, size = [], 0
    async for chunk in stream:
        size += len(chunk)
        if size > most:
            return None
        chunks.append(chunk)
    return b"".join(chunks)


def backoff(failures: int, first: float = 0.25, longest: float = 30, at_least: float = 0) -> float:
    """Seconds before a retry: exponential, with jitter so that clients do not retry together."""
    ceiling = min(longest, first * 2 ** min(failures - 1, 30))
    return at_least + random.uniform(ceiling / 2, ceiling)
