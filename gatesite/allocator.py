"""Keeping the server's memory to what its requests need at one time."""

import ctypes
import platform

_M_ARENA_MAX = -8  # From glibc's malloc.h.


def share_one_heap() -> None:
    """Make all threads reuse the same freed memory. Call this before any is started.

    glibc gives each thread a heap of its own, which stays as large as its largest request was. That is
    meant to spare threads from waiting for each other, but ours take turns under Python's lock anyway.
    """
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)
