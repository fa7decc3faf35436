"""Deleted gates, which are restored on their history page."""

from django.contrib import admin

from gates.admin.base import ReadOnlyAdmin
from gates.models.deleted import DeletedGate


@admin.register(DeletedGate)
class DeletedGateAdmin(ReadOnlyAdmin):
    list_display = ["name", "id", "deleted_at"]
    list_filter = ["deleted_at", "is_locked"]
    search_fields = ["name"]
