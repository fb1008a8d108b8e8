"""Reports the rollouts by Reloader or Wave that restamp would not have made."""

from restamp.features.observe.rules import is_spared
from restamp.kube.events import Event
from restamp.metrics import Metrics
from restamp.model.conditions import EventReason
from restamp.stamp.observation import Observation
from restamp.watcher.report import Reporter


def report_spared(
    reporter: Reporter, metrics: Metrics, observation: Observation, now: float
) -> Observation:
    if is_spared(observation) and reporter.is_leader():
        metrics.spared.inc()
        message = "Reloader or Wave rolled it, although nothing that restamp watches had changed"
        workload, occurrence = observation.workload, str(observation.record.replaced)
        reporter.say(Event(workload, EventReason.WOULD_NOT_ROLL, message, False, occurrence))
    return observation
