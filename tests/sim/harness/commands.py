"""The command line's queries, run against the simulation. Targets are words, as in `deploy/web`."""

from restamp.cli.common import views
from restamp.cli.common.installation import published_installation
from restamp.cli.common.reader import ClusterReader
from restamp.cli.common.statuses import statuses
from restamp.cli.common.targets import parse_targets
from restamp.cli.manifests.loading import Manifest
from restamp.cli.plan.query import plan
from restamp.cli.roll import roll
from restamp.cli.wait.query import wait
from restamp.model.times import parse_duration
from tests.support.space import with_data


class Commands:
    def __init__(self, client, loop, namespace):
        self._client, self._loop, self._namespace = client, loop, namespace
        # What the last command would print as notes.
        self.notes = {}

    def query(self, work, *words):
        """The result of `await work(reader, targets)`, for any other query."""
        return self._loop.run_until_complete(self.begin(work, *words))

    def begin(self, work, *words):
        """Its task, which runs on as the test goes on."""

        async def run():
            install, kinds = await published_installation(self._client, self._namespace)
            reader = ClusterReader(self._client, install, kinds, self._namespace, self._namespace)
            self.notes = reader.notes
            return await work(reader, parse_targets(words, kinds, False))

        return self._loop.create_task(run())

    def status(self, *words):
        """The items of `status -o json`, by name."""
        items = [views.summary(row.report, row.status) for row in self.query(statuses, *words)]
        return {item["name"]: item for item in items}

    def plan(self, *objects, field="effect"):
        """The effect on each workload, by name, of applying these objects."""
        given = [Manifest("file", self._namespace, with_data(obj)) for obj in objects]
        changes = self.query(lambda reader, _: plan(reader, given)).changes
        return {views.identity(report)["name"]: getattr(found, field) for report, found in changes}

    def wait(self, *words, timeout="10m"):
        """Time passes meanwhile. Returns the statuses that it showed, or raises its UserError."""
        return self._loop.run_until_complete(self.begin_wait(*words, timeout=timeout))

    def wait_once(self, *words):
        """The items of `wait --timeout 0 -o json`. Raises its UserError."""
        rows = []
        self.query(lambda reader, targets: wait(reader, targets, 0, rows.append), *words)
        return [views.summary(row.report, row.status) for row in rows]

    def begin_wait(self, *words, timeout="10m"):
        async def work(reader, targets):
            shown = []
            await wait(reader, targets, parse_duration(timeout), shown.append)
            return [views.summary(row.report, row.status)["status"] for row in shown]

        return self.begin(work, *words)

    def roll(self, *words, force=False):
        """For each workload, by name, whether it went well and the message."""

        async def work(reader, targets):
            return {
                name.partition("/")[2]: (is_ok, message)
                async for _, name, is_ok, message in roll(reader, targets, force)
            }

        return self.query(work, *words)
