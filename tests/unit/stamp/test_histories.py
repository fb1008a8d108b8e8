"""Random histories against a model that knows what the pods started on, and no digest."""

import copy

import jsonpatch
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.support import objects as o
from tests.support.pure import NOW, admit

NAMES = st.sampled_from("xy")
DATA = st.dictionaries(st.sampled_from("ab"), st.sampled_from(["", "1", "2"]))
# For each Secret that the pod uses: the key (None is all), and whether it is optional.
USES = st.dictionaries(NAMES, st.tuples(st.sampled_from([None, "a", "b"]), st.booleans()))
BLOCKED = "blocked"


class History(RuleBasedStateMachine):
    @initialize(secrets=st.dictionaries(NAMES, DATA), uses=USES)
    def create(self, secrets, uses):
        self.secrets, self.uses, self.image, self.stored = secrets, uses, 0, None
        self.may_roll_twice = False
        self.write(self.manifest())

    @rule(name=NAMES, data=st.none() | DATA)
    def edit_or_delete_a_secret(self, name, data):
        self.secrets.pop(name, None)
        if data is not None:
            self.secrets[name] = data
        if BLOCKED in self.pods.values():
            # Blocked pods start by themselves, on whatever is there, and all at once.
            self.pods = self.config()
            self.settle()

    @rule(uses=st.none() | USES, reads_fail=st.booleans(), erase=st.booleans())
    def release(self, uses, reads_fail, erase):
        self.uses, self.image = self.uses if uses is None else uses, self.image + 1
        self.write(self.manifest(erase), reads_fail=reads_fail)
        if reads_fail:
            self.may_roll_twice = True
            self.settle()

    @rule(erase=st.booleans(), replicas=st.integers(0, 2))
    def routine_write(self, erase, replicas):
        before, incoming = self.stored, self.manifest(erase)
        incoming["spec"]["replicas"] = replicas
        assert not self.write(incoming)
        assert o.record_of(self.stored) == o.record_of(before)

    @rule(reads_fail=st.booleans())
    def recording_touch(self, reads_fail):
        assert not self.write(self.stored, "restamp", reads_fail)

    @rule()
    def rolling_touch_whose_reads_fail(self):
        before = self.stored
        self.write(self.stored, "restamp-roll", reads_fail=True)
        assert self.stored == before

    @precondition(lambda self: self.pods == self.config() and not self.may_roll_twice)
    @rule()
    def opt_out_and_in(self):
        for enabled in ("false", "true"):
            incoming = self.manifest(erase=True)
            incoming["metadata"]["annotations"] = o.ours(enabled=enabled)
            assert not self.write(incoming)
        assert not self.write(self.stored, "restamp")

    @rule()
    def settle(self):
        was_stale, excused = self.pods != self.config(), self.may_roll_twice
        rolled = self.write(self.stored, "restamp-roll")
        assert was_stale or excused or not rolled, "promise 2: a needless rollout"
        if BLOCKED not in self.config().values():
            assert self.pods == self.config(), "promise 1: a missed change"
            self.may_roll_twice = False
        assert not self.write(self.stored, "restamp-roll"), "promise 2: rolled twice"

    def teardown(self):
        if hasattr(self, "pods"):
            self.settle()

    def config(self):
        """What a pod that started now would get."""
        return {name: self.seen(name, *use) for name, use in self.uses.items()}

    def seen(self, name, key, optional):
        data = self.secrets.get(name)
        if not optional and (data is None or (key and key not in data)):
            return BLOCKED
        return data and {k: v for k, v in data.items() if key in (None, k)}

    def manifest(self, erase=True):
        fragments = [
            o.env(name, key, optional=optional) if key else o.env_from(name, optional=optional)
            for name, (key, optional) in sorted(self.uses.items())
        ]
        obj = o.workload("web", *fragments, image=f"app:{self.image}")
        if not erase:
            obj["metadata"]["annotations"] = o.annotations_of(self.stored)
            template = o.template_of(self.stored)
            o.template_of(obj)["metadata"]["annotations"] = o.annotations_of(template)
        return copy.deepcopy(obj)

    def write(self, incoming, manager="apply", reads_fail=False):
        """Returns whether the pods rolled."""
        untouched = copy.deepcopy(incoming)
        decision = admit(self.stored, incoming, self.secrets, manager, reads_fail)
        assert incoming == untouched
        result = jsonpatch.apply_patch(incoming, decision.patch)

        def later(obj):
            patch = admit(self.stored, obj, self.secrets, manager, reads_fail, NOW + 1).patch
            return jsonpatch.apply_patch(obj, patch)

        # The API server may call again with the first answer. Only the time of the call may show.
        assert later(result) == later(incoming)

        def revision(obj):
            return obj and (o.template_of(obj)["spec"], o.stamp_of(obj))

        rolled, self.stored = revision(result) != revision(self.stored), result
        if rolled:
            self.pods = self.config()
            self.may_roll_twice = BLOCKED in self.pods.values()
        return rolled


TestHistories = pytest.mark.no_cover(History.TestCase)
TestHistories.settings = settings(max_examples=3 * settings().max_examples, stateful_step_count=25)
