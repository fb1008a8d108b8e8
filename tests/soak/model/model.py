"""Takes in what happens, and keeps the violations and the counts."""

import copy
import itertools
import json
import math
import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import replace
from datetime import datetime

from tests.soak.cluster import KINDS, SHARED, SOURCE_KINDS, STATUS_KINDS
from tests.soak.leaks import leaks
from tests.soak.model import delivery, stages
from tests.soak.model.facts import (
    CONSENT,
    NUDGED,
    OWNER,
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
from tests.soak.model.timeline import Timeline
from tests.soak.model.touches import Touches
from tests.support import objects as o

# The longest back-off of a watch, and a replica's start.
_RECOVERY = 15


class Model:
    def __init__(self, tolerated=0):
        self.past, self.violations, self._tolerated = Past(), [], tolerated
        self.allowed, self.counts = Counter(dict.fromkeys(Limit, 0)), Counter()
        # What it is shown happened between these times.
        self.earliest = self.latest = 0.0
        # The revision of the last quiet point.
        self.quiet_at = 0
        # The sources and revisions of the writes that a restore has taken back.
        self.lost_writes = set()
        # Nothing is due, and nothing is being written, so no stamp may move.
        self.is_calm = False
        self.timeline, self.touches = Timeline(), Touches()
        self._keys = itertools.count(1)
        self._writes, self._deleting, self._refusals = {}, Counter(), set()

    @property
    def has_seen_enough(self):
        return len(set(self.violations)) > self._tolerated

    def report(self, violations):
        for violation in violations:
            self.violations.append(violation)
            self.timeline.note(self.latest, f"VIOLATION {violation}")

    def allow(self, limit, name, times=1):
        self.allowed[limit] += times
        if times:
            self.timeline.note(self.latest, f"ALLOWED {name}: {limit}")

    def set_time(self, now):
        self.earliest, self.latest = self.latest, now

    # What the operations and the kubelet tell it.

    def written(self, number, written):
        self._writes[number] = written

    def warned(self, warnings):
        """A tenant must not be able to tell a source that refuses it from one that is absent."""
        self.report(leaks("an admission warning", warnings))
        self._check_discretion("an admission warning", warnings)
        for text in re.findall(
            rf'{SHARED}/config-\d+ (is not watched.*?)(?:"| restamp: |$)', warnings
        ):
            self.counts["warnings of a source without consent"] += 1
            self._refusals.add(re.sub(r"\d", "", text))
        if len(self._refusals) > 1:
            self.report([f"warnings tell sources without consent apart: {sorted(self._refusals)}"])

    def _check_discretion(self, where, text):
        if OWNER in text:
            self.report([f"{where} names the writer of a source in another namespace"])

    def template_written(self, output, source):
        self.past.inputs[output] = source

    def deleting(self, name):
        self._deleting[name] += 1

    def life_of(self, name):
        return copy.deepcopy(replace(self.past.lives[name], runs=[]))

    def run_of(self, uid):
        return self.past.runs.get(uid)

    def pod_started(self, pod, reads, revision, now, is_doomed):
        metadata, references = pod["metadata"], references_in(pod["spec"])
        who = (metadata["namespace"], metadata["name"], metadata["labels"]["app"])
        created = datetime.fromisoformat(metadata["creationTimestamp"]).timestamp()
        times = (created, self._end_run(metadata["uid"], now))
        live = (r.source for r in references if not r.is_copy)
        from_node = {source for source in live if reads[source] != self.past.stored(source)}
        earlier = self.past.runs.get(metadata["uid"])
        more = (*times, from_node, earlier.first_revision if earlier else revision)
        run = Run(*who, make_of(pod), references, reads, revision, now, is_doomed, *more)
        values = {source: data and data["a"][-12:] for source, data in reads.items()}
        self.timeline.note(now, f"pod {run.name} started on {values}")
        self.past.runs[metadata["uid"]] = run
        if life := self.past.lives.get(run.app):
            life.runs = [*life.runs[-20:], run]
            stages.follow_run(self.past, life, run)
        self.counts["containers started on a node's old immutable source"] += bool(from_node)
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
        run.stopped, run.has_baked = now, not was_within_bake
        self.timeline.note(now, f"pod {run.name} ended")
        self.counts["crashes"] += 1
        if life := self.past.lives.get(run.app):
            life.has_crashed = True
        if run.is_doomed:
            stages.count_failure(self, run)

    def rewind(self, past, revision):
        self.timeline.note(self.latest, f"restored to r{revision}")
        self.touches.rewind(revision)
        contents = self.past.contents.items()
        self.lost_writes = {(s, r) for s, writes in contents for r, _ in writes if r > revision}
        for uid in (life.last.uid for life in past.lives.values()):
            lost = self.past.reasons.get(uid, set()) | self.past.lost_reasons.get(uid, set())
            past.lost_reasons[uid] = lost
        for name, life in past.lives.items():
            # The leader remembers a source that had consent, and sees that consent end.
            later = self.past.lives.get(name, life).believed
            for source in filter(past.was_hidden, later.keys() - life.believed.keys()):
                life.believed[source] = later[source]
                life.lapsed.add(source)
        for source, release in past.releases.items():
            # The replicas remember which workloads were good.
            later = self.past.releases.get(source)
            release.runs += later.runs if later and later.revision == release.revision else ()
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
        self.past.releases.clear()
        self.past.key = next(self._keys)

    # What the cluster shows it.

    def see(self, change, before):
        kind, obj = change.kind, change.obj
        self.timeline.see(self.latest, change, before)
        if obj and kind not in SOURCE_KINDS:
            self.report(leaks(where := f"the {kind} {change.name}", text := json.dumps(obj)))
            if change.namespace != SHARED:
                self._check_discretion(where, text)
        if kind in KINDS:
            self._see_workload(change)
        elif kind in SOURCE_KINDS:
            self._see_source(change, before)
        elif kind == "Pod":
            self.past.nodes.see_pod(obj or before, is_gone=obj is None)
            self._see_pod(obj, before)
        elif kind in STATUS_KINDS:
            self.counts["status objects written"] += obj is not None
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
                    write=-1, template="", stamp=None, copies=None, record=None
                )
                life = lives[change.name] = Life(unborn, written, change.revision, change.revision)
            Step(self, life, version, written).judge()
        stages.give_up_places(self.past, change.name)

    def _see_source(self, change, before):
        source, obj = f"{change.kind}/{change.name}", change.obj
        if "-restamp-" in change.name or source in self.past.inputs:
            self.report(leaks(f"the metadata of {source}", json.dumps(obj and obj["metadata"])))
        elif obj is None and self._deleting[change.name]:
            self._deleting[change.name] -= 1
        elif obj is None or o.annotations_of(obj)[WRITE] == o.annotations_of(before or {}).get(
            WRITE
        ):
            self.report([f"restamp wrote to {source}"])
        if "-restamp-" in change.name:
            self._see_copy(change)
        else:
            data = content_of(change.kind, obj)
            self.past.settings[source] = o.annotations_of(obj or {})
            stages.follow_source(self.past, source, data, change.revision)
            if change.namespace == SHARED:
                self._see_consent(source, data, change.revision)
            self.past.contents.setdefault(source, [(0, None)]).append((change.revision, data))
            self.past.times[change.revision] = (self.earliest, self.latest)

    def _see_consent(self, source, data, revision):
        past, consents = self.past, self.past.consents.setdefault(source, set())
        users = [life for life in past.lives.values() if life.use_of(source)]
        was_given, is_given = not past.was_hidden(source), CONSENT in past.settings[source]
        if is_given:
            consents.add(revision)
        if is_given != was_given:
            self.counts[f"consents {'given' if is_given else 'withdrawn'}"] += bool(users)
        if data and data != past.stored(source):
            self.counts[f"changes {'with' if is_given else 'without'} consent"] += bool(users)
        for life in users if is_given and not was_given else ():
            if source not in life.believed:
                life.watched_since[source] = life.seen_since[source] = revision

    def _see_copy(self, change):
        if change.obj:
            self.past.copies[change.name] = content_of(change.kind, change.obj)
        else:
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
        run, is_ours = self.past.runs.pop(metadata["uid"], None), self._deleting.pop(name, 0)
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
                    self.allow(after[name][wrong], name)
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
