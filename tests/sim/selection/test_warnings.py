"""A window that a CronJob would read otherwise gets a warning, and keeps its meaning."""

from tests.sim.stories import deploy, rotate
from tests.support import objects as o


def test_on_a_workload_and_as_a_namespaces_default(sim):
    # It is noon on Monday the 7th.
    window = "0 11 */2 * 1 for 2h"
    sim.start()
    deploy(sim, "web", window=window)
    deploy(other := sim.new_namespace("other", annotations=o.ours(window=window)), "web")
    other.set_secret("db", password="1")
    rotate(sim, 1)
    for space in (sim, other):
        assert space.reasons("web") == ["SettingIgnored", "ConfigChanged"]
