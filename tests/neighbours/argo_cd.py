"""Argo CD's own controller and repository server, on Git repositories in local folders."""

from contextlib import contextmanager

from restamp.demo.processes import free_port, run, wait_for
from tests.neighbours.apps import App
from tests.neighbours.installation import environment_for, running
from tests.neighbours.programs import packaged
from tests.support import objects as o
from tests.support.crds import install_crd
from tools.generate import ROOT

HEALTH_CHECK = ROOT / "manifests/argocd/health.yaml"
REFRESH = "argocd.argoproj.io/refresh"
IN_CLUSTER = "https://kubernetes.default.svc"
_RETRY = {"limit": 20, "backoff": {"duration": "1s", "factor": 1}}


def argo_object(kind, name, **spec):
    metadata = {"name": name}
    return {"apiVersion": "argoproj.io/v1alpha1", "kind": kind, "metadata": metadata, "spec": spec}


@contextmanager
def argo_cd(cluster):
    plane, home = cluster.plane, cluster.within("argocd")
    for kind in ("Application", "AppProject"):
        install_crd(cluster, kind, has_status=False)
    cluster.create({"kind": "Namespace", "metadata": {"name": home.name}})
    for obj in (o.config_map("argocd-cm"), o.secret("argocd-secret", **{"server.secretkey": "a"})):
        obj["metadata"]["labels"] = {"app.kubernetes.io/part-of": "argocd"}
        home.create(obj)
    home.kubectl("patch", "configmap", "argocd-cm", "--patch-file", HEALTH_CHECK)
    anywhere = {"sourceRepos": ["*"], "destinations": [{"server": "*", "namespace": "*"}]}
    anything = {"clusterResourceWhitelist": [{"group": "*", "kind": "*"}]}
    home.create(argo_object("AppProject", "default", **anywhere, **anything))

    def part(name, ready, *flags):
        flags += (f"--redis=127.0.0.1:{redis}", f"--metrics-port={free_port()}")
        variables = {
            "ARGOCD_BINARY_NAME": f"argocd-{name}",
            "ARGOCD_FAKE_IN_CLUSTER": "true",
            "ARGOCD_GPG_ENABLED": "false",
            "ARGOCD_ASK_PASS_SOCK": str(plane.folder / "ask-pass.sock"),
            "ARGOCD_PLUGINSOCKFILEPATH": str(plane.folder),
        }
        return running(plane, name, [packaged("argocd"), *flags], ready, **variables)

    redis, repositories = free_port(), free_port()
    cache = [packaged("redis-server"), "--bind", "127.0.0.1", "--port", redis, "--save", ""]
    with (
        running(plane, "redis", [*cache, "--dir", plane.folder], "Ready to accept"),
        part("repo-server", "is listening", "--address=127.0.0.1", f"--port={repositories}"),
        part(
            "application-controller",
            "is starting",
            f"--kubeconfig={plane.kubeconfig}",
            f"--namespace={home.name}",
            f"--repo-server=127.0.0.1:{repositories}",
            "--persist-resource-health",
        ),
    ):
        yield


def _names(resources):
    return {f"{found['kind']}/{found['name']}" for found in resources}


def _differing(status):
    return _names(found for found in status["resources"] if found.get("status") != "Synced")


class Application(App):
    """With prune and self-heal on."""

    def __init__(self, ns, *sync_options, compare="", manifest=None):
        super().__init__(ns)
        self._home = ns.within("argocd")
        self._manifest = manifest or argo_object(
            "Application",
            ns.name,
            project="default",
            source={"path": "."},
            destination={"server": IN_CLUSTER, "namespace": ns.name},
            syncPolicy={
                "automated": {"prune": True, "selfHeal": True},
                "syncOptions": sync_options,
                # A replace fails when anyone else writes meanwhile, a status too.
                "retry": _RETRY if "Replace=true" in sync_options else {"limit": 0},
            },
        )
        metadata = self._manifest["metadata"]
        self.name = metadata["name"]
        if compare:
            metadata["annotations"] = {"argocd.argoproj.io/compare-options": compare}
        self._manifest["spec"]["source"]["repoURL"] = self.folder.as_uri()
        self._git("init", "--initial-branch=main")

    def _git(self, *arguments):
        git = ["git", "-C", self.folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
        return run([*git, *arguments], environment=environment_for(self.ns.plane)).strip()

    def deliver(self, manifests):
        (self.folder / "app.yaml").write_text(manifests)
        self.commit()
        wait_for(
            lambda: not self.changed_by_last_commit & _differing(self.status()),
            f"Argo CD to see its own writes to {self.name}",
            120,
        )

    def commit(self):
        self._git("add", "--all")
        self._git("commit", "--message=change")
        revision = self._git("rev-parse", "HEAD")
        if self._home.exists(self.name, "Application"):
            self._refresh()
        else:
            self._home.create(self._manifest)

        def operation():
            state = self.status().get("operationState", {})
            is_ours = state.get("syncResult", {}).get("revision") == revision
            return is_ours and state["phase"] != "Running" and state

        state = wait_for(operation, f"Argo CD to sync {self.name}", 120)
        assert state["phase"] == "Succeeded", state

    def status(self):
        return self._home.get(self.name, "Application").get("status", {})

    def _refresh(self):
        def is_done():
            return REFRESH not in o.annotations_of(self._home.get(self.name, "Application"))

        self._home.annotate(self.name, {REFRESH: "normal"}, "Application")
        wait_for(is_done, f"Argo CD to compare {self.name}", 120)

    def drift(self):
        self._refresh()
        app = self._home.get(self.name, "Application")
        status = app["status"]
        assert not status.get("conditions")
        # Only a self-heal names its resources. One that has not begun has no state yet.
        operation = app.get("operation") or status["operationState"]["operation"]
        healed = _names(operation["sync"].get("resources", []))
        # Argo CD can compare before it has seen its own write, and then heals what it just applied.
        return (healed - self.changed_by_last_commit) | _differing(status)

    def health(self, kind, name):
        found = {(r["kind"], r["name"]): r.get("health", {}) for r in self.status()["resources"]}
        return found[kind, name]

    def abandon(self):
        """Its objects stay."""
        self._home.delete(self.name, "Application")
