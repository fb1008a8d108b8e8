"""The interface to a kind of workload. `kinds/` implements it for each built-in kind."""

from enum import StrEnum
from typing import ClassVar, NamedTuple

from restamp.model.objects import Json, entries, mapping, number, text
from restamp.model.pod_template import Normalizer

# For rollouts whose controller sets no deadline. It is a Deployment's default.
USUAL_DEADLINE = 600

_ORIGINALS = {
    ("serving.knative.dev", "Revision"): "Knative made it from a Service",
    ("flagger.app", "Canary"): "Flagger made it from its Canary's target",
}


class Phase(StrEnum):
    DONE = "done"
    ROLLING = "rolling"
    # The rollout is past its deadline, or its controller has given up.
    FAILED = "failed"
    # The rollout cannot go on without a person.
    WAITING = "waiting"
    # The workload has no pods to roll.
    EMPTY = "empty"


class Progress(NamedTuple):
    """The state of a workload's rollout, as its controller reports it."""

    phase: Phase
    detail: str = ""
    # Set during a canary, or after its abort: why a new stamp would do harm.
    canary: str = ""
    # The controller will report it if this rollout takes too long.
    has_deadline: bool = False
    # This revision has been fully available at some time.
    was_complete: bool = False
    # The status describes an earlier generation, so it says nothing yet.
    is_lagging: bool = False
    # Set if a person has to start each rollout: when they last did, and how to do it.
    manual: tuple[float, str] | None = None
    # The workload that runs its template is of a kind that `keeps_stable`.
    keeps_stable: bool = False
    # The controller reports the rollout as done, but restamp's bake has not ended.
    is_baking: bool = False
    # For a kind of --extra-kinds, whose pods restamp may fail to find: its status counts some.
    has_pods: bool = False


DONE = Progress(Phase.DONE, was_complete=True)
ROLLING = Progress(Phase.ROLLING)
LAGGING = Progress(Phase.ROLLING, "its controller has not seen the last write", is_lagging=True)
# Unlike ROLLING, this gets no deadline, because a person decided when the pods were replaced.
UNAVAILABLE = Progress(Phase.ROLLING, "its pods are up to date, but not all are available")
EMPTY = Progress(Phase.EMPTY, "it has no replicas")
PAST_DEADLINE = Progress(Phase.FAILED, "it has passed its progress deadline")
PAUSED = Progress(Phase.WAITING, "it is paused")
ON_DELETE = Progress(Phase.WAITING, "its strategy is OnDelete, so it waits for pod deletion")
PARTITION = Progress(Phase.WAITING, "its partition keeps some pods on the old revision")


def empty_or_lagging(obj: Json, spec: Json, status: Json) -> Progress | None:
    if number(spec, "replicas", 1) == 0:
        return EMPTY
    return None if is_observed(obj, status) else LAGGING


def is_observed(obj: Json, status: Json) -> bool:
    observed = str(status.get("observedGeneration"))  # some controllers write a string
    return observed == str(mapping(obj, "metadata").get("generation"))


def update_strategy(spec: Json) -> Json:
    """Flattens `updateStrategy`, because kinds differ in which fields are under `rollingUpdate`."""
    return mapping(spec, "updateStrategy") | mapping(spec, "updateStrategy", "rollingUpdate")


def has_partition(strategy: Json) -> bool:
    return strategy.get("partition") not in (None, 0, "0%")


def status_condition(status: Json, name: str) -> Json:
    return next((c for c in entries(status, "conditions") if c.get("type") == name), {})


class Kind(NamedTuple):
    name: str
    group: str
    version: str
    resource: str
    template_path: tuple[str, ...] = ("spec", "template")

    @property
    def api_version(self) -> str:
        return f"{self.group}/{self.version}" if self.group else self.version


CONTROLLER_REVISION = Kind("ControllerRevision", "apps", "v1", "controllerrevisions")


class WorkloadRef(NamedTuple):
    """The workload whose template this one runs, and the generation of it that was last seen."""

    kind: "WorkloadKind"
    name: str
    generation: str


class OutdatedPods(NamedTuple):
    """Describes the old pods that a workload's controller leaves in place after a new stamp."""

    # How many pods the workload should have.
    wanted: int
    # The controller replaces pods by itself, but waits for ever on a pod that is not ready.
    only_broken: bool = False


class NextJob(NamedTuple):
    obj: Json
    must_wait: bool
    # No other Job may run beside this one, so the CronJob's controller has to know of it.
    runs_alone: bool


class WorkloadKind(Kind):
    """A kind of workload. The defaults follow the API's conventions, and serve --extra-kinds."""

    short_name: ClassVar = ""
    is_always_served: ClassVar = False
    # The kind of object that holds earlier pod templates. Snapshots need these.
    revisions: ClassVar[Kind | None] = None
    # The kind's controller reports a rollout that takes too long.
    has_deadline: ClassVar = False
    # An aborted update leaves a stable revision, which a revert of the template returns to.
    keeps_stable: ClassVar = False
    starts_jobs: ClassVar = False
    # Whether `restart_patch` is implemented.
    can_restart: ClassVar = False
    # The kind whose pod template this kind can run in place of its own.
    refers_to: ClassVar["WorkloadKind | None"] = None
    # The kind that stands between a workload and its pods, such as ReplicaSet.
    pod_owner: ClassVar = ""
    # The pod label whose value differs for each pod template.
    revision_label: ClassVar = "controller-revision-hash"
    # restamp's own pods are run by this kind.
    runs_restamp: ClassVar = False
    # The fields, besides the pod template, that can alter the webhook's patch or warnings.
    read_paths: ClassVar[tuple[tuple[str, ...], ...]] = ()
    # The fields of its spec that the API server lets no update change.
    immutable: ClassVar[tuple[str, ...]] = ()
    normalizer: ClassVar = Normalizer()

    @property
    def is_extra(self) -> bool:
        """Whether the kind comes from --extra-kinds, and so is known only by its resource."""
        return self.name == self.resource

    def template(self, obj: Json) -> Json:
        """The object's pod template. Empty if it has none of its own."""
        return mapping(obj, *self.template_path)

    def workload_ref(self, obj: Json) -> WorkloadRef | None:
        return None

    def name_behind(self, owner: str, pod: Json) -> str:
        """The name of the workload that made the pod's `pod_owner`. Empty if none of this kind did.

        The controller names that object after the workload and the revision, and gives its pods
        the revision as a label. A bare one with a similar name has no such label.
        """
        revision = text(mapping(pod, "metadata", "labels"), self.revision_label)
        return owner.removesuffix(f"-{revision}") if owner.endswith(f"-{revision}") else ""

    def normalized(self, template: Json) -> object:
        """A form that is equal for two templates if a change between them replaces no pod."""
        return self.normalizer.normalized(template)

    def same_template(self, first: Json, second: Json) -> bool:
        return self.normalized(first) == self.normalized(second)

    def keep_valid(self, old: Json, new: Json) -> list[Json]:
        """Extra patch operations, without which restamp's patch would get the write denied."""
        return []

    def refuses_update(self, old: Json, new: Json) -> bool:
        """Whether an update changes a field of the spec that the API server keeps immutable."""
        before, after = mapping(old, "spec"), mapping(new, "spec")
        return any(name in after and before.get(name) != after[name] for name in self.immutable)

    def copied_from(self, obj: Json) -> str | None:
        """A message, if a controller copied the object from another workload."""
        return None

    def unread_annotations(self, obj: Json) -> dict[str, Json]:
        """Nested objects where people put annotations by mistake, keyed by words for the place."""
        return {}

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        """The rollout's progress, as `kubectl rollout status` would judge it."""
        if "observedGeneration" in status and not is_observed(obj, status):
            return LAGGING
        pods = number(status, "replicas")
        if number(status, "updatedReplicas", pods) < pods:
            if mapping(spec, "updateStrategy").get("type") == "OnDelete":
                return ON_DELETE
            return PAUSED if spec.get("paused") else ROLLING
        if number(spec, "minReadySeconds") and number(status, "availableReplicas", pods) < pods:
            return ROLLING
        is_ready = status_condition(status, "Ready").get("status", "True") == "True"
        return DONE._replace(has_pods=pods > 0) if is_ready else ROLLING

    def rollout_ended(self, status: Json) -> float | None:
        """When the current template's rollout ended. Infinity if not yet, None if unknown."""
        return None

    def keeps_old_pods(self, spec: Json) -> bool:
        """Whether a new template would wait for a person before it replaced every pod."""
        strategy = update_strategy(spec)
        is_paused = spec.get("paused") or strategy.get("paused")
        return bool(is_paused or has_partition(strategy) or strategy.get("type") == "OnDelete")

    def outdated_pods(self, obj: Json, spec: Json) -> OutdatedPods | None:
        """The old pods that a new stamp leaves. None if a pause or partition asks to keep them."""
        strategy = update_strategy(spec)
        if strategy.get("type") != "OnDelete" or spec.get("paused") or strategy.get("paused"):
            return None
        return OutdatedPods(number(spec, "replicas", 1))

    def stamp_blocker(self, obj: Json, spec: Json) -> str | None:
        """A warning with advice, if a setting keeps a new stamp from replacing pods."""
        return None

    def restart_patch(self, now: float) -> list[Json]:
        """Patch operations that replace the pods and leave the template alone."""
        return []

    def next_job(self, obj: Json, stamp: str) -> NextJob | None:
        """The Job to start for `run-on-change`. None if no Job may start."""
        return None

    def active_job_patch(self, obj: Json, job: Json) -> Json | None:
        """A merge patch of the status that makes the controller count the Job as its own."""
        return None


def copied_by_controller(obj: Json) -> str | None:
    for owner in entries(mapping(obj, "metadata"), "ownerReferences"):
        kind = (text(owner, "apiVersion").partition("/")[0], text(owner, "kind"))
        if owner.get("controller") and kind in _ORIGINALS:
            return _ORIGINALS[kind]
    return None
