"""A cache of results that is bounded by size. `lru_cache` counts entries, however large."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from typing import Any, TypeVar, TypeVarTuple, cast

from cachetools import LRUCache, cached

Args = TypeVarTuple("Args")
Result = TypeVar("Result")
Value = TypeVar("Value", bound=Hashable)

# What an entry costs before it holds any text, counted as characters.
_OVERHEAD = 200

_caches: list[LRUCache[Hashable, Any]] = []


def memoized(characters: int) -> Callable[[Callable[[*Args], Result]], Callable[[*Args], Result]]:
    """Caches the most recently used results, up to `characters` of argument text in all.

    That bounds the memory, if a result's size is in proportion to its arguments.
    """

    def decorate(function: Callable[[*Args], Result]) -> Callable[[*Args], Result]:
        _caches.append(LRUCache(characters, getsizeof=itemgetter(1)))

        @cached(_caches[-1])
        def with_size(*args: *Args) -> tuple[Result, int]:
            return function(*args), _OVERHEAD + _text_in(args)

        return lambda *args: with_size(*args)[0]

    return decorate


def forget_memos() -> None:
    for cache in _caches:
        cache.clear()


def _text_in(value: object) -> int:
    if isinstance(value, tuple):
        return sum(map(_text_in, value))
    return len(value) if isinstance(value, str) else 0


_first_equal = memoized(512 * 1024)(lambda value: value)


def shared(value: Value) -> Value:
    """An equal value that was seen lately, if there is one, so that both take memory once."""
    return cast(Value, _first_equal(value))
