"""The types of the settings' values, each with its check."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any, TypeVar
from urllib.parse import urlsplit

from pydantic import AfterValidator, BeforeValidator, Field, SecretStr

from restamp.features.notify.sinks import parse_url
from restamp.model import names
from restamp.model.kinds.table import parse_kind
from restamp.model.labels import Selector, parse_selector
from restamp.model.objects import mapping, text
from restamp.model.options import Options, WorkloadOptions
from restamp.model.times import parse_duration
from restamp.model.values import label_selector

_Options = TypeVar("_Options", bound=Options)


def checked_by(parse: Callable[[Any], object]) -> AfterValidator:
    def check(value: object) -> object:
        parse(value)
        return value

    return AfterValidator(check)


def _matching(pattern: str, what: str) -> AfterValidator:
    def check(value: str) -> None:
        if not re.fullmatch(pattern, value):
            raise ValueError(f"{value!r} is not {what}")

    return checked_by(check)


def _split(value: Any) -> Any:
    return tuple(filter(None, re.split(r"[,\s]+", value))) if isinstance(value, str) else value


def _split_pairs(value: Any) -> Any:
    """Splits `name=value` pairs. A value may have commas of its own, as in `stages=1,10%`."""
    is_text = isinstance(value, str)
    return tuple(filter(None, re.split(r"[,\n]\s*(?=[-a-z./]+=)", value))) if is_text else value


def parse_defaults(options: type[_Options], pairs: Sequence[str]) -> _Options:
    given = {}
    for name, is_pair, value in (pair.partition("=") for pair in pairs):
        if not is_pair:
            raise ValueError(f"{name!r} is not name=value")
        given[names.PREFIX + name.strip().removeprefix(names.PREFIX)] = value
    if (parsed := options.parse(given)).problems:
        raise ValueError(next(iter(parsed.problems.values())))
    return parsed


def parse_selected(written: str) -> list[tuple[Selector, Mapping[str, str]]]:
    """Each entry has a `selector`, and settings by name."""
    entries = json.loads(written or "[]")
    if not (isinstance(entries, list) and all(text(mapping(e), "selector") for e in entries)):
        raise ValueError(
            'write a list whose entries each have a selector, such as "app=prometheus"'
        )
    found = []
    for entry in entries:
        selector = label_selector(entry.pop("selector"))
        pairs = (
            f"{name}={v if isinstance(v, str) else json.dumps(v)}" for name, v in entry.items()
        )
        found.append((selector, parse_defaults(WorkloadOptions, tuple(pairs)).given))
    return found


def defaults_for(options: type[Options]) -> AfterValidator:
    return checked_by(partial(parse_defaults, options))


def _https_url(value: str) -> None:
    url = urlsplit(value)
    if url.scheme != "https" or not url.hostname or url.query or url.fragment or url.port == 0:
        raise ValueError("write https://HOST:PORT, as the API server will reach this process")


def _secret_url(value: SecretStr) -> SecretStr:
    return SecretStr(parse_url(value.get_secret_value()))


def _lower(value: Any) -> Any:
    return value.lower() if isinstance(value, str) else value


Duration = Annotated[str, checked_by(parse_duration)]
LabelSelector = Annotated[str, checked_by(parse_selector)]
Name = Annotated[str, _matching(r"[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?", "a lower-case DNS label")]
AnnotationKey = Annotated[str, _matching(r"([-a-z0-9.]+/)?[-\w.]+", "an annotation's key")]
SecretUrl = Annotated[SecretStr, AfterValidator(_secret_url)]
Port = Annotated[int, Field(ge=1, le=65535)]
COMMAS = BeforeValidator(_split)
PAIRS = BeforeValidator(_split_pairs)
ANY_CASE = BeforeValidator(_lower)
HttpsUrl = Annotated[str, checked_by(_https_url)]
KindEntry = Annotated[str, checked_by(parse_kind)]
