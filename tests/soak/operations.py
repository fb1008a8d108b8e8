"""What users do: edit, delete and restore sources; apply, replace, annotate, retire workloads."""

import copy
import itertools
from dataclasses import dataclass, field

from tests.soak.cluster import OF_DIALECTS, REVISION_KINDS, SHARED, SOURCE_KINDS
from tests.soak.leaks import plant
from tests.soak.manifests import DIALECTS, ECHO, GUARDS, Source, random_workload
from tests.soak.model.facts import BAD, BAD_FOR_SOME, CONSENT, COPIES, OWNER, WRITE, Written
from tests.soak.model.limits import Limit
from tests.support import objects as o
from tests.support.space import with_data

_HOLD = o.ours(hold="true")
_ROLES = ("", "stages", "immutable", "output", "", "cap", "", "", "")


@dataclass
class Desired:
    """All that a restore of etcd takes back."""

    workloads: list = field(default_factory=list)
    denied: list = field(default_factory=list)
    # Each source's last contents. None is a deletion.
    contents: dict = field(default_factory=dict)
    held: set = field(default_factory=set)
    # The shared sources that have withdrawn their consent.
    refusing: set = field(default_factory=set)
    frozen: set = field(default_factory=set)
    outputs: list = field(default_factory=list)
    # The annotations by which each workload's last write is known.
    marks: dict = field(default_factory=dict)
    # By name, what each object was last written as, without those.
    states: dict = field(default_factory=dict)


class Operations:
    """The numbers of sources and workloads stay level, so memory should too."""

    def __init__(self, cluster, model, random, size, namespaces, favours):
        self._cluster, self._model, self._random = cluster, model, random
        self._numbers, self.desired = itertools.count(), Desired()
        self.namespaces, self._favours = namespaces, favours
        # How many writes have changed something.
        self.changes = 0
        self._send("create", "Namespace", "", {"metadata": {"name": SHARED}})
        for name in namespaces:
            labels = o.ours(enabled="annotated" if name == OF_DIALECTS else "true")
            self._send("create", "Namespace", "", {"metadata": {"name": name, "labels": labels}})
        for number in range(max(size * 3 // 2, 6 * len(namespaces))):
            place, namespace = divmod(number, len(self.namespaces))
            role = _ROLES[place % len(_ROLES)]
            kind = "Secret" if role == "output" else random.choice(("Secret", "ConfigMap"))
            source = Source(self.namespaces[namespace], kind, f"config-{number}", role)
            if role == "output":
                self.desired.outputs.append(source)
                self._write_template(source, "create")
            else:
                self.desired.contents[source] = [None]
                self.edit(source)
        for _ in range(1 + size // 10):
            name = f"config-{len(self.desired.contents) + len(self.desired.outputs)}"
            source = Source(SHARED, random.choice(SOURCE_KINDS), name, "shared")
            self.desired.contents[source] = [None]
            self.edit(source)
        for _ in range(size):
            self._add_workload()

    def step(self):
        weights = {
            self._edit_source: 26,
            self._spoil_source: 3,
            self._correct_source: 4,
            self._revert_source: 4,
            self._rewrite_source: 4,
            self._recreate_source: 1,
            self._change_consent: 3,
            self._delete_source: 2,
            self._hold_source: 2,
            self._change_template: 2,
            self._freeze: 2,
            self._reapply: 4,
            self._change_image: 6,
            self._change_reference: 5,
            self._annotate: 8,
            self.undo: 3,
            self._delete_pod: 4,
            self._replace_workload: 6,
        }
        if self._favours == "undos":
            weights |= {self.undo: 35, self._revert_source: 10, self._replace_workload: 1}
        elif self._favours == "stages":
            weights |= {self._spoil_source: 15, self._replace_workload: 1}
        self._random.choices(list(weights), list(weights.values()))[0]()

    def routine_step(self):
        """What a GitOps tool or a secret syncer does all day: a write that must roll nothing."""
        applied = [workload for workload in self.desired.workloads if workload.is_applied]
        present = [source for source, contents in self.desired.contents.items() if contents[-1]]
        if applied and self._random.random() < 0.75:
            self._apply_unchanged(self._random.choice(applied))
        elif present:
            source = self._random.choice(present)
            self.store(source, self.desired.contents[source][-1])

    def _apply_unchanged(self, workload):
        """It has no number, so the model holds restamp to account for whatever it changes."""
        obj = workload.manifest(workload.annotations() | self.desired.marks[workload.name])
        warnings = self._send("apply", workload.kind, workload.namespace, obj).warnings
        self._model.counts["routine writes that skipped the webhook"] += ECHO not in warnings

    def any_source(self, *roles, but=()):
        sources = (s for s in self.desired.contents if s.role not in but)
        return self._random.choice([s for s in sources if not roles or s.role in roles])

    def deny_one(self):
        """Sets a workload aside for the policy, and gives restamp cause to touch it."""
        workload = max(self.desired.workloads, key=lambda w: (not w.flags, len(w.watched())))
        self._add_workload()
        self.desired.workloads.remove(workload)
        self.desired.denied.append(workload)
        workload.flags.add("denied")
        self.write(workload, "patch")
        for reference in workload.references:
            if reference.source in self.desired.contents:
                self.edit(reference.source)

    def clear_the_way(self):
        """Lifts every hold and corrects every source, so that nothing has a reason to wait."""
        desired = self.desired
        while desired.denied:
            self.retire()
            desired.workloads.append(desired.denied.pop())
        for source, contents in desired.contents.items():
            if _is_bad(last := _last(contents)):
                desired.held.discard(source)
                self.store(source, self._fresh())
            elif source in desired.held | desired.refusing or not contents[-1]:
                desired.held.discard(source)
                desired.refusing.discard(source)
                self.store(source, last)
        for namespace in sorted(desired.frozen):
            self.set_freeze(namespace, False)
        for workload in desired.workloads:
            if lifted := workload.flags & {"held", "observed", "denied"}:
                workload.flags -= lifted
                self.write(workload, "patch")

    def help_out(self, stuck, pods, values):
        """What the docs leave to a person: a new try or value, and deleting `OnDelete` pods."""
        for source in [source for source in self.desired.contents if str(source) in values]:
            self.store(source, self._fresh())
        for workload in self.desired.workloads:
            if workload.name in stuck:
                workload.image += 1
                self.write(workload, "replace")
        for namespace, name in pods:
            self.remove_pod(namespace, name)

    def save(self):
        """As `kubectl get -o yaml` gives it, with the stamp and the record."""
        self._cluster.catch_up()
        workload = self._random.choice(self.desired.workloads)
        obj = self._cluster.objects[workload.kind][workload.namespace, workload.name]
        return copy.deepcopy(workload), obj, self._model.life_of(workload.name)

    def discard(self, name):
        if any(workload.name == name for workload in self.desired.workloads):
            self.retire(name)
            self._add_workload()

    def has_remains(self, name):
        return name in self._cluster.by_app("Pod", *REVISION_KINDS)

    def apply_saved(self, saved):
        """Over the workload, or in its place if that is gone."""
        (workload, obj, life), workloads = saved, self.desired.workloads
        present = [w for w in workloads + self.desired.denied if w.name == workload.name]
        if self.has_remains(workload.name) if not present else "denied" in present[0].flags:
            return
        if present:
            workloads.remove(present[0])
        else:
            self.retire()
        workloads.append(workload)
        # What the saved object brings now has another field manager than an apply's.
        workload.is_applied = False
        self.write(workload, "replace" if present else "create", saved=(obj, life))

    def _fresh(self):
        return {key: plant(self._random) for key in "ab"}

    def _edit_source(self):
        self.edit(self.any_source(), self._random.choice("aabc"))

    def edit(self, source, key="a"):
        data = (self.desired.contents[source][-1] or self._fresh()) | {key: plant(self._random)}
        if key == "c" and self._random.random() < 0.5:
            del data[key]
        self.store(source, data)

    def _spoil_source(self):
        """With a value on which programs crash. Mostly one that has a guard."""
        if self._random.random() < 0.4:
            self.spoil(self.any_source("stages"), self._random.choice((BAD, *[BAD_FOR_SOME] * 2)))
        else:
            self.spoil(self.any_source(self._random.choice(("cap", ""))))

    def spoil(self, source, ending=BAD):
        self.store(source, self._fresh() | {"a": plant(self._random) + ending})

    def _correct_source(self):
        if bad := [s for s, contents in self.desired.contents.items() if _is_bad(contents[-1])]:
            self.edit(self._random.choice(bad))

    def _revert_source(self):
        source = self.any_source()
        earlier = [content for content in self.desired.contents[source] if content]
        self.store(source, self._random.choice(earlier[-3:]))

    def _rewrite_source(self):
        """Its last content again: only metadata changes, or a deleted source comes back."""
        source = self.any_source()
        self.store(source, _last(self.desired.contents[source]))

    def _recreate_source(self):
        """With the content that it had."""
        self.delete(source := self.any_source("immutable"))
        self.store(source, _last(self.desired.contents[source]))

    def _change_consent(self):
        """Sometimes together with the content."""
        refusing = self.desired.refusing
        is_given = refusing and self._random.random() < 0.6
        source = min(refusing) if is_given else self.any_source("shared")
        data = self._fresh() if self._random.random() < 0.4 else None
        self.set_consent(source, source in refusing, data)

    def set_consent(self, source, is_given, data=None):
        (self.desired.refusing.discard if is_given else self.desired.refusing.add)(source)
        self.store(source, data or _last(self.desired.contents[source]))

    def _hold_source(self):
        held = self.desired.held
        source = min(held) if held and self._random.random() < 0.7 else self.any_source()
        held ^= {source}
        self.store(source, _last(self.desired.contents[source]))

    def _delete_source(self):
        self.delete(self.any_source())

    def delete(self, source):
        if (contents := self.desired.contents[source])[-1]:
            self._model.deleting(source.name)
            self._cluster.send("delete", source.kind, source.namespace, source.name)
            contents.append(None)
            self._count(source.name, None)

    def _count(self, name, state):
        self.changes += self.desired.states.get(name) != state
        self.desired.states[name] = state

    def store(self, source, data):
        desired, contents = self.desired, self.desired.contents[source]
        settings = GUARDS.get(source.role, {}) | (_HOLD if source in desired.held else {})
        if source.role == "shared" and source not in desired.refusing:
            settings |= {CONSENT: "soak-*"}
        # As a client-side apply leaves it: the values are in the metadata too.
        notes = settings | {
            "kubectl.kubernetes.io/last-applied-configuration": str(data),
            WRITE: str(next(self._numbers)),
        }
        build = o.secret if source.kind == "Secret" else o.config_map
        obj = with_data(build(source.name, notes, **data))
        if source.role == "immutable":
            obj["immutable"] = True
            if data != contents[-1]:
                self.delete(source)
            if not contents[-1] and any(contents):
                content = "the same" if data == _last(contents) else "other"
                self._model.counts[f"immutable sources created again with {content} content"] += 1
        self._count(source.name, (data, settings))
        verb = "replace" if contents[-1] else "create"
        manager = OWNER if source.role == "shared" else "gitops"
        stored = self._send(verb, source.kind, source.namespace, obj, manager).body["metadata"]
        contents[:] = [*contents[-5:], data]
        if (str(source), int(stored["resourceVersion"])) in self._model.lost_writes:
            # restamp cannot tell this write from the lost one, so it is shown another.
            self._model.allow(Limit.SAME_REVISION, source.name)
            self.store(source, data)

    def _change_template(self):
        """Gives it another input, or deletes its output, which has to come back."""
        output = self._random.choice(self.desired.outputs)
        if self._random.random() < 0.7:
            self._write_template(output, "replace")
        else:
            self._cluster.send("delete", "Secret", output.namespace, output.name, tolerates=[404])
            self.changes += 1

    def _write_template(self, output, verb):
        near = [s for s in self.desired.contents if s.namespace == output.namespace]
        source = self._random.choice([source for source in near if not source.role])
        variable = o.env(source.name, "a", "secret" if source.kind == "Secret" else "configMap")
        files = {"a": f"$({variable['env'][0]['name']})", "b": "fixed"}
        obj = o.config_template(output.name, files, variable, output={"kind": "Secret"})
        self._send(verb, "ConfigTemplate", output.namespace, obj)
        self._count(output.name, source)
        self._model.template_written(str(output), str(source))

    def _freeze(self):
        if frozen := self.desired.frozen:
            self.set_freeze(min(frozen), False)
        elif self._random.random() < 0.4:
            self.set_freeze(self._random.choice(self.namespaces), True)

    def set_freeze(self, namespace, is_on):
        (self.desired.frozen.add if is_on else self.desired.frozen.discard)(namespace)
        metadata = {"name": namespace, "annotations": o.ours(freeze="true" if is_on else None)}
        self._send("patch", "Namespace", "", {"metadata": metadata})
        self.changes += 1

    def _add_workload(self):
        random, desired = self._random, self.desired
        namespace = random.choice(self.namespaces)
        sources = (*desired.contents, *desired.outputs)
        sources = [source for source in sources if source.namespace in (namespace, SHARED)]
        dialect = random.choice(DIALECTS[1:]) if namespace == OF_DIALECTS else DIALECTS[0]
        name = f"app-{next(self._numbers)}"
        self.add(random_workload(random, name, namespace, sources, dialect, self._favours))

    def add(self, workload):
        self.desired.workloads.append(workload)
        self.write(workload, "create")

    def _replace_workload(self):
        self.retire()
        self._add_workload()

    def retire(self, name=None):
        """Mostly an old one, or the flap guard would soon hold them all."""
        workloads = self.desired.workloads
        old = workloads[int(self._random.random() ** 3 * len(workloads))]
        workloads.remove(workload := next((w for w in workloads if w.name == name), old))
        del self.desired.marks[workload.name], self.desired.states[workload.name]
        self._cluster.send("delete", workload.kind, workload.namespace, workload.name)
        self.changes += 1

    def _any_workload(self):
        return self._random.choice(self.desired.workloads)

    def _reapply(self):
        self.write(self._any_workload(), "replace", is_routine=True)

    def _change_image(self):
        workload = self._any_workload()
        workload.image += 1
        self.write(workload, "replace")

    def _change_reference(self):
        workload = self._any_workload()
        self._random.choice(workload.references).is_present ^= True
        self.write(workload, "replace")

    def _annotate(self):
        workload, is_on = self._any_workload(), self._random.random() < 0.5
        flag = self._random.choice(("held", "opted out", "observed", "excluded"))
        if not is_on:
            marked = (w for w in self.desired.workloads if flag in w.flags)
            workload = next(marked, workload)
        if flag == "excluded":
            self._random.choice(workload.references).is_excluded = is_on
        else:
            (workload.flags.add if is_on else workload.flags.discard)(flag)
        self.write(workload, "patch")

    def undo(self):
        """`kubectl rollout undo`, to a revision that differs only in config."""
        self._cluster.catch_up()
        revisions, choices = self._cluster.by_app("ReplicaSet"), []
        for workload in self.desired.workloads:
            obj = self._cluster.objects[workload.kind][workload.namespace, workload.name]
            present = o.template_of(obj)
            choices += [
                (workload, o.annotations_of(earlier))
                for earlier in map(o.template_of, revisions[workload.name])
                if earlier["spec"] == present["spec"] and COPIES in o.annotations_of(earlier)
                if o.annotations_of(earlier) != o.annotations_of(present)
            ]
        if choices:
            workload, annotations = self._random.choice(choices)
            self.write(workload, "patch", undo=annotations)

    def _delete_pod(self):
        if pods := sorted(self._cluster.objects["Pod"]):
            self.remove_pod(*self._random.choice(pods))

    def remove_pod(self, namespace, name):
        self._model.deleting(name)
        reply = self._cluster.send("delete", "Pod", namespace, name, tolerates=[404])
        self.changes += reply.status != 404

    def write(self, workload, verb, is_routine=False, saved=None, undo=None):
        number, since = next(self._numbers), self._cluster.revision
        echo = self.desired.marks[workload.name][ECHO] if is_routine else str(number)
        marks = self.desired.marks[workload.name] = {WRITE: str(number), ECHO: echo}
        annotations, manager = workload.annotations() | marks, "gitops"
        if saved:
            metadata = {"name": workload.name, "annotations": o.annotations_of(saved[0]) | marks}
            obj = workload.manifest({}) | {"metadata": metadata, "spec": saved[0]["spec"]}
        elif undo:
            template, manager = {"metadata": {"annotations": undo}}, None
            metadata = {"name": workload.name, "annotations": marks}
            obj = {"metadata": metadata, "spec": {"template": template}}
            # As after a saved object, some fields now have another manager.
            workload.is_applied = False
        elif workload.is_applied:
            verb, obj = "apply", workload.manifest(annotations)
        elif verb == "patch":
            obj = {"metadata": {"name": workload.name, "annotations": annotations}}
        else:
            obj = workload.manifest(annotations)
        warnings = self._send(verb, workload.kind, workload.namespace, obj, manager).warnings
        if saved or undo:
            self.desired.states[workload.name] = None
        state = (workload.references, workload.image, sorted(workload.flags))
        self._count(workload.name, repr(state))
        how = f"{'saved ' * bool(saved)}{'undo ' * bool(undo)}{verb}"
        said = f"{workload.name} write {number}: {how} {sorted(workload.flags)} {warnings}"
        self._model.timeline.note(self._cluster.now(), said)
        self._model.warned(warnings)
        was_answered = ECHO in warnings
        fate = "routine writes that skipped" if is_routine else "writes that missed"
        self._model.counts[f"{fate} the webhook"] += not was_answered
        self._model.counts["writes whose reads failed"] += "could not read" in warnings
        self._model.written(
            number,
            Written(
                uses=workload.uses(),
                watched=workload.watched(),
                flags=frozenset(workload.flags),
                since=since,
                may_erase=verb == "replace",
                is_undo=bool(undo),
                saved=saved and saved[1],
                was_answered=was_answered,
                was_read=was_answered and "could not read" not in warnings,
            ),
        )

    def _send(self, verb, kind, namespace, obj, manager="gitops"):
        cluster, name, sent = self._cluster, obj["metadata"]["name"], obj
        params = {"fieldManager": manager} if manager else {}
        where = ("update" if verb == "replace" else verb, kind, namespace, name)
        for _ in range(50):
            if verb == "replace" and kind not in SOURCE_KINDS:
                stored = cluster.send("get", kind, namespace, name).body["metadata"]
                version = {"resourceVersion": stored["resourceVersion"]}
                sent = obj | {"metadata": obj["metadata"] | version}
            reply = cluster.send(*where, sent, tolerates=[409], **params)
            if reply.status != 409 or verb != "replace":
                break
        assert reply.status < 300, f"{verb} of {kind} {name}: {reply.body.get('message')}"
        return reply


def _last(contents):
    return [content for content in contents if content][-1]


def _is_bad(data):
    return bool(data) and data["a"].endswith(BAD)
