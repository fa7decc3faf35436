"""The link that creates the first admin, so that there is never a default password."""

from datetime import timedelta

from django.contrib.auth.models import User
from django.core import signing
from django.urls import reverse

from gates.services.writes import write

LINK_LIFETIME = timedelta(hours=24)


def _signer() -> signing.TimestampSigner:
    return signing.TimestampSigner(salt="gatesite.first_admin", sep=".")


def is_needed() -> bool:
    return not User.objects.exists()


def link() -> str:
    # In the query, not the path: the logs of failed requests name only paths.
    return reverse("first-admin", query={"token": _signer().sign("admin")})


def is_valid(token: str) -> bool:
    try:
        _signer().unsign(token, max_age=LINK_LIFETIME)
    except signing.BadSignature:
        return False
    return True


@write
def create(user: User) -> bool:
    """Save a user as the first admin, unless another request was quicker."""
    if not is_needed():
        return False
    user.is_staff = user.is_superuser = True
    user.save()
    return True
