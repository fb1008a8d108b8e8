from bench.running_pods import restarted, running_pod
from restamp.cache.packed_pod import PackedPod
from restamp.model.pod import reduce_pod
from tests.support import objects as o


def pods(*changes):
    web = o.workload("web", o.env_from("db"), o.volume("conf", "configMap"))
    web["metadata"] |= {"namespace": "shop", "uid": "1"}
    made = [running_pod(web, number) for number in range(len(changes))]
    for obj, change in zip(made, changes, strict=True):
        for part, fields in change.items():
            obj[part] |= fields
    return [reduce_pod(obj) for obj in made]


def test_the_pods_of_a_template_share_one_object_and_come_back_whole():
    plain, *others = pods(
        {},
        {"status": restarted()},
        {"status": {"phase": "Failed", "conditions": [], "containerStatuses": []}},
        {"metadata": {"deletionTimestamp": "2030-01-01T00:00:00Z"}, "spec": {"nodeName": ""}},
    )
    first = PackedPod.of(plain, None)
    for pod in (plain, *others):
        packed = PackedPod.of(pod, first)
        assert packed.unpack(pod.name) == pod
        assert packed.common is first.common


def test_a_pod_of_another_template_keeps_what_it_has():
    old, new = pods({}, {"spec": {"imagePullSecrets": [{"name": "registry"}]}})
    assert PackedPod.of(new, PackedPod.of(old, None)).unpack(new.name) == new
