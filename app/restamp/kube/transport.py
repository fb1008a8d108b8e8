"""Carries the client's requests to the API server over HTTP, with current credentials."""

import asyncio
import socket
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from importlib.metadata import version
from typing import NamedTuple, Self

import aiohttp
from yarl import URL

from restamp.clock import Clock
from restamp.errors import ApiError, UserError
from restamp.kube.login import Credentials

_TOKEN_CHECK_EVERY = 30.0
# A reload may run a plugin, so a stream of 401s must not cause a stream of reloads.
_RELOAD_AT_MOST_EVERY = 2.0
# With these options the kernel detects a dead peer in 30 s. Not every system has all of them.
_KEEPALIVE = {"TCP_KEEPIDLE": 15, "TCP_KEEPINTVL": 5, "TCP_KEEPCNT": 3}


class Call(NamedTuple):
    method: str
    path: str
    params: Mapping[str, str] | None
    headers: dict[str, str]
    body: bytes | None
    timeout: float


class Response(NamedTuple):
    status: int
    reason: str | None
    # The values of the headers Warning and Retry-After.
    warnings: list[str]
    retry_after: str
    read: Callable[[], Awaitable[bytes]]
    chunks: Callable[[], AsyncIterator[bytes]]


# Raises ApiError with status 0 if no reply comes, or if it breaks off.
Transport = Callable[[Call], AbstractAsyncContextManager[Response]]


class HttpTransport:
    def __init__(self, credentials: Credentials, clock: Clock) -> None:
        self._credentials, self._now, self._monotonic = credentials, clock.now, clock.monotonic
        self._token_checked = self._reloaded = clock.monotonic()

    async def __aenter__(self) -> Self:
        self._session = aiohttp.ClientSession(
            # No pool limit: watches hold their connections, and callers bound their own work.
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=60, socket_factory=_socket),
            headers={"User-Agent": f"restamp/{version('restamp')}", "Accept-Encoding": "identity"},
            cookie_jar=aiohttp.DummyCookieJar(),
        )
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._session.close()

    @asynccontextmanager
    async def __call__(self, call: Call) -> AsyncIterator[Response]:
        credentials = self._credentials
        if self._monotonic() - self._token_checked > _TOKEN_CHECK_EVERY:
            await self._renew_credentials(reload=False)
        try:
            async with self._session.request(
                call.method,
                URL(credentials.server + call.path, encoded=True).with_query(call.params),
                data=call.body,
                headers=[*(call.headers | credentials.headers).items(), *credentials.impersonation],
                ssl=credentials.tls,
                server_hostname=credentials.server_name,
                proxy=credentials.proxy,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=call.timeout, sock_connect=5),
            ) as got:
                if got.status == 401 and self._monotonic() - self._reloaded > _RELOAD_AT_MOST_EVERY:
                    await self._renew_credentials(reload=True)
                headers = got.headers.getall("Warning", []), got.headers.get("Retry-After", "")
                yield Response(got.status, got.reason, *headers, got.read, got.content.iter_any)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            way = f" through the proxy {URL(credentials.proxy).host}" if credentials.proxy else ""
            cause = _cause(error)
            raise ApiError(0, f"no answer from {credentials.server}{way}: {cause}") from None

    async def _renew_credentials(self, reload: bool) -> None:
        self._token_checked = self._monotonic()
        if reload:
            self._reloaded = self._token_checked
        try:
            if reload:
                await asyncio.to_thread(self._credentials.reload)
            else:
                await asyncio.to_thread(self._credentials.refresh, self._now())
        except Exception as error:
            cause = error if isinstance(error, UserError) else type(error).__name__
            raise ApiError(401, f"cannot renew the credentials: {cause}") from None


def _socket(address: aiohttp.AddrInfoType) -> socket.socket:
    made = socket.socket(*address[:3])
    made.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option, value in _KEEPALIVE.items():
        if hasattr(socket, option):
            made.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)
    return made


def _cause(error: Exception) -> str:
    if isinstance(error, TimeoutError):
        return "timed out"
    if isinstance(error, aiohttp.ClientConnectorCertificateError):
        return "its certificate is not trusted"
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return f"it answered HTTP {error.status}"
    if isinstance(error, OSError) and error.strerror:
        return error.strerror
    return type(error).__name__
