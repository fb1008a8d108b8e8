"""The clock, passed in so that tests can replace it. Sleeping goes through the event loop."""

import time
from collections.abc import Callable
from typing import NamedTuple


class Clock(NamedTuple):
    now: Callable[[], float] = time.time
    # Not the event loop's clock, which uvloop rounds to milliseconds: callers that share one API
    # read need to know exactly which came first.
    monotonic: Callable[[], float] = time.monotonic
    # Measures what work costs. It stands still while the process or its machine is suspended.
    cpu: Callable[[], float] = time.thread_time
