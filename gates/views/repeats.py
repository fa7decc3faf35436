"""Keeps a double click from acting twice, for every form that leads on to another page.

Each drawing of a page has a CSRF token of its own. So the same values with the same token are a repeat,
which waits for the first and gets its answer. `static/src/app/once.js` stops most repeats in the browser.
"""

import threading
import time
from collections.abc import Callable
from datetime import timedelta

from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.deprecation import MiddlewareMixin

from gates.models.submissions import Submission
from gates.services.writes import write

# Later than this, the same form is meant anew: somebody has gone back to it.
REPEAT_WITHIN = timedelta(seconds=5)
_BRIEFLY_SECONDS, _WAIT_SECONDS = 1, 30
# The first may be waiting for a slow server, and its repeats must not take every thread meanwhile.
_waiting_long = threading.Semaphore(2)
_ABANDONED_AFTER = timedelta(hours=1)


class ActOnce(MiddlewareMixin):
    def process_view(
        self, request: HttpRequest, view: Callable[..., object], args: object, kwargs: object
    ) -> HttpResponse | None:
        if (
            request.method != "POST"
            or request.path_info.startswith(("/api/", "/accounts/"))
            or "HX-Request" in request.headers
            or not request.user.is_authenticated
            or "csrfmiddlewaretoken" not in request.POST
        ):
            return None
        files = [(file.name, file.size) for _, listed in request.FILES.lists() for file in listed]
        sent = ascii((request.user.pk, request.get_full_path(), list(request.POST.lists()), files))
        fingerprint = salted_hmac(__name__, sent, algorithm="sha256").hexdigest()
        earlier = _claim_within(fingerprint, _BRIEFLY_SECONDS)
        if earlier and not earlier.location and _waiting_long.acquire(blocking=False):
            try:
                earlier = _claim_within(fingerprint, _WAIT_SECONDS)
            finally:
                _waiting_long.release()
        if earlier and earlier.location:
            messages.info(request, "That form was sent twice. The second time was ignored.")
            return HttpResponseRedirect(earlier.location)
        if earlier:
            messages.warning(
                request, "That form was sent before, and has no answer yet. Look before you repeat it."
            )
            return HttpResponseRedirect("/")
        request.META[__name__] = fingerprint
        return None

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        if fingerprint := request.META.get(__name__):
            _settle(fingerprint, response.get("Location", ""))
        return response


def _claim_within(fingerprint: str, seconds: float) -> Submission | None:
    deadline = time.monotonic() + seconds
    while (earlier := _claim(fingerprint)) and not earlier.location and time.monotonic() < deadline:
        time.sleep(0.1)
    return earlier


@write
def _claim(fingerprint: str) -> Submission | None:
    """Return the same form as it was sent before, or else note that it is being worked on."""
    now = timezone.now()
    answered_long_ago = Q(updated_at__lt=now - REPEAT_WITHIN) & ~Q(location="")
    Submission.objects.filter(answered_long_ago | Q(updated_at__lt=now - _ABANDONED_AFTER)).delete()
    if (earlier := Submission.objects.filter(fingerprint=fingerprint).first()) is None:
        Submission.objects.create(fingerprint=fingerprint, updated_at=now)
    return earlier


def _settle(fingerprint: str, location: str) -> None:
    claim = Submission.objects.filter(fingerprint=fingerprint)
    if location:
        claim.update(location=location, updated_at=timezone.now())
    else:
        claim.delete()  # The form came back with errors, so nothing was done.
