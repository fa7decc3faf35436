"""Portals, waves and the RED factor in the Django admin."""

from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from gates.admin.base import ReadOnlyAdmin, ServiceAdmin
from gates.portals import services
from gates.portals.models import Portal, PortalInstance, PortalSettings, Wave
from gates.services.values import Values
from gates.services.writes import Actor

PROGRESS = ("created_at", "expires_at", "ended_at", "boss_defeated", "cleared")


@admin.register(Portal)
class PortalAdmin(ServiceAdmin):
    list_display = ["__str__", "world", "type", *PROGRESS]
    list_filter = ["world", "rank", "type", "cleared"]
    search_fields = ["world__name"]
    actions = ["defeat_boss", "clear"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return (*services.SPAWN_FIELDS, *PROGRESS) if obj else ()

    def save(self, record: Portal, values: Values, actor: Actor) -> Portal:
        return record if record.pk else services.spawn_portal(values, actor=actor)

    def remove(self, record: Portal, actor: Actor) -> None:
        services.remove_portal(record.pk, actor=actor)

    @admin.action(description="Mark the boss as defeated", permissions=["change"])
    def defeat_boss(self, request: HttpRequest, portals: QuerySet[Portal]) -> None:
        self.for_each(request, portals, services.defeat_boss, "Portals marked")

    @admin.action(description="Mark as cleared", permissions=["change"])
    def clear(self, request: HttpRequest, portals: QuerySet[Portal]) -> None:
        self.for_each(request, portals, services.clear_portal, "Portals marked")


@admin.register(PortalInstance)
class PortalInstanceAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "portal"]
    list_select_related = ["portal"]
    list_filter = ["portal__world", "portal__rank"]
    search_fields = ["portal__world__name"]

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        # Only with its portal, whose page asks for this permission.
        return not request.path.startswith(reverse("admin:portals_portalinstance_changelist"))


@admin.register(Wave)
class WaveAdmin(ServiceAdmin):
    list_display = ["name", "count", "rank"]
    list_filter = ["rank"]
    search_fields = ["name"]


@admin.register(PortalSettings)
class PortalSettingsAdmin(ServiceAdmin):
    list_display = ["__str__", "red_factor"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False
