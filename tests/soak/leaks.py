"""Values that can be recognised wherever they turn up, plain or in base64."""

import base64

_MARK = "planted-by-the-soak-"


def plant(random):
    return f"{_MARK}{random.getrandbits(64):016x}"


def _in_base64(offset):
    """The part that does not depend on what surrounds the mark."""
    return base64.b64encode(b"." * offset + _MARK.encode()).decode()[4:-4]


_SIGNS = (_MARK, _MARK.encode().hex(), *map(_in_base64, range(3)))


def leaks(where, text):
    return [f"a planted value is in {where}"] if any(sign in text for sign in _SIGNS) else []
