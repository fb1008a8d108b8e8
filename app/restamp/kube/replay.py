"""Gets past events again, from the API server's watch cache."""

from collections.abc import AsyncGenerator
from contextlib import aclosing

from restamp.errors import ApiError
from restamp.kube.client import Client, Params
from restamp.kube.informer import PROBE_SECONDS
from restamp.kube.resources import version_of
from restamp.model.objects import Json
from restamp.model.versions import is_older


async def replay(
    client: Client, path: str, selector: Params, after: str, until: str, accept: str
) -> AsyncGenerator[Json]:
    """The events after one resourceVersion, up to another. Raises a 410 if some have been lost."""
    while is_older(after, until):
        params = {**selector, "resourceVersion": after}
        began = client.clock.monotonic()
        events = client.watch(path, params, PROBE_SECONDS, accept, lambda: None)
        async with aclosing(events):
            async for event in events:
                after = version_of(event["object"])
                if not is_older(until, after):
                    yield event
                if not is_older(after, until):
                    return
        if after == params["resourceVersion"]:
            if client.clock.monotonic() - began < PROBE_SECONDS:
                raise ApiError(0, f"the watch of {path} was cut off")
            return
