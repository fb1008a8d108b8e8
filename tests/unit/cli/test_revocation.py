"""When `wait` says "Safe to revoke". Times are seconds from NOW."""

import pytest

from restamp.cli.common.consumers import Findings, Question
from restamp.cli.wait.revocation import verdict_line
from restamp.evidence.readers import Reader
from restamp.evidence.rule import Answer, Has
from restamp.model.times import timestamp
from tests.support.pure import NOW, reduced_pod
from tests.unit.evidence.examples import ABSENT, CHANGED, DB, GAP, edits, history

NO_OTHER, HAD_IT = "it is not known to have had other content", "it has had its live content before"
NOT_THEN = f"{NO_OTHER} at that time"
GAINED = "it has only gained keys since; name the one that you mean with --key"


def line(*histories, keys="", after=None, readers=(Has.NEW,), **more):
    found = [
        Reader(reduced_pod(f"web-{i}"), "app", DB, Answer(has, ""), None)
        for i, has in enumerate(readers)
    ]
    findings = Findings(list(histories), found, [], [], [], {}, False, False)._replace(**more)
    question = Question("Secret", "db", list(keys))
    return verdict_line(findings, question, None if after is None else NOW + after)


def safe(time):
    return (
        "Safe to revoke: every pod that reads Secret/db (1) has its live content, "
        f"which replaced the old value at {timestamp(NOW + time)}."
    )


def no_grounds(why):
    return (
        "Every pod that reads Secret/db (1) has its live content. "
        f"That gives no grounds to revoke anything: {why}."
    )


TWO_EDITS = {0: "a1 b1", 10: "a2 b1", 20: "a2 b2"}
REVERTED = {0: "a1", 10: "a2", 20: "a1"}


@pytest.mark.parametrize(
    ("writes", "keys", "after", "verdict"),
    [
        ({0: "a1", 10: "a2"}, "", None, safe(10)),
        ({0: "a1", 5: ABSENT, 10: "a2"}, "", None, safe(10)),
        ({0: "a1", 5: GAP, 10: "a2"}, "", None, safe(10)),
        ({0: "a1 b1", 10: "b1"}, "", None, safe(10)),
        # It has had one value ever.
        ({0: "a1"}, "", None, no_grounds(NO_OTHER)),
        ({0: "a1", 10: "a1"}, "", None, no_grounds(NO_OTHER)),
        ({0: ABSENT, 10: "a1"}, "", None, no_grounds(NO_OTHER)),
        ({0: "", 10: "a1"}, "", None, no_grounds(NO_OTHER)),
        ({0: "b1", 10: "a1 b1"}, "a", None, no_grounds(NO_OTHER)),
        ({0: "a1", 5: GAP, 10: "a1"}, "", None, no_grounds(NO_OTHER)),
        (REVERTED, "", None, no_grounds(HAD_IT)),
        ({0: "a1", 5: ABSENT, 10: "a1"}, "", None, no_grounds(HAD_IT)),
        # A new key replaces no value.
        ({0: "a1", 10: "a1 b1"}, "", None, no_grounds(GAINED)),
        ({0: "a1", 5: GAP, 10: "a1 b1"}, "", None, no_grounds(GAINED)),
        ({0: "a1", 10: "a2", 20: "a2 b1"}, "", None, no_grounds(GAINED)),
        ({0: "a1", 10: "a2", 20: "a2 b1"}, "", 5, safe(20)),
        # Each key in question must have changed.
        (TWO_EDITS, "a", None, safe(10)),
        (TWO_EDITS, "ab", None, safe(20)),
        ({0: "a1 b1", 10: "a2 b1"}, "b", None, no_grounds(NO_OTHER)),
        ({0: "a1 b1", 10: "a2 b1"}, "ab", None, no_grounds(NO_OTHER)),
        ({0: "a1 b1 many", 10: "a2 b1 many"}, "b", None, no_grounds(NO_OTHER)),
        (edits(0, 30), "a", None, no_grounds(NO_OTHER)),
        (edits(0, 30), "b", None, safe(290)),
        # With --changed-after, the content at that time is in question.
        (TWO_EDITS, "a", 5, safe(10)),
        (TWO_EDITS, "a", 10, safe(10)),
        (TWO_EDITS, "a", 15, no_grounds(NOT_THEN)),
        (REVERTED, "", 15, safe(20)),
        (REVERTED, "", 5, no_grounds(HAD_IT)),
        (REVERTED, "", 10, no_grounds(HAD_IT)),
        ({0: ABSENT, 10: "a1"}, "", 5, no_grounds(NOT_THEN)),
        ({0: "a1", 10: "a2"}, "", -50, no_grounds(NOT_THEN)),
        ({0: "a1", 5: GAP, 10: "a2", 20: "a3"}, "", 7, no_grounds(NOT_THEN)),
        (edits(0, 30), "b", 15, no_grounds(NOT_THEN)),
    ],
)
def test_it_takes_a_value_that_was_replaced(writes, keys, after, verdict):
    assert line(history(writes), keys=keys, after=after) == verdict


def test_it_takes_a_reader():
    verdict = "No pod reads Secret/db, so this gives no grounds to revoke anything."
    assert line(CHANGED, readers=()) == verdict


def test_every_namespace_must_have_replaced_it():
    assert line(CHANGED, history(TWO_EDITS)) == safe(20)
    assert line() == no_grounds("it does not exist")
    assert line(CHANGED, history({0: "a1"})) == no_grounds(NO_OTHER)


def test_readers_that_cannot_be_seen_leave_no_grounds():
    hidden = "a workload that you may not list may name it"
    assert line(CHANGED, lacks_workloads=True) == no_grounds(hidden)
    shared = "other namespaces may watch it; add -A"
    assert line(CHANGED, is_shared=True) == no_grounds(shared)


def test_an_ignored_reader_that_is_not_new_is_named():
    said = line(CHANGED, readers=(Has.NEW, Has.OLD))
    assert said.startswith("Every pod that reads ")
    assert said.endswith(", but for pod/web-1, which you ignore.")
