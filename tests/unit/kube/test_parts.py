"""Small pieces whose edges a cluster test cannot reach."""

import asyncio
import json
import time

import pytest

from restamp.cache.shared_reads import SharedReads
from restamp.clock import Clock
from restamp.kube.client import decode
from restamp.kube.queue import WorkQueue
from restamp.log import crash_site
from restamp.model.kinds.deployment import DEPLOYMENT
from restamp.model.times import format_duration, parse_duration
from restamp.model.workload import WorkloadId
from restamp.server.settings import load_settings
from restamp.stamp.observation import Action
from restamp.watcher.retries import Retries, RetryError
from restamp.watcher.settle import Debounce


@pytest.mark.parametrize(
    ("word", "seconds"), [("0", 0), ("200ms", 0.2), (" 1h30m ", 5400), ("1.5s", 1.5), (".5m", 30)]
)
def test_durations(word, seconds):
    assert parse_duration(word) == pytest.approx(seconds)


@pytest.mark.parametrize("word", ["", "5", "-1s", "1d", "1m ago", "1 m", "9" * 20 + "h", "nans"])
def test_what_is_no_duration(word):
    with pytest.raises(ValueError, match="is not a duration"):
        parse_duration(word)


def test_durations_are_written_as_they_are_read():
    assert [format_duration(s) for s in (0, 0.2, 60, 3725)] == ["0s", "200ms", "1m", "1h2m5s"]


def test_settling_ends_when_quiet_or_after_fifteen_times_that():
    burst = Debounce(0, 0, 0).after(1, now=100, settle=2)
    assert burst.ends(2) == burst.after(1, now=101, settle=2).ends(2) == 102
    for second in range(101, 140):
        burst = burst.after(second, second, 2)
    assert burst.ends(2) == 130


def test_looks_that_come_late_do_not_postpone_the_end_for_ever():
    burst = Debounce(0, 0, 0, is_awaited=True)
    for look in range(1, 20):
        burst = burst.after(look, look * 2.1, settle=2)
    assert burst.ends(2) == 30


def test_a_failing_recording_does_not_delay_a_rollout():
    retries = Retries()
    for _ in range(10):
        retries.failed(Action.RECORD, RetryError(None, longest=300), now=0)
    assert retries.wait(Action.ROLL, now=0) == 0 < retries.wait(Action.RECORD, now=0)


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


def test_a_read_is_shared_only_by_those_who_came_before_it_began():
    async def results():
        begun, gate = [], asyncio.Event()

        async def fetch(_):
            begun.append(number := len(begun))
            await gate.wait()
            return number

        reads = SharedReads(fetch, Clock())
        early = [reads.read("db", time.monotonic()) for _ in range(2)]
        while not begun:
            await asyncio.sleep(0)
        late = [reads.read("db", time.monotonic() + 1e-3) for _ in range(2)]
        gate.set()
        return await asyncio.gather(*early, *late)

    assert asyncio.run(results()) == [0, 0, 1, 1]


def test_one_absurdly_nested_object_does_not_hide_the_rest_of_a_list():
    deep = "[" * 5000 + '"]}\\""' + "]" * 5000
    page = decode(f'{{"items":[{{"spec":{deep},"name":"a"}},{{"name":"b"}}]}}'.encode())
    assert [item["name"] for item in page["items"]] == ["a", "b"]


def test_a_crash_is_logged_without_its_message():
    with pytest.raises(ValueError, match="hunter2") as caught:
        int(json.loads('"hunter2"'))
    assert crash_site(caught.value).startswith("ValueError at test_parts.py:")
    assert "hunter2" not in crash_site(caught.value)


def test_a_flag_beats_a_variable_and_a_service_link_is_no_port(monkeypatch):
    monkeypatch.setenv("RESTAMP_SETTLE", "5s")
    monkeypatch.setenv("RESTAMP_RATE", "7")
    monkeypatch.setenv("RESTAMP_PORT", "tcp://10.96.0.7:443")
    settings = load_settings({"settle": "1s"})
    assert (settings.settle, settings.rate, settings.port) == ("1s", 7, 8443)
