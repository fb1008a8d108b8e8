"""Reading lists. The client bounds their pages in bytes, which the API server does not do."""

import asyncio
import json
from contextlib import asynccontextmanager, nullcontext

import pytest

from restamp.clock import Clock
from restamp.errors import ApiError
from restamp.kube.client import Client, decode
from restamp.kube.transport import Response
from tests.support.pure import at_once

MIB = 2**20


def pages_of(sizes):
    """The number of items in each page, and every item's index."""

    @asynccontextmanager
    async def transport(call):
        first = int(call.params.get("continue", 0))
        last = min(first + int(call.params["limit"]), len(sizes))

        async def chunks():
            head = {"metadata": {"continue": str(last) if last < len(sizes) else ""}}
            yield json.dumps(head)[:-1].encode() + b', "items": ['
            for index in range(first, last):
                yield b" " * sizes[index] + b"%d%s" % (index, b"," * (index < last - 1))
            yield b"]}"

        yield Response(200, None, [], "", None, chunks)

    async def read():
        return [page["items"] async for page in Client(transport, Clock()).pages("/things")]

    return at_once(read())


@pytest.mark.parametrize(
    "sizes", [[10] * 1100, [MIB] * 9 + [10] * 2000, [10] * 550 + [5 * MIB] + [10] * 2000]
)
def test_a_page_is_small_or_one_object_and_nothing_is_lost(sizes):
    pages = pages_of(sizes)
    assert [index for page in pages for index in page] == list(range(len(sizes)))
    assert all(len(page) == 1 or sum(sizes[i] for i in page) <= 4 * MIB for page in pages)
    assert len(pages[-2]) == 500


def test_one_absurdly_nested_object_does_not_hide_the_rest_of_a_list():
    deep = "[" * 5000 + '"]}\\""' + "]" * 5000
    page = decode(f'{{"items":[{{"spec":{deep},"name":"a"}},{{"name":"b"}}]}}'.encode())
    assert [item["name"] for item in page["items"]] == ["a", "b"]


@pytest.mark.parametrize(
    ("status", "retry_after", "refusals", "sent"),
    [(429, "0", 2, 3), (503, "0", 1, 2), (429, "0", 9, 4), (429, "", 9, 1), (403, "0", 9, 1)],
)
def test_a_command_sends_again_where_client_go_does(status, retry_after, refusals, sent):
    calls = []

    async def read():
        return b"{}"

    @asynccontextmanager
    async def transport(call):
        calls.append(call)
        yield Response(status if len(calls) <= refusals else 200, "", [], retry_after, read, None)

    with pytest.raises(ApiError) if sent <= refusals else nullcontext():
        asyncio.run(Client(transport, Clock(), retries=3).get("/things"))
    assert len(calls) == sent
