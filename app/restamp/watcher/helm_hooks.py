"""A source that is a Helm hook waits for its release, which may bring a new template too."""

from dataclasses import dataclass

from restamp.cache.sources import SourceCache
from restamp.cache.views import View
from restamp.clock import Clock
from restamp.model.names import HELM_RECORD_PREFIX, SECRET
from restamp.stamp.observation import Observation
from restamp.watcher.settle import is_early_helm_hook

# Helm gives each step 5 minutes by default. A Helm that was killed leaves its release pending.
_LONGEST_RELEASE = 900.0
_LOOK_EVERY = 1.0


@dataclass(frozen=True)
class HelmHooks:
    sources: SourceCache
    clock: Clock

    async def complete(self, observation: Observation, view: View) -> Observation:
        workload, now = observation.workload, self.clock.now()
        givens = (*(o.given for o in observation.changed.values()), *observation.made_from)
        if not (workload.helm_release and any(map(is_early_helm_hook, givens))):
            return observation
        is_under_way = any(
            meta.is_pending_release
            and name.rpartition(".v")[0] == HELM_RECORD_PREFIX + workload.helm_release
            and now < meta.since + _LONGEST_RELEASE
            for name, meta in self.sources.bucket((SECRET, workload.id.namespace)).items()
        )
        not_before = max(observation.not_before, now + _LOOK_EVERY)
        return observation._replace(not_before=not_before) if is_under_way else observation
