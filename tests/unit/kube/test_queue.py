"""The order in which the work queue hands out keys."""

import asyncio

from restamp.kube.queue import WorkQueue
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.workload import WorkloadId


def test_the_queue_takes_turns_between_namespaces_and_holds_each_key_once():
    async def order():
        queue = WorkQueue()
        for namespace, name in ("a1", "a2", "a1", "a3", "b1"):
            queue.add(WorkloadId(DEPLOYMENT, namespace, name))
        first = await queue.take()
        queue.add(first)
        taken = [first, *[await queue.take() for _ in range(3)]]
        queue.done(first, None)
        return [key.namespace + key.name for key in (*taken, await queue.take())], len(queue)

    assert asyncio.run(order()) == (["a1", "b1", "a2", "a3", "a1"], 0)
