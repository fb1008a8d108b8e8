"""The cache of parsed settings, which is bounded by the length of their text."""

from restamp.model.memo import forget_memos, memoized


def test_a_cache_forgets_the_least_recent_once_its_text_is_too_long():
    calls = []
    remembered = memoized(2500)(lambda pair: calls.append(pair[0][0]))
    for letter in "abacab":
        remembered((letter * 1000,))
    assert calls == [*"abcb"]


def test_a_cache_that_was_emptied_has_all_its_room_again():
    calls = []
    remembered = memoized(2500)(lambda text: calls.append(text[0]))
    for letters in ("ab", "baba"):
        forget_memos()
        for letter in letters:
            remembered(letter * 1000)
    assert calls == [*"abba"]
