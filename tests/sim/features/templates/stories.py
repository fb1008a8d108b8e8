"""The ConfigTemplate that the tests of templates share."""

from tests.support import objects as o

URL = o.config_template("url", {"url": "db://$(DB_PASSWORD)@host"}, o.env("db", "password"))


def ready(sim, name="url"):
    (condition,) = sim.get(name, "ConfigTemplate")["status"]["conditions"]
    return condition["status"], condition["reason"]


def render(sim):
    sim.create(o.secret("db", password="0"), URL)
    sim.pass_time("1s")
