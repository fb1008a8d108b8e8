"""What the rules may ask about a kind of workload. `kinds/` has each kind's answers."""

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
    # Past its deadline, or given up by its controller.
    FAILED = "failed"
    # It cannot go on by itself.
    WAITING = "waiting"
    # It has no pods to roll.
    EMPTY = "empty"


class Progress(NamedTuple):
    phase: Phase
    detail: str = ""
    # Why a new stamp would do harm now.
    canary: str = ""
    # Its controller will say so if it takes too long.
    has_deadline: bool = False
    # This revision has been fully available at some time.
    was_complete: bool = False
    # The status is about an earlier write, so it says nothing yet.
    is_lagging: bool = False
    # Set if a person has to start each rollout: when they last did, and how to do it.
    manual: tuple[float, str] | None = None
    # The workload that runs its template is of a kind that `keeps_stable`.
    keeps_stable: bool = False
    # Its controller calls it done, and restamp does not yet.
    is_baking: bool = False


DONE = Progress(Phase.DONE, was_complete=True)
ROLLING = Progress(Phase.ROLLING)
LAGGING = Progress(Phase.ROLLING, "its controller has not seen the last write", is_lagging=True)
# Unlike ROLLING it has no deadline, since a person decided when the pods were replaced.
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
    """Kinds differ in which of its fields stand under `rollingUpdate`."""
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
    """The old pods that its controller leaves in place after a new stamp."""

    # How many pods it should have.
    wanted: int
    # It replaces all but one that is not ready, and waits for that one for ever.
    only_broken: bool = False


class NextJob(NamedTuple):
    obj: Json
    must_wait: bool
    # No other Job may run beside it, so its owner's controller has to know of it.
    runs_alone: bool


class WorkloadKind(Kind):
    """The defaults follow the API's conventions, and are all that is known of an extra kind."""

    short_name: ClassVar = ""
    is_always_served: ClassVar = False
    # Where its controller keeps earlier templates. Snapshots need that.
    revisions: ClassVar[Kind | None] = None
    # Its controller reports a rollout that takes too long.
    has_deadline: ClassVar = False
    # An aborted update leaves a stable revision, which a revert of the template returns to.
    keeps_stable: ClassVar = False
    starts_jobs: ClassVar = False
    # Whether `restart_patch` gives one.
    can_restart: ClassVar = False
    # The kind whose template it can run in place of its own.
    refers_to: ClassVar["WorkloadKind | None"] = None
    # What stands between it and its pods, and is named after it with a dash and a suffix.
    pod_owner: ClassVar = ""
    # restamp's own pods are run by this kind.
    runs_restamp: ClassVar = False
    # Beside its template, the fields whose change can alter the webhook's patch or warnings.
    read_paths: ClassVar[tuple[tuple[str, ...], ...]] = ()
    normalizer: ClassVar = Normalizer()

    @property
    def is_extra(self) -> bool:
        """A kind from --extra-kinds is known only by its resource."""
        return self.name == self.resource

    def template(self, obj: Json) -> Json:
        """Empty if it has none of its own."""
        return mapping(obj, *self.template_path)

    def workload_ref(self, obj: Json) -> WorkloadRef | None:
        return None

    def normalized(self, template: Json) -> object:
        """Equal for two templates if the controller replaces no pod between them."""
        return self.normalizer.normalized(template)

    def same_template(self, first: Json, second: Json) -> bool:
        return self.normalized(first) == self.normalized(second)

    def keep_valid(self, old: Json, new: Json) -> list[Json]:
        """What else has to change, lest restamp's own patch get the write denied."""
        return []

    def copied_from(self, obj: Json) -> str | None:
        """Says so if a controller copied it from another workload, annotations and all."""
        return None

    def unread_annotations(self, obj: Json) -> dict[str, Json]:
        """Other places where users put annotations, with the object that has them."""
        return {}

    def progress(self, obj: Json, spec: Json, status: Json) -> Progress:
        """As `kubectl rollout status` would judge it."""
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
        return DONE if is_ready else ROLLING

    def rollout_ended(self, status: Json) -> float | None:
        """When the rollout of its template ended: infinity if not yet, None if it does not say."""
        return None

    def keeps_old_pods(self, spec: Json) -> bool:
        """Whether a new template would wait for a person before it replaced every pod."""
        strategy = update_strategy(spec)
        is_paused = spec.get("paused") or strategy.get("paused")
        return bool(is_paused or has_partition(strategy) or strategy.get("type") == "OnDelete")

    def outdated_pods(self, obj: Json, spec: Json) -> OutdatedPods | None:
        """None also where a pause or a partition says that a person wants them kept."""
        strategy = update_strategy(spec)
        if strategy.get("type") != "OnDelete" or spec.get("paused") or strategy.get("paused"):
            return None
        return OutdatedPods(number(spec, "replicas", 1))

    def stamp_blocker(self, obj: Json, spec: Json) -> str | None:
        """A setting under which a new stamp replaces no pod, with what to do about it."""
        return None

    def restart_patch(self, now: float) -> list[Json]:
        """Replaces the pods and leaves the template alone."""
        return []

    def next_job(self, obj: Json, stamp: str) -> NextJob | None:
        """The Job for `run-on-change`. None if it may start none."""
        return None

    def active_job_patch(self, obj: Json, job: Json) -> Json | None:
        """A merge patch of its status, by which its controller counts the Job as its own."""
        return None


def copied_by_controller(obj: Json) -> str | None:
    for owner in entries(mapping(obj, "metadata"), "ownerReferences"):
        kind = (text(owner, "apiVersion").partition("/")[0], text(owner, "kind"))
        if owner.get("controller") and kind in _ORIGINALS:
            return _ORIGINALS[kind]
    return None
