"""Access lists, owners and members in the admin."""

from django.contrib import admin

from gates.admin.base import ServiceAdmin
from gates.models.access import AccessGrant, DistrictMember, DomainOwner, StreetMember


@admin.register(AccessGrant)
class GrantAdmin(ServiceAdmin):
    list_display = ["player", "gate", "can_open", "can_close", "expires_at"]
    list_filter = ["can_open", "can_close", "expires_at", "gate__domain"]
    search_fields = ["player", "gate__name"]


@admin.register(DomainOwner)
class DomainOwnerAdmin(ServiceAdmin):
    list_display = ["player", "domain"]
    list_filter = ["domain"]
    search_fields = ["player", "domain__name"]


@admin.register(DistrictMember)
class DistrictMemberAdmin(ServiceAdmin):
    list_display = ["player", "district"]
    list_filter = ["district__domain", "district"]
    search_fields = ["player", "district__name"]


@admin.register(StreetMember)
class StreetMemberAdmin(ServiceAdmin):
    list_display = ["player", "street"]
    list_filter = ["street__district", "street"]
    search_fields = ["player", "street__name"]
