"""A model of one source and of the kubelets that read it. It knows what each container has.

It shares no logic with the rule. Times are true ones, which restamp's clock is taken to show.
"""

import math
from bisect import bisect_right
from dataclasses import replace
from typing import NamedTuple

from restamp.evidence.gaps import after_outage
from restamp.evidence.history import History, State, StateKind, state_of
from restamp.evidence.merging import bounded
from restamp.evidence.rule import LISTED, Stamp, Use
from restamp.model.pod import Container, Pod
from restamp.model.references import Reference
from restamp.model.source import Source, SourceMeta
from restamp.model.writes import ManagerEntry
from restamp.stamp.record import ABSENT, Entry
from tests.support.pure import KEY, NOW
from tests.unit.evidence.examples import COPY, DB

# A cache's lag and a clock's skew stay inside the rule's margin together.
LAG, SKEW, WATCH_DELAY = 3.0, 1.9, 1.0
KEY_SETS = (("a",), ("b",), ("a", "b"))
FORMS = ("env", "envFrom", "subPath", "volume", "rereader", "credential", LISTED, "copy")


class Write(NamedTuple):
    time: float
    version: int
    uid: str
    # None is a deletion.
    data: dict | None


def pause(rng):
    """Often close to the margin, or to the period of a refresh."""
    return rng.uniform(0.01, rng.choice((2, 8, 30, 120, 400)))


def random_writes(rng):
    more = {f"k{i}": b"" for i in range(64)} if rng.random() < 0.1 else {}
    contents = [{"a": b"0", "b": b"0", "c": b"0"} | more]
    writes = [Write(NOW - 9000, 1, "1", contents[0])]
    for version in range(2, 2 + rng.choice((1, 2, 3, 5, 8, 24))):
        last, key = writes[-1], rng.choice("abc")
        edited = contents[-1] | {key: str(version).encode()}
        removed = {name: value for name, value in contents[-1].items() if name != key}
        reverted, labelled = rng.choice(contents[-3:]), contents[-1]
        data = rng.choices((edited, removed, reverted, labelled, None), (5, 1, 3, 1, 1))[0]
        if data is not None:
            contents.append(data)
        if data is not None or last.data is not None:
            uid = str(version) if last.data is None else last.uid
            writes.append(Write(max(last.time, NOW) + pause(rng), version, uid, data))
    return writes


def _state(write):
    if write.data is None:
        return State(StateKind.ABSENT)
    source = Source(SourceMeta(str(write.version), uid=write.uid), write.data)
    return state_of(DB, source, KEY, KEY_SETS)


def watch(rng, writes, keeps_gaps):
    """What restamp makes of the writes, and the time at which it has seen the last."""
    place = rng.randrange(len(writes)) if rng.random() < 0.2 else 0
    found, seen, outage = History(DB), 0, None
    for write, following in zip(writes[place:], [*writes[place + 1 :], None], strict=True):
        ends = following.time if following else write.time + pause(rng)
        if found.live.is_known and outage is None and seen < write.time and rng.random() < 0.1:
            outage = rng.uniform(seen, write.time)
        if outage and following and rng.random() < 0.6:
            continue
        # A list shows a version at any time while it stands. A watch shows it at once.
        is_listed = outage or len(found.states) == 1
        seen = max(seen, rng.uniform(write.time, ends if is_listed else write.time + WATCH_DELAY))
        is_unread = following and write.data is not None and rng.random() < 0.1
        if outage and keeps_gaps:
            found = after_outage(found, outage, ())
        if keeps_gaps or not is_unread:
            state = State(StateKind.GAP) if is_unread else _state(write)
            found = bounded(found.then(state._replace(earliest=seen, since=seen)), KEY_SETS)
        outage = None
    written = ManagerEntry("helm", int(writes[-1].time), frozenset(writes[-1].data or ()))
    return replace(found, managers=[written]), seen


class Kubelet:
    """Runs one pod of one container, and reports it as it is at `now`."""

    def __init__(self, rng, writes, now, lags_behind_stamps):
        self._rng, self._writes, self._now = rng, writes, now
        self._times = [write.time for write in writes]
        self._lags_behind_stamps = lags_behind_stamps
        self._form = rng.choice(FORMS)
        self._keys = self._choose_keys()
        self._required = self._form == "credential" or (self._form != LISTED and rng.random() < 0.7)
        self._needs = (self._keys or ()) if self._required else ()
        if self._form in ("volume", "rereader", "subPath") and self._needs and rng.random() < 0.3:
            self._needs = ("a", "b")  # `items` has a key that the mount does not show
        self._created = min(
            now, max(NOW, rng.choice(self._times)) + pause(rng) * rng.choice((1, -1))
        )
        self._accepted = self._created + (pause(rng) if rng.random() < 0.2 else 0.05)
        # The node is out of reach between these times.
        self._lost = self._accepted + pause(rng) if rng.random() < 0.2 else math.inf
        self._back = self._lost + pause(rng)
        self._oldest = 0
        self._stamp = self._make_stamp() if rng.random() < 0.5 else None

    def _choose_keys(self):
        if self._form in ("envFrom", "credential"):
            return None
        is_single = self._form in ("env", "subPath")
        return self._rng.choice(KEY_SETS[:2] if is_single else (None, *KEY_SETS))

    def _place(self, time):
        return bisect_right(self._times, time) - 1

    def _make_stamp(self):
        time = self._created - self._rng.choice((0.05, pause(self._rng)))
        write = self._writes[self._place(time)]
        if self._rng.random() < 0.1:  # from another cluster, so with another digest
            return Stamp("s", Entry("00", self._keys), str(self._rng.randrange(20)), time)
        self._oldest = 0 if self._lags_behind_stamps else self._place(time)
        if write.data is None:
            return Stamp("s", Entry(ABSENT), ABSENT, time)
        digest = KEY.digest(DB, write.data, self._keys)
        return Stamp("s", Entry(digest, self._keys), str(write.version), time)

    def _fetch(self, time):
        """The source from the kubelet's cache, which never goes back. None if it is of no use."""
        self._oldest = max(self._oldest, self._place(time - self._rng.uniform(0, LAG)))
        data = self._writes[self._oldest].data
        if data is None:
            return None if self._required else {}
        return data if all(key in data for key in self._needs) else None

    def _wait_for_source(self, time):
        while (data := self._fetch(time)) is None and time < self._now + 10:
            time += self._rng.uniform(1, 20)
        return time, data

    def _refresh(self, files, due, until):
        """A volume's files at that time, and when their next refresh is due."""
        while due <= until:
            data = None if self._lost <= due <= self._back else self._fetch(due)
            files, due = files if data is None else data, due + self._rng.uniform(60, 90)
        return files, due

    def run(self):
        """The use, the copy that it names, and the content that the container has or will get."""
        rng, now, form = self._rng, self._now, self._form
        time, data = self._wait_for_source(self._accepted)
        due, ended = time + rng.uniform(60, 90), None
        while True:
            started = time + rng.choice((0.1, pause(rng) / 10))
            if form in ("volume", "rereader", "subPath") and data is not None:
                data, due = self._refresh(data, due, started)
            exits = started + pause(rng)
            if data is None or exits > now or rng.random() < 0.6:
                break
            time, ended = exits + pause(rng) / 4, exits
            if form in ("env", "envFrom", LISTED):
                time, data = self._wait_for_source(time)
        if form == "rereader" and data is not None:
            data, _ = self._refresh(data, due, now)
        copy = rng.choice(self._writes) if form == "copy" else None
        if copy:
            data = copy.data or {}
        is_running = data is not None and started <= now
        return self._report(started if is_running else None, ended), copy and _state(copy), data

    def _report(self, started, ended):
        api_skew, node_skew = (self._rng.uniform(-SKEW, SKEW) for _ in range(2))

        def shown(time):
            return None if time is None or time > self._now else int(time + node_skew)

        form = {"rereader": "volume", "copy": "envFrom"}.get(self._form, self._form)
        source = DB._replace(name=COPY) if self._form == "copy" else DB
        reference = Reference(
            source, form, self._keys, form != "volume", self._required, self._needs
        )
        container = Container("app", shown(started), bool(started), (reference,), shown(ended))
        is_lost = self._lost <= self._now
        ready = shown(max(started, self._back) if is_lost else started) if started else None
        pod = Pod(
            "shop", "web", "node", None, self._stamp and "s", None, int(self._created + api_skew),
            shown(self._accepted), False, frozenset(), (container,), ready_since=ready,
        )  # fmt: skip
        return Use(pod, container, reference, self._keys, self._form == "rereader", self._stamp)
