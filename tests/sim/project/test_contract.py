"""The contract, against the API stand-in."""

import pytest

from tests.contract import suite
from tests.contract.webhook import Webhook
from tests.support import objects as o


@pytest.fixture
def api(sim):
    return sim


@pytest.fixture
def elsewhere(sim):
    return sim.new_namespace("elsewhere")


@pytest.fixture
def webhook(sim):
    webhook = sim.api.admission.servers["webhook.test"] = Webhook()
    sim.create(webhook.configuration(sim.namespace, {"url": "https://webhook.test/hook"}))
    return webhook


@pytest.fixture
def expired(sim):
    made = sim.create(o.config_map("a"))
    sim.create(suite.TEMPLATE)
    sim.expire_watches()
    return suite.version(made)


class TestStandIn(suite.Contract):
    pass
