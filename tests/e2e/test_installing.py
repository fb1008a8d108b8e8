"""Ways in and the way out."""

from restamp.demo.processes import wait_for
from tests.e2e.chart import MANIFESTS, NAMESPACE, RESTRICTED, WEBHOOKS
from tests.e2e.pods import busybox, execute, names_of, read_variable, wait_pods
from tests.support import objects as o
from tests.support.api import unique


def test_the_image_works_under_any_uid_with_a_read_only_root(restamp, ns):
    uid = 1000680000  # as OpenShift assigns them: in no passwd file, and in group 0
    pod_spec = {"securityContext": {"runAsUser": uid, "runAsGroup": 0}}
    restamp.home.patch("restamp", {"spec": {"template": {"spec": pod_spec}}})
    restamp.wait_ready()

    for pod in restamp.pods():
        assert execute(restamp.home, pod, "stat", "--format=%u", "/proc/1") == str(uid)
        mounts = map(str.split, execute(restamp.home, pod, "cat", "/proc/mounts").splitlines())
        assert "ro" in next(mount[3] for mount in mounts if mount[1] == "/").split(",")
    _assert_rolls_on_a_change(ns)


def test_notification_urls_are_read_from_their_secret_and_change_without_a_restart(restamp, ns):
    restamp.home.create(o.secret("chat", team="http://127.0.0.1:9"))
    restamp.upgrade(notifications={"secretName": "chat"})
    pods = names_of(restamp.pods())
    ns.kubectl("annotate", "namespace", ns.name, "restamp.dev/notify=other")

    def warnings():
        return ns.kubectl("create", "--dry-run=server", "-f-", objects=[busybox("web")]).stderr

    assert "no URL named other" in warnings()
    restamp.home.set_secret("chat", other="http://127.0.0.1:9")

    def is_known():
        # A change of a pod's annotations spares the wait for the kubelet's next refresh.
        restamp.home.kubectl("annotate", "pods", "--all", "--overwrite", f"look={unique('at')}")
        return "no URL named" not in warnings()

    wait_for(is_known, "the new key")
    assert set(names_of(restamp.pods())) <= set(pods)


def test_the_plain_manifest_installs_a_working_restamp(chart, cluster, space):
    chart.remove()

    cluster.kubectl("apply", "-f", MANIFESTS / "install.yaml")
    chart.wait_ready()

    assert RESTRICTED.items() <= cluster.get(NAMESPACE, "Namespace")["metadata"]["labels"].items()
    _assert_rolls_on_a_change(space)


def test_uninstalling_rolls_nothing_and_blocks_nothing(restamp, cluster, ns):
    web = busybox("web", o.env("db", "password"))
    ns.create(o.secret("db", password="old"))
    ns.kubectl("apply", "-f", "-", objects=[web])
    pods = names_of(wait_pods(ns, "web"))
    assert ns.stamp("web")

    restamp.helm("uninstall", "restamp")
    wait_for(lambda: not restamp.pods(), "the replicas to go")

    for kind in (WEBHOOKS, "ClusterRole", "ClusterRoleBinding"):
        assert not [name for name in names_of(cluster.all(kind)) if "restamp" in name]
    web["metadata"]["labels"] = {"edited": "afterwards"}
    ns.kubectl("apply", "-f", "-", objects=[web, busybox("late", o.env("db", "password"))])
    assert read_variable(ns, "late", "DB_PASSWORD") == ["old"]
    assert ns.rollouts("web") == 0
    assert names_of(wait_pods(ns, "web")) == pods
    # A finalizer or a dangling webhook would keep these from going.
    cluster.kubectl("delete", "namespace", ns.name, NAMESPACE, "--timeout=120s")


def _assert_rolls_on_a_change(space):
    space.create(o.secret("db", password="old"), busybox("web", o.env("db", "password")))
    assert read_variable(space, "web", "DB_PASSWORD") == ["old"]
    space.set_secret("db", password="new")
    space.wait_rollouts("web", 1)
    assert read_variable(space, "web", "DB_PASSWORD") == ["new"]
