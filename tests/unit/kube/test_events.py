from restamp.kube.events import Backlog
from tests.support.pure import at_once


def test_a_flood_from_one_namespace_neither_drops_nor_delays_anothers():
    backlog = Backlog(100)
    assert [backlog.put("noisy", number, 25) for number in range(6)] == [0, 0, 0, 0, 1, 1]
    assert backlog.put("quiet", "news", 30) == 2
    assert [at_once(backlog.take()) for _ in range(3)] == [0, "news", 1]
    assert backlog.put("noisy", "there is room again", 100) == 0
