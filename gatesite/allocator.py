"""Keeping the server's memory to what its requests need at one time."""

import ctypes
import platform

# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def share_one_heap() -> None:
    """Make all threads reuse the same freed memory. Call this before any is started.

    glibc gives each thread a heap of its own, which stays as large as its largest request was. That is
    meant to spare threads from waiting for each other, but ours take turns under Python's lock anyway.
    """
    if platform.libc_ver()[0] == "glibc":
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_ARENA_MAX, 1)
        # Room for one batch of the engine's arrays, or the system would hand them out anew for each frame.
        mallopt(_M_MMAP_THRESHOLD, 2 * 2**20)
        mallopt(_M_TRIM_THRESHOLD, 16 * 2**20)
