"""When a CronJob's owed Job is due."""

from restamp.model.installation import InstallSettings
from restamp.model.workload import Workload
from restamp.selection.rules import Selection
from restamp.stamp.observation import Observation, Step, StepKind
from restamp.watcher.holds import frozen_after_rollout, hold_on

RUN = "run"
NO_JOBS = "restamp.dev/run-on-change starts no Job until the chart's createJobs is true"


def owe_job(observation: Observation, now: float) -> Observation:
    """A CronJob owes a Job for each stamp that brought it a change, unless it was suspended."""
    workload, found = observation.workload, observation.replacement
    if not (observation.selection.options.run_on_change and workload.id.kind.starts_jobs):
        return observation if observation.unmanaged else observation.with_state(owed_job=None)
    if found and found.before and found.changed and found.before.stamp != workload.stamp:
        return observation.with_state(owed_job=workload.stamp)
    return observation


def job_steps(observation: Observation, now: float) -> list[Step]:
    """A Job replaces no pod, so of all the holds only a freeze delays it."""
    if not observation.state.owed_job:
        return []
    freeze = frozen_after_rollout(observation, now)
    may_run = not (observation.unmanaged or observation.selection.observes or freeze)
    return [Step(RUN, StepKind.AFTER_RECORDING, 0 if may_run else None, hold_on("its Job", freeze))]


def without_permission(
    workload: Workload, selection: Selection, install: InstallSettings
) -> list[str]:
    asks = selection.options.run_on_change and workload.id.kind.starts_jobs
    return [NO_JOBS] if asks and not install.creates_jobs else []
