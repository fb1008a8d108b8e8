"""The settle time, its patience, and the cap on touches a second."""

import pytest

from tests.sim.evidence.pods import running, write
from tests.sim.stories import ROLLING_TOUCH, deploy, gaps, rotate
from tests.support import objects as o


def test_a_change_rolls_once_when_the_settle_time_is_over(sim):
    replica = sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then="1900ms")
    assert sim.rollouts("web") == 0
    sim.pass_time("200ms")
    assert sim.rollouts("web") == 1
    sim.pass_time("1m")
    assert sim.rollouts("web") == len(sim.requests(**ROLLING_TOUCH)) == 1
    assert sim.events("web", "ConfigChanged") == ["Secret/db changed (key password)"]
    assert replica.metric("rollouts_total", kind="Deployment") == 1


def test_changes_to_two_sources_within_the_settle_time_roll_once(sim):
    sim.start(settle="10s")
    web = o.workload("web", o.env_from("db"), o.env_from("app", "configMap"))
    sim.create(o.secret("db", password="0"), o.config_map("app", a="0"), web)
    rotate(sim, 1, then="9s")
    sim.set_config_map("app", a="1")
    assert sim.pass_time_until(lambda: sim.rollouts("web")) == pytest.approx(10, abs=0.2)
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_a_change_that_is_taken_back_in_time_rolls_nothing(sim):
    sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then="1s")
    rotate(sim, 0, then="30s")
    assert sim.requests(**ROLLING_TOUCH) == []


def test_a_workloads_own_settle_time_wins(sim):
    sim.start()
    deploy(sim, "web", settle="1m")
    rotate(sim, 1, then="59s")
    assert sim.rollouts("web") == 0
    sim.pass_time("2s")
    assert sim.rollouts("web") == 1


def test_a_source_that_never_rests_rolls_every_15_settle_times_and_warns_once(sim):
    sim.start()
    deploy(sim, "web")
    began = sim.elapsed
    for password in range(1, 71):
        rotate(sim, password, then="1s")
    assert gaps([began, *sim.rollout_times("web")]) == pytest.approx([30, 30], abs=0.2)
    assert sim.events("web", "Flapping") == ["Secret/db keeps changing"]
    sim.pass_time("2s")
    assert sim.rollouts("web") == 3


def test_a_new_image_within_the_settle_time_takes_the_config_with_it(sim):
    sim.start()
    deploy(sim, "web")
    rotate(sim, 1, then="1s")
    sim.set_image("web", "app:2")
    sim.pass_time("30s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (1, [])


def test_a_source_that_is_deleted_and_made_again_in_time_is_no_news(sim):
    sim.start()
    deploy(sim, "web")
    sim.delete("db", "Secret")
    sim.pass_time("1s")
    sim.create(o.secret("db", password="0"))
    sim.pass_time("30s")
    assert (sim.rollouts("web"), sim.reasons("web")) == (0, [])


def test_the_rate_cap_spaces_touches_evenly(sim):
    sim.start(rate=2)
    names = [f"web-{number}" for number in range(20)]
    deploy(sim, *names)
    rotate(sim, 1, then="15s")
    assert [sim.rollouts(name) for name in names] == [1] * 20
    times = [touch.time for touch in sim.requests(**ROLLING_TOUCH)]
    assert gaps(times) == pytest.approx([0.5] * 19, abs=0.01)


def test_a_rate_of_0_is_no_cap(sim):
    sim.start(rate=0)
    deploy(sim, "a", "b", "c", "d")
    rotate(sim, 1)
    first, *_, last = sim.requests(**ROLLING_TOUCH)
    # All four go within the gap that the default rate leaves between two.
    assert last.time - first.time < 1 / 50


@pytest.mark.no_cover
def test_under_the_cap_a_small_namespace_does_not_wait_behind_a_large_one(sim):
    sim.start(rate=1)
    small = sim.new_namespace("small")
    deploy(sim, *(f"web-{number}" for number in range(30)), settle="0s")
    deploy(small, "web", settle="0s")
    rotate(sim, 1, then="1s")
    small.set_secret("db", password="1")
    # Only the 16 that already have a worker, and one more, are ahead of it.
    assert sim.pass_time_until(lambda: small.rollouts("web")) < 19


def test_a_shorter_settle_time_counts_at_once(sim):
    sim.start()
    deploy(sim, "web", settle="1h")
    rotate(sim, 1, then="30s")
    assert sim.rollouts("web") == 0
    sim.annotate("web", o.ours(settle="0"))
    sim.pass_time("30s")
    assert sim.rollouts("web") == 1


def test_one_apply_of_two_sources_and_an_image_rolls_once(sim):
    sim.start()
    sim.create(o.secret("db", a="1"), o.config_map("c", a="1"))
    for name in ("new-image", "config-only"):
        sim.create(o.workload(name, o.env_from("db"), o.env_from("c", "configMap")))
    sim.set_config_map("c", a="2")
    sim.set_secret("db", a="2")
    sim.set_image("new-image", "app:2")
    sim.pass_time("30s")
    assert (sim.rollouts("new-image"), sim.rollouts("config-only")) == (1, 1)
    (message,) = sim.events("config-only", "ConfigChanged")
    assert message.partition(" (")[0] == "ConfigMap/c, Secret/db changed"


def test_beside_a_controller_that_patches_the_template_a_change_rolls_once(sim):
    sim.start()
    web = o.workload("web", o.env_from("db"), annotations={"reloader.stakater.com/auto": "true"})
    sim.create(o.secret("db", password="0"), web)
    for change in (1, 2):
        rotate(sim, change, then="100ms")
        marker = {"annotations": {"reloader.stakater.com/last-reloaded-from": str(change)}}
        sim.patch("web", {"spec": {"template": {"metadata": marker}}}, fieldManager="Reloader")
        sim.pass_time("30s")
        assert sim.rollouts("web") == change


@pytest.mark.parametrize(("keys", "named"), [(1, "flux, helm"), (100, "flux")])
def test_the_warning_names_who_keeps_writing(sim, keys, named):
    sim.start()
    running(sim, o.env_from("db"))
    for number in range(40):
        manager = "flux" if number % 2 == 0 or keys > 1 else "helm"
        write(sim, "1s", manager, **{f"key{key}": str(number) for key in range(keys)})
    (warning,) = sim.events("web", "Flapping")
    assert sorted(warning.removesuffix(")").partition("written by ")[2].split(", ")) == named.split(
        ", "
    )
