"""The application for a WSGI server, with the clock that runs beside it."""

import gc
import os
import sys

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gatesite.settings")
application = get_wsgi_application()

from gates.services import clock  # noqa: E402  Needs the apps loaded.

# A thread gives up Python's lock at each query and row, and then waits this long if another is computing.
# At the default of 5 ms, a write beside a large import would hold the database's lock for seconds.
sys.setswitchinterval(0.0005)
# What is loaded by now stays. Every full collection would stop all threads for 0.1 s to look through it.
gc.collect()
gc.freeze()
clock.start()
