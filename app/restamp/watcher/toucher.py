"""Sends touches. It never writes an annotation: the webhook does."""

from restamp.core import names
from restamp.core.objects import Json, mapping
from restamp.core.workload import Workload
from restamp.core.write import same_template
from restamp.kube.client import ApiError, Reply
from restamp.kube.cluster import Cluster
from restamp.kube.informer import version_of
from restamp.kube.workloads import path_of


class WouldRollError(Exception):
    """Some other webhook would change the template on a write that is meant to roll nothing."""


class Toucher:
    """Each method returns the workload as stored afterwards, and the API server's warnings."""

    def __init__(self, cluster: Cluster) -> None:
        self._client, self._cache = cluster.client, cluster.workloads

    async def roll(self, workload: Workload) -> tuple[Workload, list[str]]:
        return await self.touch(workload, names.ROLL_MANAGER)

    async def record(self, workload: Workload) -> tuple[Workload, list[str]]:
        path, template = path_of(workload.id), workload.id.kind.template_path
        stored: Json = (await self._client.request("GET", path)).body
        trial = await self._client.touch(path, names.RECORD_MANAGER, dry_run=True)
        if same_template(mapping(stored, *template), mapping(trial.body, *template)):
            return await self.touch(workload, names.RECORD_MANAGER)
        if version_of(stored) != version_of(trial.body):
            raise ApiError(409, "the workload was being edited")
        raise WouldRollError

    async def touch(self, workload: Workload, manager: str) -> tuple[Workload, list[str]]:
        reply: Reply = await self._client.touch(path_of(workload.id), manager)
        after = self._cache.read(workload.id.kind, reply.body)
        self._cache.put_reply(after)
        return after, reply.warnings
