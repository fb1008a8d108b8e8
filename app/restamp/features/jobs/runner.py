"""Starts the Job that a CronJob owes for a config change."""

from collections.abc import Callable

from restamp.cache.cluster import Cluster
from restamp.errors import ApiError
from restamp.kube.client import MERGE_PATCH
from restamp.kube.resources import JOBS, path_of
from restamp.model.conditions import Condition, Reason
from restamp.model.workload import WorkloadId
from restamp.selection.warnings import NO_JOBS
from restamp.watcher.retries import RetryError

_UNTRACKED = (
    "concurrencyPolicy does not count the Job of run-on-change, so another may run beside it; set "
    "the chart's trackJobs, which lets restamp get jobs and patch cronjobs/status"
)


async def start_job(
    cluster: Cluster, key: WorkloadId, stamp: str, warn: Callable[[str], None]
) -> bool:
    """False while it has to wait for another Job. While the Job exists, a repeat starts none."""
    client = cluster.client
    job = key.kind.next_job((await client.request("GET", path_of(key))).body, stamp)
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
