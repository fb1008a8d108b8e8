"""What a user would keep in Git, and what the docs say that each such workload watches."""

from dataclasses import dataclass, field
from typing import NamedTuple

from tests.soak.cluster import SHARED, SOURCE_KINDS
from tests.soak.model.facts import BAKE, DEADLINE, PICKY, REREADS, STAGES, Use
from tests.support import objects as o

DENIED = "soak.example.com/denied"
# It means nothing, so every write that the webhook answers comes back with a warning about it.
# A routine write leaves its value alone, and so does not pass the match condition.
ECHO = "restamp.dev/soak-echo"
_ASKS = {
    "restamp": {},
    "reloader": {"reloader.stakater.com/auto": "true"},
    "reloader by name": {},
    "wave": {"wave.pusher.com/update-on-config-change": "true"},
}
DIALECTS = tuple(_ASKS)
_SETTINGS = {
    "held": o.ours(hold="true"),
    "opted out": o.ours(enabled="false"),
    "observed": o.ours(observe="true"),
    "snapshot": o.ours(snapshot="all"),
    "rollback": o.ours(on_failure="rollback", progress_deadline=f"{DEADLINE}s"),
    "baked": o.ours(bake=f"{BAKE}s"),
    "first": o.ours(order="-1"),
    "evict": o.ours(strategy="evict"),
    "static": o.ours(watch="static", sync_files="true"),
    "runs": o.ours(run_on_change="true"),
    "denied": {DENIED: "true"},
}
GUARDS = {
    "stages": o.ours(stages=f"{STAGES[0]}, {STAGES[1]}, 100%", bake=f"{BAKE}s"),
    "cap": o.ours(max_concurrent="1", bake=f"{BAKE}s"),
}


class Source(NamedTuple):
    namespace: str
    kind: str
    name: str
    # A key of GUARDS, "immutable", "shared", "output" (of a ConfigTemplate), or nothing.
    role: str = ""

    @property
    def listed(self):
        return f"{SHARED}/{self.name}" if self.role == "shared" else self.name

    def __str__(self):
        return f"{self.kind}/{self.name}"


@dataclass
class Reference:
    source: Source
    how: str
    optional: bool
    is_present: bool
    # The key that a key list leaves out.
    skips: str = ""
    is_excluded: bool = False

    @property
    def is_file(self):
        return self.how in ("volume", "projected")

    def use(self, dialect):
        is_extra = self.how == "extra"
        key = "a" if self.how == "key" and dialect != "reloader by name" else None
        return Use(str(self.source), key, not (self.optional or is_extra), self.skips, is_extra)

    def fragment(self):
        name, kind = self.source.name, "secret" if self.source.kind == "Secret" else "configMap"
        if self.how == "key":
            return o.env(name, "a", kind, optional=self.optional)
        build = {"envFrom": o.env_from, "volume": o.volume, "projected": o.projected}[self.how]
        return build(name, kind, optional=self.optional)


@dataclass
class Workload:
    namespace: str
    kind: str
    name: str
    dialect: str
    # Written by apply alone, or else by create, replace and patch.
    is_applied: bool
    references: list[Reference]
    replicas: int
    flags: set[str] = field(default_factory=set)
    image: int = 1

    def uses(self):
        return frozenset(r.use(self.dialect) for r in self.references if r.is_present)

    def watched(self):
        return frozenset(
            reference.use(self.dialect)
            for reference in self.references
            if reference.is_present and not reference.is_excluded
            if "opted out" not in self.flags and not (reference.is_file and "static" in self.flags)
        )

    def annotations(self):
        """None for those that it does not have."""
        found = dict(_ASKS[self.dialect])
        for flag, settings in _SETTINGS.items():
            found |= settings if flag in self.flags else dict.fromkeys(settings)
        for kind in SOURCE_KINDS:
            found |= {key: ",".join(names) or None for key, names in self._lists(kind).items()}
        return found

    def manifest(self, annotations):
        fragments = [r.fragment() for r in self.references if r.is_present and r.how != "extra"]
        present = {key: value for key, value in annotations.items() if value}
        spec = {"Deployment": {"progressDeadlineSeconds": DEADLINE}, "CronJob": {}}.get(self.kind)
        spec = {"podManagementPolicy": "Parallel"} if self.kind == "StatefulSet" else spec or {}
        if self.kind not in ("CronJob", "DaemonSet"):
            spec["replicas"] = self.replicas
        if self.kind not in ("CronJob", "Widget"):
            spec["revisionHistoryLimit"] = 3
        if "on delete" in self.flags:
            spec["updateStrategy"] = {"type": "OnDelete"}
        image = f"app:{self.image}"
        obj = o.workload(
            self.name, *fragments, kind=self.kind, annotations=present, image=image, **spec
        )
        # No program runs, so none needs time to end.
        o.template_of(obj)["spec"]["terminationGracePeriodSeconds"] = 0
        if "static" in self.flags:
            o.template_of(obj)["metadata"]["labels"][REREADS] = "true"
        if "picky" in self.flags:
            o.template_of(obj)["metadata"]["labels"][PICKY] = "true"
        return obj

    def _lists(self, kind):
        mine, word = [r for r in self.references if r.source.kind == kind], kind.lower()
        present = [r for r in mine if r.is_present]
        excluded = [r.source.listed for r in present if r.is_excluded]
        keys = [f"{r.source.name}[{r.skips}*]" for r in present if r.skips and not r.is_excluded]
        extra = [r.source.listed for r in present if r.how == "extra"]
        if self.dialect == "reloader by name":
            # A name that matches nothing keeps the workload asking.
            named = [r.source.name for r in present if not r.is_excluded]
            return {f"{word}.reloader.stakater.com/reload": [*named, "nothing.*"]}
        if self.dialect == "reloader":
            theirs = {f"{word}s.exclude.reloader.stakater.com/reload": excluded}
            return theirs | {f"restamp.dev/exclude-{word}s": keys}
        domain = "wave.pusher.com" if self.dialect == "wave" else "restamp.dev"
        return {f"{domain}/extra-{word}s": extra, f"restamp.dev/exclude-{word}s": excluded + keys}


def random_workload(random, name, namespace, sources, dialect, favours):
    """`sources` are those of its namespace, and the shared ones."""
    can_undo, near = favours == "undos", [s for s in sources if s.namespace == namespace]
    kind = random.choice(("Deployment",) * 4 + ("StatefulSet",) * 2 + _RARER_KINDS)
    kind = "Deployment" if can_undo else kind
    references, chosen = [], random.sample(near, 3)
    # Three stages need at least three users.
    staged = next(source for source in near if source.role == "stages")
    if staged not in chosen and (favours == "stages" or random.random() < 0.25):
        chosen[0] = staged
    for source in chosen:
        # A program that reads a source through the API would not crash on a bad value here.
        may_list = dialect in ("restamp", "wave") and not source.role
        how = random.choice(("key", "envFrom", "volume", "projected") + ("extra",) * may_list)
        has_list = how in ("envFrom", "volume") and dialect != "reloader by name"
        skips = random.choice("bc") if has_list and random.random() < 0.25 else ""
        references.append(
            Reference(source, how, random.random() < 0.3, random.random() < 0.8, skips)
        )
    if dialect in ("restamp", "wave") and random.random() < 0.3:
        shared = random.choice([source for source in sources if source not in near])
        references.append(Reference(shared, "extra", optional=True, is_present=True))
    chances = {"picky": 0.5, "baked": 0.15, "first": 0.1, "static": 0.15 * (dialect == "restamp")}
    if kind == "CronJob":
        chances = {"runs": 0.6}
    elif kind != "Widget":
        chances |= {"snapshot": 0.4, "rollback": 0.7, "on delete": 0.5 * (kind == "StatefulSet")}
    chances |= {"snapshot": 1} if can_undo else {}
    flags = {flag for flag, chance in chances.items() if random.random() < chance}
    if "snapshot" not in flags:
        flags.discard("rollback")
    if "on delete" in flags and random.random() < 0.7:
        flags.add("evict")
    is_applied, replicas = random.random() < 0.6, random.choice((1, 1, 2))
    return Workload(namespace, kind, name, dialect, is_applied, references, replicas, flags)


_RARER_KINDS = ("DaemonSet", "CronJob", "Widget")
