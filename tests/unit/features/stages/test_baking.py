from restamp.features.stages.baking import Baking
from restamp.model.kind import DONE
from restamp.model.pod import read_pod
from tests.support import objects as o
from tests.support.pure import NOW
from tests.unit.evidence.examples import pod


def test_a_bake_whose_pods_have_gone_does_not_end_on_a_status_that_lags():
    baking, ready = Baking(NOW), read_pod(pod(o.env("db", "a"), 0))._replace(ready_since=NOW)
    baking.observe(DONE, NOW)
    assert (baking.ends([ready], DONE, 30), baking.ends([], DONE, 30)) == (NOW + 31, None)
