"""The values that settings take. An error says what is wrong, and the nearest right spelling."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from difflib import get_close_matches
from functools import cache, lru_cache
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError

from restamp.model.labels import Selector, parse_selector, selects
from restamp.model.patterns import NameList, name_list
from restamp.model.text import listing, quoted
from restamp.model.times import parse_duration, parse_rfc3339

_SYNONYMS = dict.fromkeys(("yes", "y", "on", "1", "enabled"), "true")
_SYNONYMS |= dict.fromkeys(("no", "n", "off", "0", "disabled"), "false")
_SYNONYMS |= {"true": "true", "false": "false"}
_INSTEAD = {"true": "all", "false": "none"}

_LONGEST_SELECTOR = 1024
_MOST_STAGES = 10
_SIZE = re.compile(r"([1-9][0-9]{0,5})(%?)")

_EXAMPLE = '"0 2 * * 1-5 for 2h Europe/Berlin"'
_LONGEST = 366 * 86400
_STARS = frozenset(("*", "*/1"))
_WEEKDAYS = ("SUN", "MON", "TUE", "WED", "THU", "FRI", "SAT")
_STEP_FROM = re.compile(rf"([1-6]|{'|'.join(_WEEKDAYS[1:])})/([1-6])")


class BadValueError(ValueError):
    """`usable` is the part of the value that can still be acted on, if any."""

    def __init__(self, message: str, usable: Any = None) -> None:
        super().__init__(message)
        self.usable = usable


def nearest(word: str, choices: Iterable[str]) -> str:
    return get_close_matches(word[:50], list(choices), n=1, cutoff=0)[0]


def one_of(*choices: str) -> Callable[[str], str]:
    def parse(value: str) -> str:
        if (word := value.strip().lower()) in choices:
            return word
        meant = _SYNONYMS.get(word, "")
        meant = meant if meant in choices else _INSTEAD.get(meant, "")
        meant = meant if meant in choices else nearest(word, choices)
        raise BadValueError(
            f'{quoted(value)} is not one of {", ".join(choices)}; did you mean "{meant}"?'
        )

    return parse


def boolean(value: str) -> bool:
    return one_of("true", "false")(value) == "true"


def positive(value: str) -> int:
    if not re.fullmatch(r"[1-9][0-9]{0,8}", value.strip()):
        raise BadValueError(f"{quoted(value)} is not a whole number above zero")
    return int(value.strip())


def whole(value: str) -> int:
    if not re.fullmatch(r"[-+]?[0-9]{1,9}", value.strip()):
        raise BadValueError(f'{quoted(value)} is not a whole number, such as "-1" or "2"')
    return int(value.strip())


def secret_key(value: str) -> str:
    if not re.fullmatch(r"[-._a-zA-Z0-9]{1,253}", name := value.strip()):
        # Not quoted: it may be a URL, which is a credential.
        raise BadValueError('it takes a name of letters, digits and "-._", never a URL')
    return name


def source_names(value: str) -> NameList:
    good, bad = name_list(value)
    if bad:
        usable = None if good == NameList() else good
        message = f"skipped {listing(map(quoted, bad), 2)}: write [namespace/]name in lower case, "
        message += "with * as a wildcard and commas between"
        if any("[" in entry or "]" in entry for entry in bad):
            message += '; a key list is name[key, key], of letters, digits and "-._*"'
        raise BadValueError(message, usable)
    return good


def namespace_names(value: str) -> NameList:
    if "/" in value or "[" in value:
        raise BadValueError(f"{quoted(value)} must list namespaces, with * as a wildcard")
    return source_names(value)


class Stages(NamedTuple):
    # Each stage's cumulative size as (number of consumers, whether that is a percentage).
    written: tuple[tuple[int, bool], ...]

    def sizes(self, consumers: int) -> list[int]:
        """The cumulative stage sizes, ending with all consumers. Empty stages are left out."""
        sizes: list[int] = []
        for number, is_percentage in (*self.written, (100, True)):
            size = min(consumers, -(-number * consumers // 100) if is_percentage else number)
            if size > (sizes[-1] if sizes else 0):
                sizes.append(size)
        return sizes


def parse_stages(value: str) -> Stages:
    words = value.split(",", _MOST_STAGES)
    if len(words) > _MOST_STAGES:
        raise BadValueError(f"{quoted(value)} has more than {_MOST_STAGES} stages")
    written, last = [], {False: 0, True: 0}
    for word in words:
        if not (match := _SIZE.fullmatch(word.strip())) or (match[2] and int(match[1]) > 100):
            raise BadValueError(
                f'{quoted(word.strip())} is no number or percentage of users; write "1, 10%, 100%"'
            )
        number, is_percentage = int(match[1]), bool(match[2])
        if number <= last[is_percentage] or last[True] == 100:
            raise BadValueError(
                f"{quoted(value)} does not rise; each size includes the stages before it"
            )
        last[is_percentage] = number
        written.append((number, is_percentage))
    return Stages(tuple(written))


class Freeze(NamedTuple):
    until: float
    # The namespace that has the freeze annotation.
    namespace: str
    reason: str = ""
    # The labels of the sources whose changes pass.
    exception: Selector | None = None
    # A shorter freeze that applies too.
    other: "Freeze | None" = None

    def is_in_force(self, now: float) -> bool:
        return now < self.until

    def lets_pass(self, labels: Mapping[str, str], now: float) -> bool:
        is_excepted = self.exception is not None and selects(self.exception, labels)
        is_free = is_excepted or not self.is_in_force(now)
        return is_free and (self.other is None or self.other.lets_pass(labels, now))


def parse_end(value: str) -> float:
    """Parses a freeze into its end time: infinity for `true`, and 0 for `false`."""
    with suppress(BadValueError):
        return math.inf if boolean(value) else 0
    try:
        return parse_rfc3339(value)
    except ValueError:
        # An unreadable value freezes, because its author meant to stop rollouts.
        raise BadValueError(
            f'{quoted(value)} counts as "true"; write true, false, or an RFC 3339 end such as '
            "2030-01-31T02:00:00Z",
            usable=math.inf,
        ) from None


def longest(first: Freeze | None, second: Freeze | None) -> Freeze | None:
    if not (first and second) or first == second:
        return first or second
    longer, shorter = (first, second) if first[:2] > second[:2] else (second, first)
    return longer._replace(other=shorter)


def label_selector(value: str) -> Selector:
    # An empty one would select everything.
    if len(value) > _LONGEST_SELECTOR or not (selector := parse_selector(value)):
        raise BadValueError(f"{quoted(value)} is no label selector, such as key=value")
    return selector


class Window(NamedTuple):
    cron: str
    # Elapsed seconds, so a change of the clocks neither lengthens nor shortens it.
    length: float
    zone: tzinfo

    @property
    def unlike_a_cron_job(self) -> str | None:
        """How a CronJob would read the day fields differently, if at all.

        Windows use Vixie cron.
        """
        _, _, day, _, weekday = self.cron.split()
        needs_both = day.startswith("*") or weekday.startswith("*")
        stars = [not _STARS.isdisjoint(field.split(",")) for field in (day, weekday)]
        if needs_both and not any(stars):
            return "opens only when both day fields match, where a CronJob takes either"
        if not needs_both and stars.count(True) == 1:
            return "opens when either day field matches, where a CronJob needs both"
        # The week has Sunday at both ends here, and only at its start for a CronJob.
        if (step := _STEP_FROM.fullmatch(weekday.upper())) and _reaches_sunday(*step.groups()):
            return "also opens on Sundays, where a CronJob stops at Saturday"
        return None

    def opens(self, now: float) -> float | None:
        """The start of the window that is open at `now`, or else of the next."""
        for start in CronSim(self.cron, datetime.fromtimestamp(now - self.length, self.zone)):
            # When daylight saving time ends, an hour repeats, and the next start can be in the
            # past.
            if start.timestamp() + self.length > now:
                return start.timestamp()
        return None


def _reaches_sunday(start: str, step: str) -> bool:
    first = int(start) if start.isdecimal() else _WEEKDAYS.index(start)
    return (len(_WEEKDAYS) - first) % int(step) == 0


@cache
def _zones() -> dict[str, str]:
    return {zone.lower(): zone for zone in available_timezones()}


@lru_cache(maxsize=256)
def parse_window(value: str) -> Window:
    words = value.split()
    if len(words) not in (7, 8) or words[5].lower() != "for" or len(value) > 500:
        raise ValueError(f"{quoted(value)} is not a window; write it like {_EXAMPLE}")
    # As in a CronJob, `?` is another way to write `*`.
    cron, length = " ".join(words[:5]).replace("?", "*"), parse_duration(words[6])
    if not 0 < length <= _LONGEST:
        raise ValueError(f"a window cannot last {words[6]}")
    try:
        zone = ZoneInfo(_zones().get(words[7].lower(), words[7])) if words[7:] else UTC
    except (LookupError, ValueError, OSError):
        raise ValueError(f"{quoted(words[7])} is not a time zone, such as Europe/Berlin") from None
    try:
        next(CronSim(cron, datetime(2020, 1, 1, tzinfo=UTC)))
    except (CronSimError, ValueError, StopIteration) as error:
        cause = str(error).lower() or "it never comes"
        raise ValueError(f"{quoted(cron)} is not a cron line: {cause}") from None
    return Window(cron, length, zone)
