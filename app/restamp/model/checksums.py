"""The annotations by which a chart rolls its own pods for a config change."""

import re

from restamp.model import names
from restamp.model.objects import Json, annotations

_CONFIG, _HASH = re.compile("config|secret"), re.compile("hash|digest|sha(?![a-z])")
_OF_CONTROLLERS = (names.PREFIX, "wave.pusher.com/")


def checksums_in(template: Json) -> list[str]:
    """The pod template's annotations that are named like `checksum/config` or `secret-hash`."""
    return [key for key, value in annotations(template).items() if value and _is_checksum(key)]


def _is_checksum(key: str) -> bool:
    if key.startswith(_OF_CONTROLLERS):
        return False
    key = key.lower()
    return "checksum" in key or bool(_CONFIG.search(key) and _HASH.search(key))
