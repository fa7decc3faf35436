"""The application for a WSGI server, with the clock that runs beside it."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "gatesite.settings")
application = get_wsgi_application()

from gates.services import clock  # noqa: E402  Needs the apps loaded.

clock.start()
