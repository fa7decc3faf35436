"""Runs `manage.py` with a trap, so that a test can stop a server at an exact point of a write.

While the file $TRAP holds "kill PATTERN" or "wait PATTERN", the first SQL statement that matches moves the
file aside. The process then gets SIGKILL, or that one thread waits until the moved file is deleted.
Only a background import is made to wait, so that other writers do not spring its trap.
"""

import os
import re
import runpy
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from django.db.backends.signals import connection_created

ROOT = Path(__file__).parents[2]


def spring(execute, sql, *arguments):
    trap = Path(os.environ["TRAP"])
    with suppress(FileNotFoundError):
        action, pattern = trap.read_text().split(" ", 1)
        is_prey = action == "kill" or threading.current_thread().name == "import"
        if is_prey and re.match(pattern, re.sub('["`]', "", sql)):
            sprung = trap.rename(trap.with_suffix(".sprung"))
            if action == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            while sprung.exists():
                time.sleep(0.02)
    return execute(sql, *arguments)


def watch(connection, **signal):
    connection.execute_wrappers[:] = [spring]


if __name__ == "__main__":
    connection_created.connect(watch)
    sys.path[0] = str(ROOT)
    runpy.run_path(str(ROOT / "manage.py"), run_name="__main__")
