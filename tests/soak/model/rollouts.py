"""No needless rollout: judges each version of a workload against the one before."""

import json
import math
from dataclasses import replace
from itertools import pairwise

from tests.soak.model import records, windows
from tests.soak.model.facts import DEADLINE
from tests.soak.model.limits import Limit
from tests.soak.model.stages import check_turn


class Step:
    """One workload's way from one version to the next."""

    def __init__(self, model, life, version, written):
        self.model, self.past, self.life = model, model.past, life
        self.before, self.version, self.written = life.last, version, written
        self.is_ours = version.write != self.before.write
        self.seen = {
            use: values
            for use in sorted(written.watched, key=lambda use: use.source)
            if (values := self.past.shown_values(use, self.read_since(use), version.revision))
        }

    def judge(self):
        life, before, version, written = self.life, self.before, self.version, self.written
        # A rollout of an observed workload proves no value.
        proven = () if "observed" in written.flags else written.watched
        self.past.abandon(life, kept=[use.source for use in proven])
        if windows.had_time_to_see(self.past, life.told_time, self.model.earliest):
            life.seen_since = {source: life.seen_since[source] for source in life.watched_since}
        earlier, life.written = life.written.watched, written
        life.watched_since = {
            use.source: (use in earlier and life.watched_since.get(use.source)) or version.revision
            for use in written.watched
        }
        # restamp may never learn of an opt-out that missed the webhook, or was over at once.
        is_told = written.was_answered or (version.record != before.record and not self.is_ours)
        life.told_time = self.model.latest if is_told else math.inf
        life.seen_since = life.watched_since | life.seen_since
        life.was_observed |= "observed" in written.flags
        life.held_since = (life.held_since or version.revision) if "held" in life.flags else None
        is_restamped = (version.stamp, version.copies) != (before.stamp, before.copies)
        is_brought = self.is_ours and (written.saved or written.is_undo)
        if self.is_ours and written.saved and not before.template:
            self._created_from_saved()
        elif is_brought and not written.was_answered:
            self._brought()
        elif self.is_ours and written.may_erase and not written.was_answered:
            self._allow(Limit.ERASED, bool(before.stamp or life.recorded))
            if is_restamped or version.template != before.template:
                self._replaces_pods()
                life.was_unread |= version.record is None
        else:
            for fault in records.faults_of_step(self):
                self.violate(fault)
            if version.template != before.template:
                self._template_changed()
            elif is_restamped and version.copies and self._goes_back():
                self._rolled_back()
            elif is_restamped:
                self._stamp_moved()
        self._follow_record()
        if version.stamp != before.stamp:
            # One that our write erased or brought back says nothing of what the new pods have.
            is_void = self.is_ours and version.stamp in (None, *life.stamps)
            # It may have been made on content that was replaced while the touch was under way.
            made_at = min(map(self.read_since, self.seen), default=version.revision)
            life.stamped_at = 0 if is_void else version.revision if self.is_ours else made_at
        if life.stamps[-1:] != [version.stamp]:
            life.stamps = [*life.stamps[-30:], version.stamp]
            life.jobs_owed += bool(before.template)
        life.last = version

    def violate(self, what):
        self.model.report([f"{self.version.name} at revision {self.version.revision}: {what}"])

    def read_since(self, use):
        """The earliest revision at which the webhook can have read the source for this write."""
        if not self.is_ours:
            sent = self.model.touches.earliest_read(self.version.name)
            return min(max(self.before.revision, sent), self.version.revision)
        # We write one thing at a time, but restamp writes the outputs.
        return self.written.since if use.source in self.past.inputs else self.version.revision

    def _allow(self, limit, times=1):
        self.model.allow(limit, self.version.name, times)

    def _believe(self, use, values):
        self.life.believed[use.source] = set(values)

    def _believe_all_read(self):
        for use, values in self.seen.items():
            present = [value for value in values if value is not None or not use.required]
            if len(present) == len(values):
                self._believe(use, present)
            elif use.source in self.life.believed:
                # The new pods wait for it, and restamp may come to know that.
                self.life.believed[use.source] |= set(values)

    def _replaces_pods(self, by_restamp=False):
        life = self.life
        life.rolled_at, life.rolled_time = self.version.revision, self.model.earliest
        life.was_rolled_by_restamp, life.has_crashed = by_restamp, False

    def _take_saved_beliefs(self):
        life, saved = self.life, self.written.saved
        life.believed = {source: set(values) for source, values in saved.believed.items()}
        life.is_pinned = saved.is_pinned
        life.config_rollouts += saved.config_rollouts
        life.was_pinned |= saved.was_pinned
        life.was_observed |= saved.was_observed
        life.stamps = saved.stamps + life.stamps
        life.was_unread = life.may_owe_stamp = True
        life.jobs_owed += 1
        life.recorded, life.key = saved.recorded, saved.key
        self.before = self.before._replace(record=saved.last.record)

    def _created_from_saved(self):
        self.model.counts["workloads created from a saved object"] += 1
        self._take_saved_beliefs()
        self._replaces_pods()
        if self.version.stamp != self.written.saved.last.stamp:
            self.life.is_pinned = False
            self._believe_all_read()

    def _brought(self):
        before, version = self.before, self.version
        self._allow(Limit.BROUGHT, (version.record, version.make) != (before.record, before.make))
        if self.written.saved and version.record == self.written.saved.last.record:
            self._take_saved_beliefs()
        elif version.copies and version.copies != before.copies:
            self.life.is_pinned = self.life.was_pinned = True
        if version.make != before.make:
            self._replaces_pods()
            self.life.was_unread = True

    def _template_changed(self):
        life, before, version, written = self.life, self.before, self.version, self.written
        if not self.is_ours:
            self.violate("restamp changed more of the template than the stamp")
        elif before.stamp and version.stamp != before.stamp:
            is_let_go = version.stamp is None and not self.seen
            is_due = life.is_pinned or life.may_owe_stamp or self._has_other_copies()
            if not (is_let_go or is_due or self._causes()):
                self.violate("our template change moved the stamp without a cause")
        self.model.counts["rollouts by our own writes"] += bool(before.template)
        self._replaces_pods()
        # A write for which no config was read starts no Job, so that takes a rollout.
        is_owed = version.record == before.record or "runs" in life.flags
        life.was_unread = not written.was_read and (is_owed or self._may_lack_a_write())
        life.may_owe_stamp = version.stamp == before.stamp and (
            life.may_owe_stamp or life.is_pinned or bool(self._causes())
        )
        if not life.was_unread:
            life.is_pinned = False
            self._believe_all_read()
        elif written.was_answered:
            for use, values in self.seen.items():
                # The new pods have this, and restamp may come to know that.
                life.believed.get(use.source, set()).update(values)

    def _may_lack_a_write(self):
        """A webhook that cannot read notes the versions in its cache, which a fault holds back."""
        past = self.past
        last = (r for use in self._causes() for r, _ in past.contents.get(use.source, ())[-1:])
        return any(windows.was_blind(past, *past.times[r]) for r in last if r in past.times)

    def _goes_back(self):
        """A revision can differ from the present one in its copies alone."""
        is_live = all(
            copied in self.seen[use] for use, copied in self._copied(self.version).items()
        )
        has_cause = self._causes() or self._in_doubt() or self._has_other_copies()
        if not self.is_ours and is_live and has_cause:
            return False  # the same change, made again after an undo, gives the same stamp again
        is_undone = self.is_ours and self.written.is_undo
        return self.version.stamp in self.life.stamps[: None if is_undone else -1]

    def _rolled_back(self):
        life = self.life
        self.model.counts["undos" if self.is_ours else "automatic rollbacks"] += 1
        if self.is_ours and not self.written.is_undo:
            self.violate("a write that was no undo took it back")
        elif not self.is_ours:
            self._check_holds(is_rollback=True)
            is_late = self.model.latest - life.rolled_time >= DEADLINE - 1
            if "rollback" not in life.flags:
                self.violate("it was rolled back without asking for that")
            elif not (life.has_crashed or is_late or self._is_in_failed_stage()):
                self.violate("it was rolled back, and had not failed")
        self._replaces_pods()
        self._believe_all_read()
        life.is_pinned = life.was_pinned = True

    def _is_in_failed_stage(self):
        staged = [
            u for u in self.seen if "restamp.dev/stages" in self.past.settings.get(u.source, ())
        ]
        others = [other for other in self.past.lives.values() if other is not self.life]
        return any(other.use_of(use.source) for use in staged for other in others)

    def _stamp_moved(self):
        life, model, causes = self.life, self.model, self._causes()
        model.counts["config rollouts"] += 1
        since_rollout = (self.past.values(u, life.rolled_at, self.version.revision) for u in causes)
        if self.is_ours:
            self.violate("a write that left the template alone rolled it")
        elif model.is_calm and not self._started_just_after_a_change():
            self.violate("it rolled although nothing had happened")
        elif not causes and self._in_doubt():
            model.counts["of those, for a pod that may have read other content"] += 1
        elif not causes and self._has_other_copies():
            model.counts["of those, for a copy with other content"] += 1
        elif not causes and self._gets_copy_it_needs():
            model.counts["of those, for a node's old immutable source"] += 1
        elif not causes and life.was_unread and self._follows_an_undated_change():
            self._allow(Limit.CAUGHT_UP)
        elif not causes:
            self.violate("it rolled without a cause")
        elif all(use.required and life.believed[use.source] == {None} for use in causes):
            self._rolled_for_arrival(causes)
        elif all(len(set(values)) == 1 for values in since_rollout):
            self._rolled_again(causes)
        model.counts["of those, for a source in another namespace"] += any(
            use.source in self.past.consents for use in causes
        )
        self._check_holds()
        check_turn(self)
        is_sole = len(causes) == 1 and not (self._has_other_copies() or self._in_doubt())
        for use, values in self.seen.items():
            present = {value for value in values if value is not None or not use.required}
            self._believe(use, causes[use] if is_sole and use in causes else present)
        self._replaces_pods(by_restamp=True)
        life.was_unread = life.is_pinned = life.may_owe_stamp = False
        life.config_rollouts += 1
        life.lapsed -= {use.source for use in self.seen}

    def _rolled_for_arrival(self, causes):
        past = self.past
        if any(map(self._may_have_missed_arrival, causes)):
            return
        # A node that still has a deleted, immutable source starts its pods on that.
        runs = windows.runs_in_sight(past, self.life, self.model.earliest)
        kept = [(run, use) for run in runs for use in causes if use.source in run.from_node]
        if any(past.had(run, use) not in causes[use] for run, use in kept):
            self.model.counts["of those, for a node's old immutable source"] += 1
        elif any(past.blind or len(past.first_values(use) - {None}) > 1 for _, use in kept):
            self._allow(Limit.CAUGHT_UP)
        else:
            self.violate("it rolled when a missing source arrived")

    def _rolled_again(self, causes):
        """Its pods were made after the last change, and restamp may not have known that."""
        life = self.life
        if self._in_doubt():
            self.model.counts["of those, for a pod that may have read other content"] += 1
        elif life.was_unread or any(use.source in life.lapsed for use in causes):
            self._allow(Limit.CAUGHT_UP)
        else:
            self._allow(Limit.OVERLAPPED)

    def _in_doubt(self):
        """Whether a container of the present template may have content other than the live one.

        All that had ended by the last stamp has had its rollout, so this allows no loop.
        """
        past, life = self.past, self.life
        vouched = windows.vouched_until(past, life)
        for run in windows.runs_in_sight(past, life, self.model.earliest):
            for use in self.seen:
                if run.has_only_a_copy_of(use):
                    continue
                # The watcher may have decided at any time since the last write.
                values = past.shown_values(use, self.before.revision, self.version.revision)
                since = max(life.stamped_at, life.seen_since[use.source])
                read = windows.may_have_read(past, run, use, since)
                if any(read - {value} for value in values if value is not None or not use.required):
                    return True
                if windows.started_before_an_unseen_write(past, run, use, vouched):
                    return True
        return False

    def _follows_an_undated_change(self):
        """Whether restamp cannot tell that a change came before its pods, having seen neither.

        managedFields have whole seconds, and no time for the removal of a key.
        """
        past, made = self.past, self.life.rolled_time
        return any(
            windows.is_same_outage(past, past.times[revision][1], made)
            for use in self.seen
            for (_, was), (revision, now) in pairwise(past.contents.get(use.source, ()))
            if revision in past.times
            if past.times[revision][1] >= int(made) or (was or {}).keys() - (now or {}).keys()
        )

    def _started_just_after_a_change(self):
        """An uneventful outage is no ground for doubt, but the margin still is."""
        past = replace(self.past, blind=[])
        return any(
            windows.may_have_read(past, run, use, self.life.stamped_at) - {values[-1]}
            for run in windows.runs_in_sight(past, self.life, self.model.earliest)
            for use, values in self.seen.items()
        )

    def _may_have_missed_arrival(self, use):
        """Pods that are blocked on a source start by themselves, but only on its first content."""
        past, life = self.past, self.life
        contents = set(past.values(use, life.rolled_at, self.version.revision)) - {None}
        is_unseen = windows.was_blind(past, life.rolled_time, self.model.latest)
        # Only a record from the write that made the pods can say that they wait for the source.
        is_unseen = is_unseen or life.adopted.get(use.source, (0, 0))[1] > life.rolled_at
        return len(contents) > 1 or is_unseen or bool(self.before.copies) or self._in_doubt()

    def _check_holds(self, is_rollback=False):
        """The webhook enforces a freeze and observe mode. A hold counts once a cache has it."""
        life, model = self.life, self.model
        frozen_since = self.past.frozen_since.get(self.version.namespace)
        if not is_rollback and life.held_since and life.held_since < model.quiet_at:
            self.violate("it rolled while it was held")
        for is_broken, what in (
            ("observed" in life.flags, "observed"),
            (frozen_since and frozen_since < self.before.revision, "frozen"),
        ):
            if is_broken:
                self.violate(f"it rolled while it was {what}")

    def _has_other_copies(self):
        """Whether its copies were made before a source was adopted with other content."""
        return any(
            {copied} != set(self.seen[use])
            for use, copied in self._copied(self.before).items()
            if use.source not in self.life.believed.keys() - self.life.adopted.keys()
        )

    def _copied(self, version):
        """What its copies hold of the watched sources."""
        copies = json.loads(version.copies or "{}")
        return {
            u: u.of(self.past.copies.get(copies[u.source])) for u in self.seen if u.source in copies
        }

    def _gets_copy_it_needs(self):
        """Whether a node gave a pod an old immutable source, of which it now gets a copy."""
        had, has = (json.loads(each.copies or "{}") for each in (self.before, self.version))
        return any(
            use.of(run.reads[use.source]) not in values
            for run in windows.runs_in_sight(self.past, self.life, self.model.earliest)
            for use, values in self.seen.items()
            if use.source in run.from_node and use.source in has.keys() - had.keys()
        )

    def _follow_record(self):
        """restamp may record at any time. It then has to take each watched source as it is."""
        life, before, version, written = self.life, self.before, self.version, self.written
        earlier, earlier_key = life.recorded, life.key
        is_recording = version.record != before.record and (written.was_read or not self.is_ours)
        if version.record is None:
            life.recorded, life.key = frozenset(), None
        elif is_recording:
            life.recorded = frozenset(use.source for use in self.seen) - records.left_out(self)
            life.key = self.past.key
        is_same_key = life.key == earlier_key
        # What the pods have of a source that withdraws its consent counts when that comes back.
        shared = {use.source for use in written.watched} & self.past.consents.keys()
        lapsed = (shared & life.believed.keys()) - life.recorded if is_same_key else set()
        # restamp keeps that in the WorkloadStatus, so it outlasts a record that is erased.
        refusing = shared - {use.source for use in self.seen} | life.lapsed
        outlasts = refusing & life.believed.keys() if None in (life.key, earlier_key) else set()
        lapsed |= outlasts
        life.lapsed |= lapsed
        life.believed = {s: v for s, v in life.believed.items() if s in life.recorded | lapsed}
        # An annotation has no time, so an opt-in that missed the webhook counts from its record.
        is_late_opt_in = not (earlier or written.was_answered or written.may_erase)
        for use, values in self.seen.items() if is_recording and version.record else ():
            source, believed = use.source, life.believed.get(use.source)
            if believed is None or not (is_same_key or source in outlasts):
                self._believe(use, values)
                if is_late_opt_in and life.watched_since[source] > life.born:
                    life.watched_since[source] = version.revision
                life.adopted[source] = (self.read_since(use), version.revision)
            elif source in life.lapsed and source not in earlier:
                believed |= set(values)
                life.may_owe_stamp = True
            elif life.rolled_at != version.revision:
                believed |= self._may_be_found_in_pods(use) & set(values)
                life.may_owe_stamp |= len(believed) > 1

    def _may_be_found_in_pods(self, use):
        """The values that the record may take with no rollout. The pods then judge it."""
        past, life = self.past, self.life
        if life.was_unread or life.is_pinned:
            return set(self.seen[use])
        runs = (*past.runs_of(life), *windows.runs_in_sight(past, life, self.model.earliest))
        found = {past.had(run, use) for run in runs if use.source in run.reads or use.is_extra}
        # Pods that are blocked on a source start by themselves on its first content.
        is_awaited = use.required and None in life.believed[use.source]
        return found | past.first_values(use) if is_awaited else found

    def _causes(self):
        """The sources that may have been read as changed, each with the values that it had then."""
        found = {
            use: {
                value
                for value in values
                if self.life.believed.get(use.source, set()) - {value}
                if value is not None or not use.required
            }
            for use, values in self.seen.items()
        }
        return {use: values for use, values in found.items() if values}
