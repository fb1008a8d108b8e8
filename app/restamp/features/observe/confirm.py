"""Records a pending change once every pod has it."""

from restamp.cache.pods import pods_of
from restamp.evidence.history import History
from restamp.features.observe.rules import all_have
from restamp.kube.client import METADATA, Client
from restamp.kube.resources import source_path
from restamp.model.pod import read_pod
from restamp.model.workload import WorkloadId
from restamp.stamp.compare import Comparison


async def pods_have(client: Client, workload: WorkloadId, diff: Comparison) -> bool:
    """Whether they all have its pending change."""
    now = client.clock.now()
    pods = list(filter(None, await pods_of(client, workload, read_pod) or ()))
    for source in diff.changed:
        path = source_path(source)
        found = await client.get(path, accept=METADATA) if pods else None
        if not (found and all_have(pods, History.of(source, found), diff.sources[source], now)):
            return False
    return True
