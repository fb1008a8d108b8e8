"""Keeps a long-running process's memory at what it uses, without slowing its bursts."""

import asyncio
import ctypes
import gc

from restamp.core.util.memo import forget_memos

# With the threshold that `main` sets, a full pass hardly ever comes, and closed
# connections would pile up.
_TIDY_EVERY = 45.0


async def keep_tidy() -> None:
    # What is loaded by now stays for good, so the collector need not walk it again.
    gc.freeze()
    # glibc keeps freed pages unless they are the heap's last, so each burst would stay resident.
    release_free_pages = getattr(ctypes.CDLL(None), "malloc_trim", None)
    while True:
        await asyncio.sleep(_TIDY_EVERY)
        # They serve bursts. Left to fill, they scatter old records over pages that are else free.
        forget_memos()
        gc.collect()
        if release_free_pages:
            release_free_pages(ctypes.c_size_t(0))
