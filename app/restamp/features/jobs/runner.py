"""Starts the Job that a CronJob owes for a config change."""

from collections.abc import Callable
from functools import partial

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.features.jobs.rules import NO_JOBS, job_steps
from restamp.kube.client import MERGE_PATCH
from restamp.kube.resources import JOBS, path_of
from restamp.model.conditions import Condition, Reason
from restamp.model.names import RECORD
from restamp.model.objects import annotations
from restamp.model.workload import Workload, WorkloadId
from restamp.stamp.observation import Observation
from restamp.watcher.report import Reporter
from restamp.watcher.retries import RetryError, retried

_UNTRACKED = (
    "concurrencyPolicy does not count the Job of run-on-change, so another may run beside it; set "
    "the chart's trackJobs, which lets restamp get jobs and patch cronjobs/status"
)
_POLL_FOR_ACTIVE_JOBS_EVERY = 2.0


class JobRunner:
    """The watcher's step that starts the Job."""

    def __init__(self, cluster: Cluster, reporter: Reporter) -> None:
        self._cluster, self._reporter = cluster, reporter
        # The stamp for which each one's Job has just been started.
        self._started: dict[WorkloadId, str] = {}

    def plan(self, observation: Observation, now: float) -> Observation:
        if self._started.pop(observation.workload.id, "") == observation.state.owed_job:
            observation = observation.with_state(owed_job=None)
        return observation.with_steps(job_steps(observation, now))

    async def run(self, observation: Observation) -> float:
        workload, stamp = observation.workload, observation.state.owed_job or ""
        with retried(Reason.JOB_NOT_STARTED, "start its Job"):
            warn = partial(self._reporter.warning, workload)
            if not await start_job(self._cluster, workload, stamp, warn):
                return _POLL_FOR_ACTIVE_JOBS_EVERY
        self._started[workload.id] = stamp
        return 0

    def forget(self, key: WorkloadId) -> None:
        self._started.pop(key, None)


async def start_job(
    cluster: Cluster, workload: Workload, stamp: str, warn: Callable[[str], None]
) -> bool:
    """False while it has to wait. While the Job exists, a repeat starts none."""
    client, key = cluster.client, workload.id
    obj = (await client.request("GET", path_of(key))).body
    # The cache may show a rollout that a restore of etcd has taken back.
    if annotations(obj).get(RECORD) != workload.record:
        return False
    job = key.kind.next_job(obj, stamp)
    if job is None or job.must_wait:
        return job is None
    if not cluster.install.creates_jobs:
        raise RetryError(Condition(Reason.JOB_NOT_STARTED, f"it owes a Job, but {NO_JOBS}"))
    created = await client.create(JOBS.path(key.namespace), job.obj)
    if not job.runs_alone:
        return True
    try:
        stored = created or await client.get(JOBS.path(key.namespace, job.obj["metadata"]["name"]))
        owner = (await client.request("GET", path_of(key))).body
        if stored and (patch := key.kind.active_job_patch(owner, stored)):
            await client.request("PATCH", f"{path_of(key)}/status", patch, content_type=MERGE_PATCH)
    except ApiError as error:
        if error.status != 403:
            raise
        warn(_UNTRACKED)
    return True
