"""A Django admin that validates and writes through the services."""

import copy
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminTextInputWidget
from django.db import models
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseRedirect

from gates.errors import Conflict, Refusal
from gates.services.records import delete_record, save_record
from gates.services.values import Values
from gates.services.writes import Actor, Door
from gates.views.common import actor_of, show_refusal

_GONE = (models.ObjectDoesNotExist, Http404)


class ServiceAdmin(admin.ModelAdmin[Any]):
    """Subclasses override `save` and `remove` where a record has a service of its own.

    Each service is a write of its own. Django's transaction around a whole page would keep timers waiting.
    """

    def save(self, record: Any, values: Values, actor: Actor) -> models.Model:
        return save_record(record, values)  # type: ignore[no-any-return]

    def remove(self, record: Any, actor: Actor) -> None:
        delete_record(record)

    def check_removal(self, record: Any) -> None:
        """Raise what `remove` would, so that a selection is refused before any of it has gone."""

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        base: Any = super().get_form(request, obj, change, **kwargs)
        save, actor = self.save, actor_of(request, Door.ADMIN)

        class ServiceForm(base):  # type: ignore[misc]
            instance: models.Model

            def _post_clean(self) -> None:
                # The service is the validation. The page has no inlines, so nothing can refuse the form
                # after this.
                if self.errors:
                    return
                try:
                    self.instance = save(self.instance, self.cleaned_data, actor)
                except Refusal as refusal:
                    show_refusal(self, refusal)

        return ServiceForm

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> forms.Field | None:
        if isinstance(db_field, models.TextField):
            kwargs["widget"] = AdminTextInputWidget
        field = super().formfield_for_dbfield(db_field, request, **kwargs)
        if isinstance(field, forms.CharField | forms.IntegerField):
            # Passed on as typed, so that a fault is told in the service's words, as at every other door.
            shown = {
                name: getattr(field, name) for name in ("widget", "label", "help_text", "initial", "required")
            }
            return forms.Field(**shown)
        return field

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The form has saved it."""

    def changeform_view(
        self,
        request: HttpRequest,
        object_id: str | None = None,
        form_url: str = "",
        extra_context: Any = None,
    ) -> HttpResponse:
        return self._changeform_view(request, object_id, form_url, extra_context)  # type: ignore[attr-defined,no-any-return]

    def log_deletions(self, request: HttpRequest, queryset: Any) -> Any:
        """Django would log before it deletes. `delete_model` logs what really went."""

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.remove(copy.copy(obj), actor_of(request, Door.ADMIN))  # Deleting clears the id.
        super().log_deletions(request, [obj])  # type: ignore[arg-type]

    def delete_queryset(self, request: HttpRequest, queryset: models.QuerySet[Any]) -> None:
        for record in queryset:
            with suppress(*_GONE):
                self.check_removal(record)
        for done, record in enumerate(queryset):
            try:
                with suppress(*_GONE):
                    self.delete_model(request, record)
            except Refusal as refusal:
                raise Conflict(f"Deleted {done}, then stopped. {refusal.message}") from refusal

    def delete_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        return self._showing_refusal(self._delete_view, request, object_id, extra_context)  # type: ignore[attr-defined]

    def response_action(self, request: HttpRequest, queryset: models.QuerySet[Any]) -> Any:
        return self._showing_refusal(super().response_action, request, queryset)

    def _showing_refusal(self, view: Any, request: HttpRequest, *args: Any) -> HttpResponse:
        try:
            return view(request, *args)  # type: ignore[no-any-return]
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return HttpResponseRedirect(request.get_full_path())

    def for_each(
        self, request: HttpRequest, records: models.QuerySet[Any], service: Callable[..., object], done: str
    ) -> None:
        """Call a service with each record's id, and report how many it took and why it refused the others."""
        count = 0
        for record in records:
            try:
                service(record.pk, actor=actor_of(request, Door.ADMIN))
                count += 1
            except _GONE:
                self.message_user(request, f"{record} has been deleted meanwhile.", messages.WARNING)
            except Refusal as refusal:
                self.message_user(request, f"{record}: {refusal.message}", messages.ERROR)
        if count:
            self.message_user(request, f"{done}: {count}.")


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """For rows that only the services make."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
