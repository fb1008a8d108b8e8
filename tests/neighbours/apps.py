"""What a GitOps tool keeps in one namespace, whichever tool it is."""

import json
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.support import objects as o


class App:
    prunes = True

    def __init__(self, ns):
        self.ns, self.declared, self.commits = ns, {}, 0
        self.folder = Path(tempfile.mkdtemp(dir=ns.plane.folder))
        self._committed, self.changed_by_last_commit = {}, set()

    def declare(self, *objects):
        self.declared |= {(obj["kind"], obj["metadata"]["name"]): obj for obj in objects}

    def sync(self):
        """Commits what is declared, and waits until the tool has applied it."""
        self.commits += 1
        # A tool may skip a commit that changes nothing.
        self.declare(o.config_map("commit", number=str(self.commits)))
        texts = {f"{kind}/{name}": json.dumps(obj) for (kind, name), obj in self.declared.items()}
        self.changed_by_last_commit = {key for key, _ in texts.items() ^ self._committed.items()}
        self._committed = texts
        self.deliver("".join(f"---\n{text}\n" for text in texts.values()))

    def deliver(self, manifests):
        raise NotImplementedError

    def drift(self):
        """Has the tool compare, and gives each Kind/name that it finds changed, or has repaired."""
        raise NotImplementedError


def side_by_side(function, apps):
    """The function's result for each of the named apps."""
    with ThreadPoolExecutor(len(apps)) as pool:
        return dict(zip(apps, pool.map(function, apps.values()), strict=True))
