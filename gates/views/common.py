"""What the pages share: who may see them, and how they show a refusal."""

from typing import Any

from django.contrib.auth.decorators import permission_required, user_passes_test
from django.core.exceptions import PermissionDenied
from django.forms import BaseForm
from django.http import HttpRequest
from django_htmx.middleware import HtmxDetails

from gates.errors import Refusal
from gates.services.accounts.roles import BUILD_PERMISSION, VIEW_PERMISSION
from gates.services.writes import Actor, Door


class HtmxRequest(HttpRequest):
    htmx: HtmxDetails


def _require_superuser(user: Any) -> bool:
    if not user.is_superuser:
        raise PermissionDenied
    return True


for_viewers = permission_required(VIEW_PERMISSION, raise_exception=True)
for_builders = permission_required(BUILD_PERMISSION, raise_exception=True)
for_superusers = user_passes_test(_require_superuser)


def actor_of(request: HttpRequest, door: Door = Door.PAGES) -> Actor:
    return Actor(request.user.get_username(), door)


def show_refusal(form: BaseForm, refusal: Refusal) -> None:
    """Put each error beside its field of a validated form, and the rest at the top."""
    for key, messages in refusal.errors.items():
        name = next((name for name in (key, key.removesuffix("_id")) if name in form.fields), None)
        for message in messages:
            form.add_error(name, message)
    if not refusal.errors:
        form.add_error(None, refusal.message)
