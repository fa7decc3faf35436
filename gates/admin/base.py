"""A Django admin that validates and writes through the services."""

from typing import Any

from django import forms
from django.contrib import admin, messages
from django.contrib.admin.widgets import AdminTextInputWidget
from django.db import models, transaction
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

from gates.errors import Refusal
from gates.services.records import delete_record, save_record
from gates.services.values import Values
from gates.services.writes import Actor, Door
from gates.views.common import actor_of, show_refusal


class ServiceAdmin(admin.ModelAdmin[Any]):
    """Subclasses override `save` and `remove` where a record has a service of its own."""

    def save(self, record: Any, values: Values, actor: Actor) -> models.Model:
        return save_record(record, values)  # type: ignore[no-any-return]

    def remove(self, record: Any, actor: Actor) -> None:
        delete_record(record)

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        base: Any = super().get_form(request, obj, change, **kwargs)
        save, actor = self.save, actor_of(request, Door.ADMIN)

        class ServiceForm(base):  # type: ignore[misc]
            instance: models.Model

            def _post_clean(self) -> None:
                # The service is the validation. The admin's transaction is open, and the page has no
                # inlines, so nothing can refuse the form after this.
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

    def delete_model(self, request: HttpRequest, obj: Any) -> None:
        self.remove(obj, actor_of(request, Door.ADMIN))

    def delete_queryset(self, request: HttpRequest, queryset: models.QuerySet[Any]) -> None:
        for record in queryset:
            self.delete_model(request, record)

    def delete_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        return self._all_or_nothing(super().delete_view, request, *args, **kwargs)

    def response_action(self, request: HttpRequest, queryset: models.QuerySet[Any]) -> Any:
        return self._all_or_nothing(super().response_action, request, queryset)

    def _all_or_nothing(self, view: Any, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
        try:
            with transaction.atomic():
                return view(request, *args, **kwargs)  # type: ignore[no-any-return]
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return HttpResponseRedirect(request.get_full_path())


class ReadOnlyAdmin(admin.ModelAdmin[Any]):
    """For rows that only the services make."""

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
