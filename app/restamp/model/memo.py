"""A cache of results that is bounded by size. `lru_cache` counts entries, however large."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import TypeVar, TypeVarTuple

Args = TypeVarTuple("Args")
Result = TypeVar("Result")

# What an entry costs before it holds any text, counted as characters.
_OVERHEAD = 200

_forgetters: list[Callable[[], None]] = []


def memoized(characters: int) -> Callable[[Callable[[*Args], Result]], Callable[[*Args], Result]]:
    """Keeps the latest results whose arguments hold that much text in all.

    That bounds the bytes, for a function whose result is in proportion to its arguments.
    """

    def decorate(function: Callable[[*Args], Result]) -> Callable[[*Args], Result]:
        kept: OrderedDict[Hashable, tuple[Result, int]] = OrderedDict()
        total = 0

        @wraps(function)
        def cached(*args: *Args) -> Result:
            nonlocal total
            if found := kept.get(args):
                kept.move_to_end(args)
                return found[0]
            result, size = function(*args), _OVERHEAD + _text_in(args)
            kept[args] = result, size
            total += size
            while total > characters:
                total -= kept.popitem(last=False)[1][1]
            return result

        def forget() -> None:
            nonlocal total
            kept.clear()
            total = 0

        _forgetters.append(forget)
        return cached

    return decorate


def forget_memos() -> None:
    for forget in _forgetters:
        forget()


def _text_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_text_in, value))
    return len(value) if isinstance(value, str) else 0
