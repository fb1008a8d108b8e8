"""All that the model knows of the cluster. A restore of etcd takes it back."""

import math
from bisect import bisect_right
from dataclasses import dataclass, field
from operator import itemgetter
from typing import NamedTuple

from tests.soak.model.facts import Version, Written
from tests.soak.model.nodes import Nodes


@dataclass
class Life:
    """One workload, from its creation."""

    last: Version
    written: Written
    born: int
    # The revision and the earliest time at which its pods were last replaced, and by whom.
    rolled_at: int
    rolled_time: float = 0
    was_rolled_by_restamp: bool = False
    # The sources that it watched when restamp last wrote its record, and the key's number then.
    recorded: frozenset[str] = frozenset()
    key: int | None = None
    # For each recorded source, every value that restamp may rightly take the pods to have.
    believed: dict[str, set] = field(default_factory=dict)
    # For each watched source, the revision since which it has been.
    watched_since: dict[str, int] = field(default_factory=dict)
    # The same, as early as restamp may take it to be.
    seen_since: dict[str, int] = field(default_factory=dict)
    # When the last write was made, if restamp had a part in it.
    told_time: float = math.inf
    # The revision at which the webhook last gave it a stamp.
    stamped_at: int = 0
    # Its last few containers, also those that have ended.
    runs: list = field(default_factory=list)
    # For each source that was recorded while the pods stayed, between which revisions it was read.
    adopted: dict[str, tuple[int, int]] = field(default_factory=dict)
    # The sources of another namespace that have left its record since its last config rollout.
    lapsed: set[str] = field(default_factory=set)
    stamps: list = field(default_factory=list)
    config_rollouts: int = 0
    jobs_owed: int = 0
    held_since: int | None = None
    was_unread: bool = False
    # Its pods took a change with no new stamp.
    may_owe_stamp: bool = False
    was_observed: bool = False
    has_crashed: bool = False
    is_pinned: bool = False
    was_pinned: bool = False

    @property
    def flags(self):
        return self.written.flags

    @property
    def is_parked(self):
        return "on delete" in self.flags and "evict" not in self.flags

    def use_of(self, source):
        return next((use for use in self.written.watched if use.source == source), None)


@dataclass
class Run:
    """The present container of one pod."""

    namespace: str
    name: str
    app: str
    make: tuple
    references: list
    # The whole content of each source that it names, as it read that.
    reads: dict
    revision: int
    started: float
    is_doomed: bool
    # When its pod was made, and when the run before it ended.
    created: float
    previous_end: float | None
    # The sources of which its node gave it content that had gone.
    from_node: set[str]
    # The revision at which its pod first ran.
    first_revision: int
    stopped: float | None = None
    has_baked: bool = False
    # When its pod went, or the next run began.
    ended: float = math.inf

    @property
    def is_up(self):
        return self.stopped is None

    def window_start(self, source):
        """Variables are read again at each start, and a volume is filled once for the pod."""
        is_file = any(r.is_file for r in self.references if r.source == source)
        return self.created if is_file else self.previous_end or self.created

    def has_only_a_copy_of(self, use):
        """Not if its workload lists more keys than it names: its program may fetch those."""
        return any(
            r.is_copy and r.key == use.key for r in self.references if r.source == use.source
        )


class Undone(NamedTuple):
    data: dict | None
    # It was live at most between these times, and the restore went back to this revision.
    began: float
    ended: float
    revision: int


@dataclass
class Past:
    # By name, which no two workloads share.
    lives: dict[str, Life] = field(default_factory=dict)
    # By uid.
    runs: dict[str, Run] = field(default_factory=dict)
    # For each source, its revisions with their content. None is absence.
    contents: dict[str, list] = field(default_factory=dict)
    # For each of those revisions, between which times it was written.
    times: dict[int, tuple[float, float]] = field(default_factory=dict)
    # For each source, the contents that a restore took back.
    undone: dict[str, list[Undone]] = field(default_factory=dict)
    # From when to when a fault may have kept restamp from watching.
    blind: list[list[float]] = field(default_factory=list)
    # The revisions at which restamp's key was lost.
    key_losses: list[int] = field(default_factory=list)
    # The number of the present key. A restore takes it back, and no later key gets that number.
    key: int = 0
    # Each source's annotations, and each ConfigTemplate's input by its output.
    settings: dict[str, dict] = field(default_factory=dict)
    inputs: dict[str, str] = field(default_factory=dict)
    frozen_since: dict[str, int] = field(default_factory=dict)
    # The reasons of the Events about each uid, and of the last.
    reasons: dict[str, set] = field(default_factory=dict)
    last_reasons: dict[str, str] = field(default_factory=dict)
    # Those that a restore took back.
    lost_reasons: dict[str, set] = field(default_factory=dict)
    # By guarded source.
    releases: dict = field(default_factory=dict)
    # For each source in another namespace, the revisions at which it existed and consented.
    consents: dict[str, set] = field(default_factory=dict)
    # The content of each copy, by its name.
    copies: dict[str, dict] = field(default_factory=dict)
    nodes: Nodes = field(default_factory=Nodes)
    # The sources that have lost a user whose rollout may have failed.
    abandoned: set[str] = field(default_factory=set)
    # Those with the Event ReleaseStopped, which is what calls a person.
    stopped: set[str] = field(default_factory=set)

    def abandon(self, life, kept=()):
        if life.was_rolled_by_restamp or life.was_pinned or life.has_crashed:
            self.abandoned |= {use.source for use in life.written.watched} - {*kept}

    def between(self, source, first, last):
        """Every revision that it had from one to the other, with its content."""
        history = self.contents.get(source, [(0, None)])
        start, end = (bisect_right(history, r, key=itemgetter(0)) for r in (first, last))
        return history[start - 1 : end]

    def values(self, use, first, last):
        return [use.of(data) for _, data in self.between(use.source, first, last)]

    def shown_values(self, use, first, last):
        """Without those that another namespace kept to itself."""
        writes = self.between(use.source, first, last)
        return [use.of(data) for revision, data in writes if self._is_shown(use.source, revision)]

    def was_hidden(self, source, first=math.inf, last=math.inf):
        return not all(self._is_shown(source, r) for r, _ in self.between(source, first, last))

    def _is_shown(self, source, revision):
        return source not in self.consents or revision in self.consents[source]

    def watched(self, life):
        return [use for use in life.written.watched if not self.was_hidden(use.source)]

    def first_values(self, use):
        contents = [data for _, data in self.contents.get(use.source, ())]
        return {use.of(data) for i, data in enumerate(contents) if contents[i - 1] is None}

    def stored(self, source):
        return self.contents.get(source, [(0, None)])[-1][1]

    def due(self, source):
        """What its readers should have: for an output, what its template renders now."""
        if given := self.stored(self.inputs.get(source)):
            return {"a": given["a"], "b": "fixed"}
        return self.stored(source)

    def has_lost_key(self, life):
        return life.key not in (None, self.key)

    def had(self, run, use):
        """What the container has of the source. A program fetches an extra one as it starts."""
        if use.source in run.reads:
            return use.of(run.reads[use.source])
        return self.values(use, run.revision, run.revision)[0]

    def is_refused(self, life):
        return self.last_reasons.get(life.last.uid) == "TouchFailed"

    def runs_of(self, life):
        name = life.last.name
        return [
            r for r in self.runs.values() if r.app == name and r.is_up and r.revision > life.born
        ]
