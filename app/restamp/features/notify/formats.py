"""Message bodies. Tenants choose names, so none may become markup, a link or a mention."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from restamp.model.objects import Json
from restamp.model.text import one_line

_LINES = 20
# The size limit of a chat message. Teams takes 28 KB, Google Chat 32,000 bytes, Slack 40,000
# characters.
MOST_BYTES = 24_000
# A body in the `json` format holds every notification whole, so a batch may need several.
_MOST_BYTES_OF_EVENTS = 64_000


class Notification(NamedTuple):
    kind: str
    namespace: str
    name: str
    reason: str
    message: str
    is_warning: bool

    def __str__(self) -> str:
        about = f"{self.reason} {self.kind} {self.namespace}/{self.name}"
        return one_line(f"{about}: {self.message[:300]}")


def parts(format_name: str, batch: list[Notification]) -> Iterator[list[Notification]]:
    """Splits a batch into one list for each POST. Only the `json` format needs more than one."""
    start = size = 0
    for place, notification in enumerate(batch if format_name == "json" else ()):
        added = len(json.dumps(notification._asdict())) + len(", ")
        if size + added > _MOST_BYTES_OF_EVENTS:
            yield batch[start:place]
            start, size = place, 0
        size += added
    yield batch[start:]


def body(format_name: str, batch: Sequence[Notification], heading: str) -> Json:
    # Warnings first: a mass rollout must not push a failure out of the message.
    ordered = sorted(batch, key=lambda notification: not notification.is_warning)
    title = one_line(" ".join(f"restamp {heading}".split())[:200])
    for shown in range(min(len(batch), _LINES), -1, -1):
        rest = [f"and {len(batch) - shown} more"] if shown < len(batch) else []
        message = FORMATS[format_name]([title, *map(str, ordered[:shown]), *rest])
        if len(json.dumps(message)) <= MOST_BYTES:
            break
    return message | (
        {"events": [item._asdict() for item in batch]} if format_name == "json" else {}
    )


def _escaped(line: str) -> str:
    return line.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def _slack(lines: list[str]) -> Json:
    return {
        "text": _escaped("\n".join(lines)),
        "mrkdwn": False,
        "parse": "none",
        "unfurl_links": False,
    }


def _teams(lines: list[str]) -> Json:
    # A TextRun, unlike a TextBlock, is never read as Markdown.
    blocks = [
        {"type": "RichTextBlock", "inlines": [{"type": "TextRun", "text": line}]} for line in lines
    ]
    card = {"type": "AdaptiveCard", "version": "1.2", "body": blocks}
    attachment = {"contentType": "application/vnd.microsoft.card.adaptive", "content": card}
    return {"type": "message", "attachments": [attachment]}


def _google_chat(lines: list[str]) -> Json:
    # A card's text is HTML and can be escaped; a plain message's markup cannot.
    widgets = [{"textParagraph": {"text": _escaped(line)}} for line in lines]
    cards = [{"cardId": "restamp", "card": {"sections": [{"widgets": widgets}]}}]
    # Phones show this summary in place of the card. It cannot be escaped, so it leaves out the
    # Event's message, which may quote a tenant's text.
    summary = ": ".join((*lines[:1], *(line.partition(": ")[0] for line in lines[1:2])))
    return {"cardsV2": cards, "fallbackText": summary}


FORMATS: dict[str, Callable[[list[str]], Json]] = {
    "json": lambda lines: {"text": "\n".join(lines)},
    "slack": _slack,
    "teams": _teams,
    "gchat": _google_chat,
}
