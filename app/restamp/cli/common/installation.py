"""What the command line assumes of the server's settings when it cannot ask the server."""

import os
from collections.abc import Sequence
from functools import cache

from restamp.model.installation import InstallSettings
from restamp.model.kind import WorkloadKind
from restamp.model.kinds.table import BUILT_IN_KINDS


@cache
def installation() -> tuple[InstallSettings, Sequence[WorkloadKind]]:
    """The defaults, or the server's own `RESTAMP_*` variables, such as RESTAMP_EXTRA_KINDS."""
    if not any(name.startswith("RESTAMP_") for name in os.environ):
        return InstallSettings(), BUILT_IN_KINDS
    from restamp.server.settings import load_settings

    settings = load_settings({})
    return settings.install(), settings.kinds()
