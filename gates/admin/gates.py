"""Gates, their blocks and their history in the admin."""

from functools import partial
from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.html import format_html

from gates.admin.base import ReadOnlyAdmin, ServiceAdmin
from gates.errors import Refusal
from gates.geometry.design import MODES, settings_of_kinds
from gates.models import GateBlockSnapshot, GateCapture, GateStructure
from gates.services.design.animations import gates_with_captures
from gates.services.design.capture import refuse_stranding
from gates.services.design.gates import create_gate, delete_gate, update_gate
from gates.services.design.snapshots import recapture_outcome
from gates.services.play import runtime
from gates.services.values import Values
from gates.services.worlds.links import save_in_game
from gates.services.writes import Actor, Door
from gates.views.common import actor_of

_STATUS = ["slug", "state", "health_current", "is_locked", "capture_status", "blocks", "revision"]
_HINGES = "left_door_seed_block right_door_seed_block"
_DOORWAY = "added_blocks removed_blocks fill_doorway leaf_material retracts"
_OF_KINDS = " ".join(name for name in settings_of_kinds() if name not in f"{_HINGES} {_DOORWAY}".split())
_SECTIONS: dict[str | None, str] = {
    None: "name domain district street world icon_material_ref is_active seen_revision",
    "Type": "gate_type face_direction geometry_definition_mode captured_open",
    # The hinges of doors are seeds too, so they stand beside the others.
    **{
        mode.label: " ".join(mode.settings).replace("seed_blocks", f"seed_blocks {_HINGES}")
        for mode in MODES.values()
    },
    "Doorway": _DOORWAY,
    "Materials": "scan_material_whitelist scan_material_blacklist fallback_material_ref tile_entity_policy",
    "Motion": "motion_type open_direction travel_blocks rotation_max_angle_degrees "
    f"{_OF_KINDS} animation_duration_ticks animation_tick_rate auto_close_seconds",
    "Controls": "click_to_use open_from open_until sounds",
    "Siege": "health_max is_invincible hit_damage explosion_damage can_respawn respawn_rate_seconds "
    "replaces_lost_blocks",
    "WorldGuard": "region_closed_id region_opened_id",
}


class GateForm(forms.ModelForm[GateStructure]):
    seen_revision = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["seen_revision"] = self.instance.revision


@admin.register(GateStructure)
class GateAdmin(ServiceAdmin):
    form = GateForm
    saves_slowly = True
    list_display = ["name", "domain", "gate_type", "state", "capture_status", "block_count", "is_active"]
    list_filter = ["gate_type", "state", "capture_status", "is_active", "world", "domain"]
    search_fields = ["name", "slug", "domain__name", "district__name"]
    autocomplete_fields = ["icon_material_ref", "fallback_material_ref"]
    actions = ["activate", "deactivate", "recapture", "repair"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[GateStructure]:
        return gates_with_captures().select_related("domain")

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        sections = [(title, {"fields": names.split()}) for title, names in _SECTIONS.items()]
        return [sections[0], ("Status", {"fields": _STATUS}), *sections[1:]] if obj else sections

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return ["domain", *_STATUS] if obj else []

    def get_deleted_objects(self, objs: Any, request: HttpRequest) -> Any:
        # Django would load and list every block.
        gates = [f"Gate: {gate}, with its {gate.block_count:,} blocks and its access list" for gate in objs]
        return gates, {"gates": len(gates)}, set(), []

    def history_view(self, request: HttpRequest, object_id: str, extra_context: Any = None) -> HttpResponse:
        """Show the gate's own history, which has the edits from every page and from the API."""
        if (gate := self.get_object(request, object_id)) and self.has_view_or_change_permission(
            request, gate
        ):
            return redirect("gate-history", gate.pk)
        return super().history_view(request, object_id, extra_context)

    def save(self, record: GateStructure, values: Values, actor: Actor) -> GateStructure:
        if record.pk is None:
            return create_gate(values, actor=actor)
        return update_gate(record.pk, values, actor=actor, seen_revision=values.get("seen_revision"))

    def remove(self, record: GateStructure, actor: Actor) -> None:
        delete_gate(record.pk, actor=actor)

    def check_removal(self, record: GateStructure) -> None:
        refuse_stranding(runtime.current_gate(record.pk), force=False)

    @admin.display
    def blocks(self, gate: GateStructure) -> str:
        url = reverse(
            "admin:gates_gateblocksnapshot_changelist", query={"gate_structure__id__exact": gate.pk}
        )
        return format_html('<a href="{}">{} blocks</a>', url, f"{gate.block_count:,}")

    @admin.action(permissions=["change"], description="Activate selected gates")
    def activate(self, request: HttpRequest, gates: QuerySet[GateStructure]) -> None:
        self.for_each(request, gates, partial(update_gate, values={"is_active": True}), "Activated")

    @admin.action(permissions=["change"], description="Deactivate selected gates")
    def deactivate(self, request: HttpRequest, gates: QuerySet[GateStructure]) -> None:
        self.for_each(request, gates, partial(update_gate, values={"is_active": False}), "Deactivated")

    @admin.action(permissions=["change"], description="Recapture selected gates")
    def recapture(self, request: HttpRequest, gates: QuerySet[GateStructure]) -> None:
        try:
            save_in_game(gate.pk for gate in gates)
        except Refusal as refusal:
            self.message_user(request, refusal.message, messages.ERROR)
            return
        for gate in gates:
            outcome = recapture_outcome(gate.pk, actor=actor_of(request, Door.ADMIN))
            level = messages.SUCCESS if outcome.ok else messages.WARNING
            self.message_user(request, f"{gate}: {outcome.message}", level)

    @admin.action(permissions=["change"], description="Repair selected gates")
    def repair(self, request: HttpRequest, gates: QuerySet[GateStructure]) -> None:
        self.for_each(request, gates, runtime.repair_gate, "Repaired")


@admin.register(GateBlockSnapshot)
class SnapshotAdmin(ReadOnlyAdmin):
    """A block changed by hand would no longer match the animation. Recapture the gate instead."""

    list_display = [
        "sort_order",
        "gate_structure",
        "relative_x",
        "relative_y",
        "relative_z",
        "minecraft_block_ref",
    ]
    list_select_related = ["gate_structure", "minecraft_block_ref"]
    list_filter = ["gate_structure"]
    search_fields = ["gate_structure__name", "minecraft_block_ref__namespace_key"]
    show_full_result_count = False


@admin.register(GateCapture)
class CaptureAdmin(ReadOnlyAdmin):
    list_display = ["animation_id", "gate_id", "block_count", "duration_ticks", "created_at"]
    list_filter = ["captured_open", "created_at"]
    search_fields = ["animation_id", "gate_id__exact"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[GateCapture]:
        return GateCapture.objects.defer(*GateCapture.BLOBS)


@admin.register(GateStructure.history.model)
class HistoryAdmin(ReadOnlyAdmin):
    list_display = [
        "history_date",
        "name",
        "revision",
        "history_change_reason",
        "history_actor",
        "history_door",
    ]
    list_filter = ["history_door", "history_type"]
    search_fields = ["name", "history_actor"]
    exclude = ["name_key", "history_user"]
