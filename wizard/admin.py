from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from gates.admin.base import ServiceAdmin
from wizard.models import Draft


@admin.register(Draft)
class DraftAdmin(ServiceAdmin):
    """Drafts can be looked at and cleared away. Only their owner changes them, in the wizard."""

    list_display = ["__str__", "user", "gate", "step", "is_finished", "updated_at"]
    list_filter = ["is_finished", "step", ("user", admin.RelatedOnlyFieldListFilter)]
    list_select_related = ["user", "gate"]
    search_fields = ["entries__name", "user__username", "gate__name"]
    fields = ["user", "gate", "step", "is_finished", "seen_revision", "entries", "updated_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
