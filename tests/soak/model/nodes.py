"""A kubelet stops watching an immutable source, and keeps it while any pod on its node names it."""

from dataclasses import dataclass, field

from tests.soak.model.facts import content_of, references_in


@dataclass
class Nodes:
    # By node and source: the namespace and name of each pod that names it, and what is kept of it.
    pods: dict[tuple[str, str], set] = field(default_factory=dict)
    kept: dict[tuple[str, str], dict] = field(default_factory=dict)

    def see_pod(self, pod, is_gone):
        who = (pod["metadata"]["namespace"], pod["metadata"]["name"])
        for reference in references_in(pod["spec"]) if "nodeName" in pod["spec"] else ():
            if not reference.is_copy:
                key = (pod["spec"]["nodeName"], reference.source)
                pods = self.pods.setdefault(key, set())
                (pods.discard if is_gone else pods.add)(who)
                if not pods:
                    self.kept.pop(key, None)

    def read(self, node, reference, live):
        """The content that a pod on this node gets. `live` is the object that it names, if any."""
        key, content = (node, reference.source), content_of(reference.kind, live)
        if reference.is_copy:
            return content
        if live and live.get("immutable"):
            self.kept.setdefault(key, content)
        return self.kept.get(key, content)

    def pods_in_the_way(self, stored):
        """Those that make a node keep content other than `stored(source)`."""
        stale = (key for key, content in self.kept.items() if content != stored(key[1]))
        return {pod for key in stale for pod in self.pods[key]}
