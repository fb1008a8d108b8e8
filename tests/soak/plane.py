"""The real control plane, as the operations see a cluster."""

import base64
import json
import re
import shutil
import time
from contextlib import ExitStack

import httpx

from restamp.demo.binaries import program
from restamp.demo.processes import run
from tests.soak.cluster import FOLLOWED, Change, Cluster, Reply
from tests.support.api import Api
from tests.support.kinds import KINDS

API_FLAGS = (
    # Their watches then come from etcd, so that a compaction expires them.
    "--watch-cache-sizes=secrets#0,configmaps#0",
    "--enable-priority-and-fairness=false",
    "--etcd-compaction-interval=0",
    # So that the model can be shown etcd's own history.
    "--storage-media-type=application/json",
    # There is no node to mount a token or to become ready.
    "--disable-admission-plugins=ServiceAccount,TaintNodesByCondition",
)
_CONTROLLERS = "deployment,replicaset,statefulset,daemonset,garbagecollector"
_VERBS = {
    "get": ("GET", "application/json"),
    "create": ("POST", "application/json"),
    "update": ("PUT", "application/json"),
    "delete": ("DELETE", "application/json"),
    "patch": ("PATCH", "application/merge-patch+json"),
    "apply": ("PATCH", "application/apply-patch+yaml"),
}
_BY_PLURAL = {KINDS[kind].plural: kind for kind in FOLLOWED}
_MARKER = "/registry/soak-marker"


class RealCluster(Cluster):
    """One watch of etcd gives the changes of all kinds in order, also while the API is down."""

    def __init__(self, plane, model):
        super().__init__(model)
        self.plane, self.api = plane, Api.connect(plane)
        self._etcd = httpx.Client(base_url=plane.etcd_url, trust_env=False, timeout=60)
        self._watch = ExitStack()

    def __enter__(self):
        self.revision = self._mark()
        self._follow()
        return self

    def __exit__(self, *_):
        self._watch.close()
        self._etcd.close()
        self.api.http.close()

    def start_controllers(self):
        """They may not write Events, which nothing reads and which are a quarter of all writes."""
        kubectl, own = self.plane.kubectl, "pods,replicasets,controllerrevisions"
        kubectl("create", "serviceaccount", "controllers", "--namespace=default")
        for name, *rule in (
            ("manage", "--verb=get,list,watch,update,patch,delete", "--resource=*.*"),
            ("make", "--verb=create", f"--resource={own}"),
        ):
            kubectl("create", "clusterrole", name, *rule)
            binding = (f"--clusterrole={name}", "--serviceaccount=default:controllers")
            kubectl("create", "clusterrolebinding", name, *binding)
        token = kubectl("create", "token", "controllers", "--namespace=default", "--duration=48h")
        self.plane.spawn(
            "kube-controller-manager",
            f"--kubeconfig={self.plane.write_kubeconfig('controllers', token.strip())}",
            f"--controllers={_CONTROLLERS}",
            f"--flex-volume-plugin-dir={self.plane.folder / 'volume-plugins'}",
            "--secure-port=0",
            "--leader-elect=false",
            "--kube-api-qps=500",
            "--kube-api-burst=500",
        )

    def request(self, verb, kind, namespace, name, body, params):
        method, content_type = _VERBS[verb]
        is_of_all = verb == "create" and "/" not in name
        path = self.api.within(namespace).path(kind, "" if is_of_all else name)
        if verb == "apply":
            params = params | {"force": "true"}
        content, headers = body and json.dumps(body), {"Content-Type": content_type}
        reply = self.api.http.request(method, path, content=content, headers=headers, params=params)
        return Reply(reply.status_code, reply.json(), " ".join(reply.headers.get_list("Warning")))

    def changes(self):
        marked = self._mark()
        for event in self._events:
            revision, key = int(event["kv"]["mod_revision"]), _decoded(event["kv"]["key"])
            if revision == marked:
                self.revision = marked
                return
            parts = re.sub("/(example.com|restamp.dev)/", "/", key, count=1).split("/")[2:]
            if kind := _BY_PLURAL.get(parts[0]):
                obj = json.loads(_decoded(event["kv"]["value"])) if "value" in event["kv"] else None
                if obj:
                    obj["metadata"]["resourceVersion"] = str(revision)
                yield Change(revision, kind, "".join(parts[1:-1]), parts[-1], obj)
        raise AssertionError("the watch of etcd has ended")

    def now(self):
        return time.time()

    def pause(self, seconds):
        time.sleep(seconds)

    def compact(self):
        self.catch_up()
        self._etcd.post("/v3/kv/compaction", json={"revision": self.revision}).raise_for_status()

    def back_up(self):
        self._etcdctl(f"--endpoints={self.plane.etcd_url}", "snapshot", "save", self._backup)

    def restore(self, rewind):
        """As Kubernetes' docs have it, without --bump-revision. `rewind` is called meanwhile."""
        plane, names = self.plane, ("etcd", "kube-controller-manager")
        etcd, controllers = (plane.process(name).popen.args[1:] for name in names)
        plane.process("kube-controller-manager").stop()
        plane.stop_api_server()
        self.catch_up()
        self._watch.close()
        plane.process("etcd").stop()
        shutil.rmtree(plane.folder / "etcd")
        member = [flag for flag in etcd if flag.startswith(("--data-dir", "--initial"))]
        self._etcdctl("snapshot", "restore", self._backup, *member)
        rewind()
        plane.spawn("etcd", *etcd)
        plane.start_api_server()
        plane.spawn("kube-controller-manager", *controllers)
        self._follow()

    @property
    def _backup(self):
        return self.plane.folder / "backup.db"

    def _etcdctl(self, *arguments):
        run([program("etcd").with_name("etcdctl"), *arguments])

    def _mark(self):
        reply = self._etcd.post("/v3/kv/put", json={"key": _encoded(_MARKER)})
        return int(reply.json()["header"]["revision"])

    def _follow(self):
        keys = {"key": _encoded("/registry/"), "range_end": _encoded("/registry0")}
        body = {"create_request": keys | {"start_revision": self.revision + 1}}
        reply = self._watch.enter_context(self._etcd.stream("POST", "/v3/watch", json=body))
        results = (json.loads(line)["result"] for line in reply.iter_lines())
        self._events = (event for result in results for event in result.get("events", ()))


def _encoded(text):
    return base64.b64encode(text.encode()).decode()


def _decoded(text):
    return base64.b64decode(text).decode()
