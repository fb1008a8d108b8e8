"""Each check of the soak's model can fail: a story is clean, and then restamp is given a fault."""

import itertools
import re
import subprocess
import sys
from contextlib import contextmanager, nullcontext, suppress
from random import Random
from unittest.mock import patch

import pytest

from restamp.cache import observe
from restamp.cli.wait import query as waiting
from restamp.errors import ApiError
from restamp.evidence import rule
from restamp.features.eviction import evictor
from restamp.features.eviction.rules import Move, NextMove
from restamp.features.jobs import runner as jobs
from restamp.features.snapshots import rollback
from restamp.features.snapshots.collector import Collector
from restamp.features.stages import verification
from restamp.features.stages.rollout import StagedRollout
from restamp.features.stages.scheduler import Slots
from restamp.features.templates import renderer
from restamp.kube.client import MERGE_PATCH, Client
from restamp.kube.events import EventWriter
from restamp.kube.resources import SOURCES
from restamp.model.options import WorkloadOptions
from restamp.selection import sources as selecting
from restamp.selection.rules import Selection
from restamp.stamp import decision
from restamp.stamp.compare import Comparison
from restamp.stamp.digest import Key
from restamp.watcher import evaluate, status
from restamp.watcher import pods as pod_check
from restamp.watcher import report as reporting
from tests.sim.histories.faults import SimFaults
from tests.sim.histories.play import simulated_history
from tests.soak.history import Scale
from tests.soak.leaks import plant
from tests.soak.manifests import Reference, Workload
from tests.soak.model.facts import BAD_FOR_SOME, OWNER
from tests.soak.model.limits import Limit
from tools.generate import ROOT

pytestmark = [pytest.mark.no_cover, pytest.mark.slow]


class Story:
    def __init__(self, sim, history):
        self.sim, self.history, self.do = sim, history, history.operations

    def source(self, role=""):
        desired = self.do.desired
        sources = (*desired.contents, *desired.outputs)
        return next(s for s in sources if s.role == role)

    def deploy(self, *flags, role="", how="key", kind="Deployment", count=1, picky=None, **more):
        """Returns the source that they read. `picky` is the number of the one that is so."""
        # With one pod, a node would let go of an immutable source as that pod is replaced.
        source, pods = self.source(role), 2 if role == "immutable" else 1
        for number in range(count):
            uses = [Reference(source, how, optional=False, is_present=True, **more)]
            its = {*flags, *["picky"] * (number == picky)}
            self.do.add(
                Workload("soak-0", kind, f"app-{number}", "restamp", False, uses, pods, its)
            )
        self.history.live(1)
        self.history.quiet_point(is_clear=True)
        return source

    def edit(self, source, key="a", then=2):
        self.do.edit(source, key)
        self.history.live(then)

    def pods(self):
        self.history.cluster.catch_up()
        return [pod for _, pod in sorted(self.history.cluster.objects["Pod"].items())]

    def add(self, name, source, *flags, kind="Deployment"):
        uses = [Reference(source, "key", optional=False, is_present=True)]
        self.do.add(Workload("soak-0", kind, name, "restamp", False, uses, 1, {*flags}))
        self.history.live(8)

    @contextmanager
    def during(self, fault):
        steps = getattr(SimFaults(self.history, Random(0), self.sim), fault)()
        with self.history.model.blinding(self.history.cluster.now):
            next(steps)
            yield
            list(steps)
            self.history.live(20)

    def check_seen(self, *counts):
        """So that a clean story cannot be one in which nothing happened."""
        model = self.history.model
        assert model.violations or all(model.counts[count] for count in counts), model.counts


def a_change(story):
    story.edit(story.deploy())
    story.history.quiet_point(is_clear=True, patience=2)


def a_change_of_another_key(story):
    story.edit(story.deploy(), "b")


def a_held_change(story):
    source = story.deploy("held")
    story.edit(source, then=8)
    story.history.ask_status(source.namespace)
    story.history.ask_readers(source)
    story.history.quiet_point(is_clear=False, patience=2)


def a_wait_for_a_held_change(story):
    source = story.deploy("held")
    story.edit(source, then=8)
    story.history.ask_wait(source.namespace)
    story.history.ask_revocation(source)


def a_delivered_change(story):
    story.edit(source := story.deploy(), then=8)
    story.history.ask_readers(source)
    story.history.ask_revocation(source)
    story.check_seen("answers `Safe to revoke`")


def a_start_before_a_reversal(story):
    source = story.deploy()
    story.history.reverse(story.pods()[0], source, 0)
    story.history.live(6)
    story.history.quiet_point(is_clear=False, patience=2)


def a_reversal_long_after_the_start(story):
    source = story.deploy()
    story.history.live(10)
    earlier = story.do.desired.contents[source][-1]
    story.do.edit(source)
    story.do.store(source, earlier)
    story.history.live(6)


def a_source_that_arrives(story):
    source = story.source()
    earlier = story.do.desired.contents[source][-1]
    story.do.delete(source)
    story.deploy()
    story.do.store(source, earlier)
    story.history.live(3)


def a_source_that_a_node_kept(story):
    source = story.deploy(role="immutable")
    earlier = story.do.desired.contents[source][-1]
    story.do.delete(source)
    story.history.live(8)
    story.add("app-1", source)
    story.do.store(source, earlier)
    story.history.live(10)
    story.check_seen("containers started on a node's old immutable source")


def an_uneventful_outage(story):
    story.edit(story.deploy(), then=8)
    story.history.uneventful(SimFaults(story.history, Random(0), story.sim), "lost_key")
    assert story.history.model.counts["uneventful outages"] == 1


def a_change_in_a_freeze(story):
    story.do.set_freeze("soak-0", True)
    story.edit(story.deploy())


def an_observed_change(story):
    story.edit(story.deploy("observed"))


def a_bad_value(role):
    def play(story):
        story.do.spoil(story.deploy(role=role, count=3))
        story.history.live(5)

    return play


def a_change_in_stages(story):
    story.edit(story.deploy(role="stages", count=3), then=11)
    story.check_seen("rollouts in stage 3")


def a_value_that_fails_in_the_second_stage(story):
    story.do.spoil(story.deploy(role="stages", count=3, picky=1), BAD_FOR_SOME)
    story.history.live(10)
    story.check_seen("bad values that failed in stage 2")


def a_recreated_source(kind, count):
    def play(story):
        story.edit(source := story.deploy(role="immutable", kind=kind), then=8)
        story.history.ask_readers(source)
        story.history.quiet_point(is_clear=False, patience=2)
        story.check_seen(count)

    return play


a_recreated_source_on_a_copy = a_recreated_source("Deployment", "containers started on copies")
a_recreated_source_with_no_copy = a_recreated_source(
    "Widget", "containers started on a node's old immutable source"
)


def an_observed_workload_on_a_recreated_source(story):
    story.edit(source := story.deploy("opted out", role="immutable"), then=8)
    story.add("app-1", source, "observed")
    story.history.quiet_point(is_clear=False, patience=2)
    story.check_seen("containers started on a node's old immutable source")


def a_restart_on_a_copy_after_a_lost_key(story):
    source = story.deploy("snapshot")
    with story.during("lost_key"):
        story.edit(source)
    story.history.restart(story.pods()[0])
    story.history.live(8)
    story.history.ask_readers(source)
    story.history.quiet_point(is_clear=False, patience=2)


def a_release_whose_failed_workload_is_deleted(story):
    story.do.spoil(story.deploy(role="stages", count=2))
    story.history.live(5)
    story.do.retire("app-0")
    story.history.live(5)
    story.history.quiet_point(is_clear=False, patience=2)


def a_reversal_and_an_unseen_opt_out(is_answered):
    def play(story):
        source = story.deploy()
        (workload,) = story.do.desired.workloads
        story.history.live(8)
        webhook = nullcontext() if is_answered else story.sim.block_webhook()
        with story.sim.stall_watches(kind="Deployment"), webhook:
            story.history.reverse(story.pods()[0], source, 0)
            for _ in ("out", "in"):
                workload.flags ^= {"opted out"}
                story.do.write(workload, "patch")
        story.history.live(8)
        story.check_seen("of those, for a pod that may have read other content")

    return play


def a_first_stage_whose_pods_a_person_replaces(story):
    source = story.deploy(role="stages", count=3)
    story.add("app-3", source, "first", "on delete", kind="StatefulSet")
    story.edit(source)
    story.do.remove_pod("soak-0", "app-3-0")
    story.history.live(15)
    story.check_seen("rollouts in stage 3")


def a_change_without_consent(story):
    source = story.deploy(role="shared", how="extra")
    story.history.live(8)
    story.do.set_consent(source, False)
    story.history.live(1)
    story.edit(source, then=8)
    story.history.quiet_point(is_clear=False, patience=2)
    story.do.set_consent(source, True)
    story.history.quiet_point(is_clear=False, patience=2)
    story.check_seen("of those, for a source in another namespace")


def a_reversal_without_consent(fault):
    def play(story):
        source = story.deploy(role="shared", how="extra")
        story.history.live(8)
        story.do.set_consent(source, False)
        story.history.live(8)
        with story.during(fault) if fault else nullcontext():
            story.history.live(1)
        story.history.reverse(story.pods()[0], source, 8)
        story.do.set_consent(source, True)
        story.history.quiet_point(is_clear=False, patience=10)

    return play


def a_refusing_and_an_absent_source(story):
    story.do.set_consent(source := story.source("shared"), False)
    story.deploy(role="shared", how="extra")
    story.do.delete(source)
    (workload,) = story.do.desired.workloads
    workload.image += 1
    story.do.write(workload, "replace")
    story.check_seen("warnings of a source without consent")


def a_change_on_copies(*flags):
    def play(story):
        story.edit(story.deploy("snapshot", *flags))

    return play


def a_held_change_on_copies(story):
    story.edit(story.deploy("snapshot", "held"), then=45)


def a_change_of_an_input(story):
    output = str(story.deploy(role="output"))
    given = story.history.model.past.inputs[output]
    story.edit(next(source for source in story.do.desired.contents if str(source) == given))
    story.history.quiet_point(is_clear=True, patience=2)


def a_change_with_eviction(story):
    story.edit(story.deploy("on delete", "evict", kind="StatefulSet"), then=4)


def a_change_of_a_cron_job(story):
    story.edit(story.deploy("runs", kind="CronJob"))


def a_change_of_an_unwatched_file(story):
    story.edit(story.deploy(how="volume", is_excluded=True), then=8)


def _always(owner, name, result):
    return patch.object(owner, name, lambda *_, **__: result)


def _every_answer(has):
    return lambda: _always(rule, "_judge", rule.Answer(has, "no proof"))


def _due_whenever(is_due):
    """`is_due` is given a history, in place of the rule."""

    def not_new(workload, record, pods, watches, now):
        found.extend(watch.history for watch in watches if pods)
        return []

    def due(*_):
        histories, found[:] = list(found), []
        return [(h.source, h.live) for h in histories if is_due(h)]

    found = []
    return lambda: patch.multiple(pod_check, not_new=not_new, due_states=due)


@contextmanager
def _sparing_all():
    with _always(pod_check, "is_spared", True), _always(pod_check, "due_states", set()):
        yield


def _digest_of_all_keys():
    digest = Key.digest
    return patch.object(Key, "digest", lambda key, name, data, _: digest(key, name, data, None))


def _first_rendering_for_ever():
    write, first = renderer.write_output, {}

    async def write_the_first(client, template, data):
        return await write(client, template, first.setdefault(template.id, data))

    return patch.object(renderer, "write_output", write_the_first)


def _evicting_any_pod():
    def next_move(pods, *_):
        return NextMove(Move.EVICT, pods[0]) if pods else NextMove(Move.WAIT)

    return patch.object(evictor, "next_move", next_move)


def _opening_the_last_stage(is_early):
    has_room = StagedRollout.has_room_for
    return lambda: patch.object(
        StagedRollout, "has_room_for", lambda r, consumer: is_early(r) or has_room(r, consumer)
    )


def _saying_that_it_exists():
    judge = selecting.Candidates._judge

    def telling(candidates, source, rules, meta):
        choice = judge(candidates, source, rules, meta)
        return choice._replace(why="it exists") if meta and choice.refused else choice

    return patch.object(selecting.Candidates, "_judge", telling)


def _two_jobs():
    start, numbers = jobs.start_job, itertools.count()

    async def start_two(cluster, key, stamp, warn):
        await start(cluster, key, str(next(numbers)), warn)
        return await start(cluster, key, stamp, warn)

    return patch.object(jobs, "start_job", start_two)


def _rollback_of_every_rollout():
    return patch.object(
        rollback, "rollback_due", lambda f: 0 if f.state.last_good_revision else None
    )


@contextmanager
def _no_holds():
    with _always(evaluate, "holds_on", []), _always(decision, "refusal", None):
        yield


def _nudging_all():
    return patch.object(WorkloadOptions, "sync_files", property(lambda _: True, lambda *_: None))


def _collecting_every_copy():
    async def all_are_unused(_, copies, _namespace):
        return copies

    return patch.object(Collector, "_unused_among", all_are_unused)


def _consenting():
    return _always(selecting, "may_watch", True)


def _no_stale_gauges():
    return patch.object(reporting, "len", lambda _: 0, create=True)


def _no_events():
    return _always(EventWriter, "emit", None)


def _touching_with(body):
    request = Client.request

    def with_more(client, method, path, sent=None, *more, **options):
        is_touch = method == "PATCH" and sent == {}
        return request(client, method, path, body if is_touch else sent, *more, **options)

    return lambda: patch.object(Client, "request", with_more)


def _marking_sources():
    touch = Client.touch

    async def mark_and_touch(client, path, request, **options):
        for resource in SOURCES.values():
            with suppress(ApiError):
                mark = {"metadata": {"labels": {"seen": "true"}}}
                source = resource.path("soak-0", "config-0")
                await client.request("PATCH", source, mark, content_type=MERGE_PATCH)
        return await touch(client, path, request, **options)

    return patch.object(Client, "touch", mark_and_touch)


# What the model has to say, in which story, with which fault.
CASES = [
    ("is stale on .* and unreported", a_change, lambda: _always(Key, "digest", "0" * 20)),
    ("is stale on .* and unreported", a_held_change, _no_events),
    ("and the metric says 0", a_held_change, _no_stale_gauges),
    ("rolled without a cause", a_change_of_another_key, _digest_of_all_keys),
    ("rolled while it was held", a_held_change, _no_holds),
    ("rolled while it was frozen", a_change_in_a_freeze, _no_holds),
    (
        "rolled while it was observed",
        an_observed_change,
        lambda: patch.object(Selection, "observes", False),
    ),
    (
        "was called current, and pod .* lacks",
        a_held_change,
        lambda: _always(status, "_status", status.Status(status.WorkloadStatus.CURRENT)),
    ),
    ("was called new", a_held_change, _every_answer(rule.Has.NEW)),
    ("was called old", a_delivered_change, _every_answer(rule.Has.OLD)),
    ("was called safe to revoke", a_wait_for_a_held_change, _every_answer(rule.Has.NEW)),
    ("wait passed", a_wait_for_a_held_change, lambda: _always(waiting, "is_delivered", True)),
    (
        "is stale on .* and unreported",
        a_start_before_a_reversal,
        lambda: _always(pod_check, "due_states", set()),
    ),
    ("is stale on .* and unreported", a_change, _sparing_all),
    (
        "rolled without a cause",
        a_reversal_long_after_the_start,
        _due_whenever(lambda history: len(history.states) > 4),
    ),
    # A second rollout for one state.
    (
        "rolled without a cause",
        a_start_before_a_reversal,
        _due_whenever(lambda history: len(history.states) > 4),
    ),
    (
        "when a missing source arrived",
        a_source_that_arrives,
        lambda: _always(pod_check, "is_spared", False),
    ),
    (
        "when a missing source arrived",
        a_source_that_a_node_kept,
        lambda: _always(rule, "were_all_the_same", False),
    ),
    (
        "although nothing had happened",
        an_uneventful_outage,
        _due_whenever(lambda history: len(history.states) == 2),
    ),
    (
        "a bad value of .* passed stage 1",
        a_bad_value("stages"),
        lambda: _always(StagedRollout, "has_room_for", True),
    ),
    ("a value of .* passed stage 1", a_change_in_stages, lambda: _always(verification, "_bake", 0)),
    ("a value of .* passed stage 2", a_change_in_stages, _opening_the_last_stage(lambda r: r.good)),
    (
        "a bad value of .* passed stage 2",
        a_value_that_fails_in_the_second_stage,
        _opening_the_last_stage(lambda r: r.good and r.failed),
    ),
    (
        "is stale on .* and unreported",
        a_recreated_source_on_a_copy,
        lambda: _always(observe, "is_recreated", False),
    ),
    ("is stale on .* and unreported", a_recreated_source_with_no_copy, _no_events),
    ("was called new", a_recreated_source_with_no_copy, _every_answer(rule.Has.NEW)),
    ("is stale on .* and unreported", an_observed_workload_on_a_recreated_source, _no_events),
    ("was called new", a_restart_on_a_copy_after_a_lost_key, _every_answer(rule.Has.NEW)),
    ("is stale on .* and unreported", a_release_whose_failed_workload_is_deleted, _no_events),
    *(
        (
            "rolled without a cause",
            a_reversal_and_an_unseen_opt_out(is_answered),
            _due_whenever(lambda history: len(history.states) > 2),
        )
        for is_answered in (False, True)
    ),
    (
        "a value of .* passed stage",
        a_first_stage_whose_pods_a_person_replaces,
        lambda: _always(StagedRollout, "has_room_for", True),
    ),
    ("shows .* without consent", a_change_without_consent, _consenting),
    ("rolled without a cause", a_change_without_consent, _consenting),
    (
        "is stale on .* and unreported",
        a_change_without_consent,
        lambda: _always(pod_check, "next_lapses", {}),
    ),
    (
        "is stale on .* and unreported",
        a_reversal_without_consent(None),
        lambda: _always(pod_check, "unwatched_since", None),
    ),
    (
        "was called current, and pod .* lacks",
        a_reversal_without_consent("outage"),
        _every_answer(rule.Has.NEW),
    ),
    ("tell sources without consent apart", a_refusing_and_an_absent_source, _saying_that_it_exists),
    ("names the writer", a_change, _touching_with({"metadata": {"annotations": {"by": OWNER}}})),
    ("passed its cap", a_bad_value("cap"), lambda: _always(Slots, "has_slot_for", True)),
    ("rolled back, and had not failed", a_change_on_copies("rollback"), _rollback_of_every_rollout),
    ("rolled back without asking", a_change_on_copies(), _rollback_of_every_rollout),
    ("was deleted while pod .* ran on it", a_held_change_on_copies, _collecting_every_copy),
    ("is not what its template renders", a_change_of_an_input, _first_rendering_for_ever),
    ("was evicted without a cause", a_change_with_eviction, _evicting_any_pod),
    ("ran a Job without a cause", a_change_of_a_cron_job, _two_jobs),
    ("nudged without asking", a_change_of_an_unwatched_file, _nudging_all),
    (
        "changed more of the template",
        a_change,
        _touching_with({"spec": {"template": {"metadata": {"labels": {"more": "true"}}}}}),
    ),
    ("given a finalizer", a_change, _touching_with({"metadata": {"finalizers": ["keep"]}})),
    (
        "a planted value is in the Deployment",
        a_change,
        _touching_with({"metadata": {"annotations": {"value": plant(Random(0))}}}),
    ),
    ("restamp wrote to", a_change, _marking_sources),
    ("its record lost", a_held_change, lambda: _always(Comparison, "for_running_pods", {})),
]


def test_the_model_loads_nothing_of_restamp():
    code = "import sys; sys.modules['restamp'] = None; import tests.soak.model.model"
    subprocess.run([sys.executable, "-c", code], cwd=ROOT, check=True)


def violations_in(play):
    with simulated_history(0, Scale(0, ["soak-0"])) as (sim, history):
        play(Story(sim, history))
        history.cluster.catch_up()
    return history.model.violations


@pytest.mark.parametrize("play", dict.fromkeys(play for _, play, _ in CASES))
def test_the_story_is_clean(play):
    assert violations_in(play) == []


def test_the_model_knows_that_an_undo_pins_even_if_it_misses_the_webhook():
    def play(story):
        source = story.deploy("snapshot", role="stages", count=2)
        story.edit(source, then=30)
        story.do.undo()
        story.edit(source, then=30)
        with story.sim.block_webhook():
            story.do.undo()
        story.history.quiet_point(is_clear=False, patience=5)
        assert story.history.model.allowed[Limit.BROUGHT] == 1

    assert violations_in(play) == []


def test_the_model_takes_a_rollout_from_adopted_copies_for_no_rollback():
    def play(story):
        story.edit(story.deploy("snapshot"), then=30)
        story.do.undo()
        (workload,) = story.do.desired.workloads
        for _ in ("out", "in"):
            story.history.live(5)
            workload.flags ^= {"opted out"}
            story.do.write(workload, "patch")
        story.history.live(30)
        assert story.history.model.counts["of those, for a copy with other content"] == 1

    assert violations_in(play) == []


def test_the_model_knows_that_consent_may_end_while_a_touch_is_under_way():
    def play(story):
        source = story.deploy(role="shared", how="extra")
        (workload,) = story.do.desired.workloads
        story.history.live(8)
        with story.history.model.touches.sending("app-0", story.sim.clock.now) as answered:
            story.do.set_consent(source, False)
            story.history.live(1)
            answered()
        story.edit(source, then=8)
        workload.flags ^= {"held"}
        story.do.write(workload, "patch")
        story.do.set_consent(source, True)
        story.history.live(8)
        story.do.remove_pod("soak-0", story.pods()[0]["metadata"]["name"])
        story.history.live(8)
        workload.flags ^= {"held"}
        story.do.write(workload, "patch")
        story.history.quiet_point(is_clear=True, patience=5)

    assert violations_in(play) == []


def test_the_model_knows_that_the_leader_remembers_a_consent_that_a_restore_took_back():
    def play(story):
        source = story.source("shared")
        story.do.set_consent(source, False)
        story.deploy(role="shared", how="extra", kind="CronJob")
        with story.during("etcd_restore"):
            story.do.set_consent(source, True)
            story.history.live(8)
        story.edit(source, then=8)
        story.do.set_consent(source, True)
        story.history.quiet_point(is_clear=True, patience=5)
        story.history.live(8)
        story.check_seen("of those, for a source in another namespace")

    assert violations_in(play) == []


def test_the_model_counts_a_change_that_neither_a_read_nor_the_cache_had_at_a_write():
    def play(story):
        source = story.deploy(kind="CronJob")
        (workload,) = story.do.desired.workloads
        with story.history.model.blinding(story.history.cluster.now):
            with story.sim.stall_watches(kind=source.kind):
                story.edit(source)
                workload.image += 1
                with story.sim.refuse(500, verb="get", kind=source.kind):
                    story.do.write(workload, "apply")
            story.history.live(20)
        assert story.history.model.allowed[Limit.CAUGHT_UP] == 1

    assert violations_in(play) == []


@pytest.mark.parametrize(("report", "play", "fault"), CASES, ids=[case[0] for case in CASES])
def test_the_model_reports_the_fault(report, play, fault):
    with fault():
        found = violations_in(play)
    assert any(re.search(report, violation) for violation in found), found


def test_a_violation_leaves_the_timeline_of_its_workload(tmp_path):
    def play(story):
        story.deploy(role="stages")
        story.do.edit(story.source("cap"))
        story.edit(story.source("stages"), "b")
        story.history.model.timeline.save(tmp_path, story.history.model.violations)

    with _digest_of_all_keys():
        violations_in(play)
    lines = (tmp_path / "app-0.txt").read_text()
    assert re.search("(?s)app-0 write.*started on.* config-1: .*VIOLATION app-0", lines)
    assert "config-5" not in lines
    assert "config-5" in (tmp_path / "timeline.txt").read_text()


@pytest.mark.parametrize(("times", "violations"), [(12, 0), (13, 1)])
def test_an_allowed_case_has_a_ceiling(times, violations):
    def play(story):
        story.history.model.allow(Limit.ADOPTED, "app-0", times)
        story.history.report()

    assert len(violations_in(play)) == violations
