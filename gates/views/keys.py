"""API keys."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from gates.models import ApiKey, Scope
from gates.services.accounts.keys import create_key, revoke_key
from gates.views.common import for_superusers
from gates.views.forms import submit


class KeyForm(forms.Form):
    name = forms.CharField(
        help_text="What will use it, such as “Survival server”. The history shows this name."
    )
    scope = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=Scope.PLUGIN.value,
        choices=[
            (Scope.READ.value, "Read: looks, and changes nothing"),
            (Scope.PLUGIN.value, "Plugin: also moves and damages gates, and sends blocks"),
            (Scope.ADMIN.value, "Admin: also creates, edits and deletes"),
        ],
    )


@require_http_methods(["GET", "POST"])
@for_superusers
@never_cache
def key_list(request: HttpRequest) -> HttpResponse:
    form = KeyForm(request.POST or None)
    # The secret goes into this one answer. A redirect would have to store it, in the session or a cookie.
    new_key, secret = submit(form, lambda values: create_key(**values)) or (None, "")
    keys = ApiKey.objects.order_by("revoked", "-created")
    context = {"form": KeyForm() if new_key else form, "keys": keys, "new_key": new_key, "secret": secret}
    return render(request, "keys/list.html", context)


@require_POST
@for_superusers
def key_revoke(request: HttpRequest, prefix: str) -> HttpResponse:
    key = get_object_or_404(ApiKey, prefix=prefix)
    revoke_key(key)
    messages.success(request, f"The key {key.name} no longer works.")
    return redirect("key-list")


urlpatterns = [
    path("keys/", key_list, name="key-list"),
    path("keys/<slug:prefix>/revoke/", key_revoke, name="key-revoke"),
]
