import platform
import subprocess
import sys

import pytest

from tests.servers import ROOT

# Each thread takes 10 MB in its turn, keeps the last piece, and lives on, as a server's threads do.
THREADS_IN_TURN = """
import threading, psutil
from gatesite.allocator import share_one_heap

def work():
    pieces = [bytearray(10_000) for _ in range(1000)]
    kept.append(pieces[-1])
    del pieces
    done.release()
    threading.Event().wait()

share_one_heap()
kept, done, before = [], threading.Semaphore(0), psutil.Process().memory_info().rss
for _ in range(8):
    threading.Thread(target=work, daemon=True).start()
    done.acquire()
print(psutil.Process().memory_info().rss - before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="Only glibc gives each thread a heap.")
def test_threads_reuse_what_other_threads_have_freed():
    grown = int(subprocess.check_output([sys.executable, "-c", THREADS_IN_TURN], cwd=ROOT))

    assert grown < 30_000_000
