"""Running things at the same moment, each on a database connection of its own."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

from django.db import connection


def at_once(count, action):
    """Call `action(n)` from `count` threads together. Returns each result or exception."""
    barrier = Barrier(count)

    def run(number):
        try:
            barrier.wait()
            return action(number)
        except Exception as error:
            return error
        finally:
            connection.close()

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(run, range(count)))
