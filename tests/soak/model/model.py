"""Takes in what happens, and keeps the violations and the counts."""

import copy
import json
import math
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from tests.soak.cluster import KINDS, SOURCE_KINDS
from tests.soak.leaks import leaks
from tests.soak.model import delivery, stages
from tests.soak.model.facts import (
    NUDGED,
    REREADS,
    WRITE,
    content_of,
    make_of,
    references_in,
    version_of,
)
from tests.soak.model.limits import Limit
from tests.soak.model.past import Life, Past, Run, Undone
from tests.soak.model.rollouts import Step
from tests.support import objects as o

# The longest back-off of a watch, and a replica's start.
_RECOVERY = 15


class Model:
    def __init__(self):
        self.past, self.violations = Past(), []
        self.allowed, self.counts = Counter(dict.fromkeys(Limit, 0)), Counter()
        # What it is shown happened between these times.
        self.earliest = self.latest = 0.0
        # The revision of the last quiet point.
        self.quiet_at = 0
        # The sources and revisions of the writes that a restore has taken back.
        self.lost_writes = set()
        # Nothing is due, and nothing is being written, so no stamp may move.
        self.is_calm = False
        self._writes, self._deleting = {}, set()

    def report(self, violations):
        self.violations += violations

    def allow(self, limit, times=1):
        self.allowed[limit] += times

    def set_time(self, now):
        self.earliest, self.latest = self.latest, now

    # What the operations and the kubelet tell it.

    def written(self, number, written):
        self._writes[number] = written

    def template_written(self, output, source):
        self.past.inputs[output] = source

    def deleting(self, name):
        self._deleting.add(name)

    def life_of(self, name):
        return copy.deepcopy(replace(self.past.lives[name], runs=[]))

    def run_of(self, uid):
        return self.past.runs.get(uid)

    def pod_started(self, pod, reads, revision, now, is_doomed):
        metadata, references = pod["metadata"], references_in(pod["spec"])
        who = (metadata["namespace"], metadata["name"], metadata["labels"]["app"])
        created = datetime.fromisoformat(metadata["creationTimestamp"]).timestamp()
        times = (created, self._end_run(metadata["uid"], now))
        run = Run(*who, make_of(pod), references, reads, revision, now, is_doomed, *times)
        self.past.runs[metadata["uid"]] = run
        if life := self.past.lives.get(run.app):
            life.runs = [*life.runs[-20:], run]
        self.counts["containers started"] += 1
        self.counts["containers started on copies"] += any(r.is_copy for r in references)

    def _end_run(self, uid, now):
        """Returns when it stopped running, if the pod had a run."""
        if run := self.past.runs.get(uid):
            run.ended = now
        return run and run.stopped

    def pod_reread(self, uid, reads):
        self.past.runs[uid].reads |= reads

    def pod_crashed(self, uid, now, was_within_bake):
        run = self.past.runs[uid]
        run.stopped = now
        self.counts["crashes"] += 1
        if life := self.past.lives.get(run.app):
            life.has_crashed = True
        for source in () if was_within_bake else run.reads:
            # It ran for as long as a good value has to.
            self.past.tried_by.pop(source, None)

    def rewind(self, past, revision):
        contents = self.past.contents.items()
        self.lost_writes = {(s, r) for s, writes in contents for r, _ in writes if r > revision}
        for uid, reasons in self.past.reasons.items():
            self.allow(Limit.LOST_EVENT, len(reasons - past.reasons.setdefault(uid, set())))
            past.reasons[uid] |= reasons
        past.blind, past.undone = self.past.blind, self.past.undone
        for source, writes in contents:
            past.undone.setdefault(source, []).extend(
                Undone(data, self.past.times[r][0], self.latest, revision)
                for r, data in writes
                if r > revision
            )
        self.past = past

    @contextmanager
    def blinding(self, now):
        """While a fault may keep restamp from watching."""
        self.past.blind.append(times := [now(), math.inf])
        yield
        times[1] = now() + _RECOVERY

    def key_lost(self, revision):
        self.past.key_losses.append(revision)
        self.past.tried_by.clear()
        self.past.lost_keys |= {life.last.key for life in self.past.lives.values()}

    # What the cluster shows it.

    def see(self, change, before):
        kind, obj = change.kind, change.obj
        if obj and kind not in SOURCE_KINDS:
            self.report(leaks(f"the {kind} {change.name}", json.dumps(obj)))
        if kind in KINDS:
            self._see_workload(change)
        elif kind in SOURCE_KINDS:
            self._see_source(change, before)
        elif kind == "Pod":
            self._see_pod(obj, before)
        elif kind == "Job" and obj and not before:
            self._see_job(obj)
        elif kind == "Event" and obj:
            about = obj["involvedObject"].get("uid")
            self.past.reasons.setdefault(about, set()).add(obj["reason"])
            self.past.last_reasons[about] = obj["reason"]
            if obj["reason"] == "ReleaseStopped":
                self.past.stopped.add("{kind}/{name}".format_map(obj["involvedObject"]))
        elif kind == "Namespace" and "restamp.dev/freeze" in o.annotations_of(obj):
            self.past.frozen_since.setdefault(change.name, change.revision)
        elif kind == "Namespace":
            self.past.frozen_since.pop(change.name, None)

    def _see_workload(self, change):
        lives = self.past.lives
        if change.obj is None:
            self.past.abandon(lives[change.name])
            uid = lives.pop(change.name).last.uid
            self.past.reasons.pop(uid, None)
            self.past.last_reasons.pop(uid, None)
        else:
            version, life = version_of(change), lives.get(change.name)
            if change.obj["metadata"].keys() & {"finalizers", "ownerReferences"}:
                self.report([f"{change.name} was given a finalizer or an owner"])
            written = self._writes.pop(version.write, None) or life.written
            if life is None:
                unborn = version._replace(
                    write=-1, template="", stamp=None, copies=None, entries={}
                )
                life = lives[change.name] = Life(unborn, written, change.revision, change.revision)
            Step(self, life, version, written).judge()
        stages.give_up_places(self.past, change.name)

    def _see_source(self, change, before):
        source, obj = f"{change.kind}/{change.name}", change.obj
        if "-restamp-" in change.name or source in self.past.inputs:
            self.report(leaks(f"the metadata of {source}", json.dumps(obj and obj["metadata"])))
        elif obj is None and change.name in self._deleting:
            self._deleting.remove(change.name)
        elif obj is None or o.annotations_of(obj)[WRITE] == o.annotations_of(before or {}).get(
            WRITE
        ):
            self.report([f"restamp wrote to {source}"])
        if "-restamp-" in change.name:
            self._see_copy(change)
        else:
            data = content_of(change.kind, obj)
            self.past.settings[source] = o.annotations_of(obj or {})
            stages.follow_source(self.past, source, data)
            self.past.contents.setdefault(source, [(0, None)]).append((change.revision, data))
            self.past.times[change.revision] = (self.earliest, self.latest)

    def _see_copy(self, change):
        if change.obj is None:
            self.counts["copies collected"] += 1
            self.report(
                f"{change.name} was deleted while pod {run.name} ran on it"
                for run in self.past.runs.values()
                if any(reference.name == change.name for reference in run.references)
            )

    def _see_pod(self, pod, before):
        if before is None:
            return
        metadata = before["metadata"]
        name, life = metadata["name"], self.past.lives.get(metadata["labels"]["app"])
        if pod and o.annotations_of(pod).get(NUDGED) != o.annotations_of(before).get(NUDGED):
            self.counts["nudges"] += 1
            if REREADS not in metadata["labels"]:
                self.report([f"pod {name} was nudged without asking for that"])
        if pod:
            return
        self._end_run(metadata["uid"], self.latest)
        run, is_ours = self.past.runs.pop(metadata["uid"], None), name in self._deleting
        self._deleting.discard(name)
        is_its = life and metadata["ownerReferences"][0]["uid"] == life.last.uid
        if is_its and "on delete" in life.flags and not is_ours:
            self.counts["evictions"] += 1
            is_old = (
                make_of(before)[0] != life.last.stamp or not run or life.rolled_at > run.revision
            )
            if "evict" not in life.flags or not is_old:
                self.report([f"pod {name} was evicted without a cause"])

    def _see_job(self, job):
        life = self.past.lives.get(job["metadata"]["ownerReferences"][0]["name"])
        self.counts["Jobs"] += 1
        if life:
            life.jobs_owed -= 1
            if "runs" not in life.flags or life.jobs_owed < 0:
                self.report([f"{life.last.name} ran a Job without a cause"])

    # Judgements. Pods go while a command runs, so only what holds before and after it counts.

    @contextmanager
    def judging_statuses(self, by_wait=False):
        """Yields a list for the items of `status -o json`, or of a `wait` that has succeeded."""
        before, items = delivery.wrong_if_current(self.past), []
        yield items
        after = delivery.wrong_if_current(self.past)
        for item in items:
            name, word = item["name"], item["status"]
            if not by_wait and word in ("current", "adopted"):
                self.counts[f"answers `{word}`"] += 1
            self.counts["workloads that `wait` passed"] += by_wait
            for wrong in sorted(before[name].keys() & after[name].keys()):
                if word == "current" and not by_wait:
                    self.report([f"{name} was called current, and {wrong}"])
                elif by_wait and word == "adopted" and after[name][wrong]:
                    self.allow(after[name][wrong])
                elif by_wait:
                    self.report([f"wait passed {name} as {word}, and {wrong}"])

    @contextmanager
    def judging_readers(self, key):
        """Yields a list for the items of `status secret/NAME -o json`."""
        before, items = delivery.has_live_content(self.past, key), []
        yield items
        after = delivery.has_live_content(self.past, key)
        for item in items:
            self.counts[f"answers `{item['has']}`"] += 1
            reader = pod, source = item["pod"], item["source"]
            truth = (before.get(reader), after.get(reader))
            if (item["has"], *truth) in (("new", False, False), ("old", True, True)):
                self.report([f"pod {pod} was called {item['has']} on {source}: {item['evidence']}"])

    @contextmanager
    def judging_revocation(self, source, key):
        """Yields a list for the last line of `wait secret/NAME`."""
        before, lines = delivery.has_live_content(self.past, key), []
        yield lines
        after = delivery.has_live_content(self.past, key)
        if any(line.startswith("Safe to revoke") for line in lines):
            self.counts["answers `Safe to revoke`"] += 1
            self.report(
                f"{source} was called safe to revoke, and pod {pod} has an earlier {read}"
                for (pod, read), has in before.items()
                if source in (read, self.past.inputs.get(read))
                if has is False and after.get((pod, read)) is False
            )
