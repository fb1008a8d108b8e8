"""Which optional resources count as served."""

import asyncio
import itertools
from types import SimpleNamespace

import pytest

from restamp.errors import ApiError
from restamp.features.templates.template import KIND
from restamp.kube.discovery import Discovery
from restamp.kube.resources import Resource

TEMPLATES = Resource.of(KIND)


class Server:
    """Kubernetes 1.34 answers as `starting` does for about a tenth of a second."""

    def __init__(self):
        self.state, self.paths = "absent", []
        self.clock = SimpleNamespace(monotonic=itertools.count(0, 10).__next__)

    async def get(self, path):
        self.paths.append(path)
        if path == "/apis":
            return {"groups": [{"name": KIND.group}] * (self.state == "served")}
        if self.state == "starting":
            raise ApiError(503, "not all paths are installed")
        return {"resources": [{"name": TEMPLATES.plural}]} if self.state == "served" else None


def answers(server, states):
    async def ask():
        discovery = Discovery(server)
        for server.state in states:
            try:
                yield await discovery.serves(TEMPLATES)
            except ApiError as error:
                yield error.status

    async def collect():
        return [answer async for answer in ask()]

    return asyncio.run(collect())


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        (["starting", "served"], [503, True]),
        (["served", "starting", "absent"], [True, 503, False]),
        (["absent", "served", "starting"], [False, True, 503]),
    ],
)
def test_a_starting_api_server_is_not_taken_for_one_without_the_crd(states, expected):
    assert answers(Server(), states) == expected


def test_an_absent_group_is_asked_for_only_once():
    assert answers(server := Server(), ["absent"] * 3) == [False] * 3
    assert server.paths.count(TEMPLATES.root) == 1
