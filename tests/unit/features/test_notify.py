"""The bodies of notifications."""

import json

import pytest

from restamp.features.notify.formats import Notification, body, parts

ROLLOUT = Notification("Deployment", "shop", "web", "ConfigChanged", "Secret/db changed", False)
SINKS = ["json", "slack", "teams", "gchat"]


@pytest.mark.parametrize("sink", SINKS)
@pytest.mark.parametrize("character", ["\U0001f600", "&", "\x1b", '"'])
def test_a_message_fits_whatever_its_characters(sink, character):
    widest = ROLLOUT._replace(namespace="n" * 63, name="w" * 253, message=character * 1000)
    message = body(sink, [widest] * 30, character * 50_000)
    message.pop("events", None)
    sent = json.dumps(message)
    shown = sent.count(f"{widest.name}: ")
    assert len(sent.encode()) <= 24_000
    assert shown >= 4
    assert f"and {30 - shown} more" in sent


def test_json_carries_every_notification_in_posts_of_bounded_size():
    batch = [ROLLOUT._replace(name=f"web-{n}", message="\u20ac" * 1000) for n in range(100)]
    bodies = [body("json", part, "") for part in parts("json", batch)]
    assert [event["name"] for one in bodies for event in one["events"]] == [n.name for n in batch]
    assert max(len(json.dumps(one)) for one in bodies) < 90_000
    assert list(parts("teams", batch)) == [batch]


@pytest.mark.parametrize("sink", SINKS)
def test_users_text_makes_no_line_and_steers_no_terminal(sink):
    message = body(sink, [ROLLOUT._replace(message="a\nb\x1b[2Jc\u2028d\u202ee")], "")
    message.pop("events", None)
    assert json.dumps(r"a\nb\x1b[2Jc\u2028d\u202ee")[1:-1] in json.dumps(message)


def test_google_chat_has_a_fallback_without_users_text():
    message = body("gchat", [ROLLOUT._replace(message="<users/all>: *hello*")], "prod")
    assert message["fallbackText"] == "restamp prod: ConfigChanged Deployment shop/web"
