"""The page for a request that has failed."""

import sys

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string


def server_error(request: HttpRequest) -> HttpResponse:
    """Tell a database that is away from a fault of ours. A handler, since loading the session fails first."""
    status = 503 if isinstance(sys.exception(), OperationalError | InterfaceError) else 500
    return HttpResponse(render_to_string(f"{status}.html"), status=status)
