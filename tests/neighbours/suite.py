"""The tests of every GitOps tool. A subclass has the fixture `apps`: one for each way to apply."""

import pytest

from restamp.demo.processes import wait_for
from tests.neighbours.apps import side_by_side
from tests.neighbours.stories import STORIES, consumer_of, outcomes, play
from tests.support import objects as o
from tests.support.control_plane import mutating_policies_version


def rollouts(app):
    return {name: app.ns.rollouts(name) for kind, name in app.declared if kind == "Deployment"}


class Suite:
    @pytest.fixture(scope="class")
    @classmethod
    def played(cls, apps):
        return side_by_side(lambda app: (play(app), outcomes(app.ns), app.drift()), apps)

    @pytest.mark.parametrize("story", [story.__name__ for story in STORIES])
    def test_story(self, played, story):
        for way, (ends, found, _) in played.items():
            if isinstance(expected := ends[story], Exception):
                raise AssertionError(way) from expected
            assert {name: found[name] for name in expected} == expected, way

    def test_the_stories_leave_no_drift(self, played):
        assert not {way: drift for way, (*_, drift) in played.items() if drift}

    def test_routine_applies_and_scaling_do_not_call_restamp(self, restamp, apps, played):
        def scale(app):
            before = rollouts(app)
            app.declare(consumer_of("plain", replicas=2))
            app.sync()
            assert rollouts(app) == before
            assert app.ns.get("plain")["spec"]["replicas"] == 2

        def change_image(app):
            app.declare(consumer_of("plain", image="app:2"))
            app.sync()

        if not mutating_policies_version():
            apps = {way: app for way, app in apps.items() if way != "replace"}
        with restamp.stopped():
            before = restamp.failed_calls()
            side_by_side(scale, apps)
            # Helm's writes call it, so that they can take a pending change along.
            assert (restamp.failed_calls() == before) == ("helm" not in apps)
            side_by_side(change_image, apps)
            assert restamp.failed_calls() >= before + len(apps)

    @pytest.mark.skipif(not mutating_policies_version(), reason="it is beta from 1.34 on")
    def test_an_apply_while_restamp_is_down_rolls_and_loses_nothing(self, restamp, apps, played):
        def apply_over_a_change(app):
            app.ns.set_secret("outside", a="pending")
            app.sync()
            return [app.ns.rollouts(name) for name in ("outside", "pinned", "observed")]

        with restamp.stopped():
            assert side_by_side(apply_over_a_change, apps) == {way: [3, 2, 0] for way in apps}
        side_by_side(lambda app: app.ns.expect(outside=4, pinned=2, observed=0), apps)

    def test_an_edit_by_hand_is_drift_and_its_repair_rolls_nothing(self, apps, played):
        def edit(app):
            stamp = app.ns.stamp("both")
            app.ns.annotate("both", o.ours(settle="3m"))
            wait_for(lambda: app.drift() == {"Deployment/both"}, "the drift to be seen")
            wait_for(lambda: "3m" not in o.annotations_of(app.ns.get("both")).values(), "repair")
            assert (app.ns.stamp("both"), app.ns.rollouts("both")) == (stamp, 1)

        side_by_side(edit, apps)
