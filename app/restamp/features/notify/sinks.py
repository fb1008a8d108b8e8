"""Where notifications go: the installation's own URL, and a folder of URLs by name."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from restamp.features.notify.formats import FORMATS
from restamp.kube.proxies import proxy_for

# The name of the sink that gets every notification.
EVERYTHING = "url"
_FORMAT = ".format"


@dataclass(frozen=True)
class Sink:
    """A URL that notifications are posted to, with the format that it expects."""

    url: str = field(repr=False)
    format: str
    heading: str = ""
    proxy: str | None = field(default=None, repr=False)


def parse_url(text: str) -> str:
    # Stripped, because a Secret made with `echo` ends in a line break.
    if not re.fullmatch(r"https?://[^\s/]+\S*", url := text.strip()):
        raise ValueError("it must be an http or https URL")
    return url


@dataclass(frozen=True)
class SinkSettings:
    url: str | None = field(repr=False)
    folder: Path | None
    format: str
    heading: str
    proxy: str | None = field(repr=False)

    def sink(self, url: str, format: str | None = None) -> Sink:
        """Builds the sink for a URL. Raises ValueError, which never quotes the URL."""
        url, format = parse_url(url), (format or self.format).strip().lower()
        if format not in FORMATS:
            raise ValueError(f"its format must be one of {', '.join(FORMATS)}")
        return Sink(url, format, self.heading, self.proxy or proxy_for(url, os.environ))

    def read(self) -> tuple[dict[str, Sink], list[str]]:
        """Returns the sinks by name, and a problem for each file that is not a valid sink."""
        sinks, problems = {EVERYTHING: self.sink(self.url)} if self.url else {}, []
        # The kubelet keeps its own folders beside the keys, under names that begin with `..`.
        paths = [path for path in self.folder.iterdir() if path.is_file()] if self.folder else []
        files = {path.name: path.read_text("utf-8", "replace") for path in sorted(paths)}
        for name in (name for name in files if not name.endswith(_FORMAT)):
            try:
                sinks[name] = self.sink(files[name], files.get(name + _FORMAT))
            except ValueError as error:
                problems.append(f"the notification URL {name} is not used: {error}")
        return sinks, problems
