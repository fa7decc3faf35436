"""A gate as the API shows it, and the base of every route under a gate."""

from functools import cached_property
from typing import Any

import orjson
from django.utils import timezone
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.response import Response

from gates.api.base import BaseViewSet
from gates.api.shapes import BoxSerializer, CamelSerializer, integers
from gates.models import GateStructure, MinecraftMaterialRef
from gates.services.design.animations import gates_with_captures
from gates.services.play.states import tick_of

FORCE = OpenApiParameter(
    "force",
    bool,
    description="Go ahead even if the gate's blocks would be stranded, or mostly replaced by an edit.",
)
_HIDDEN = ("name_key", "capture", "state_since")


class MaterialIdsField(serializers.CharField):
    """A JSON string of row ids. A block without a row, such as a mod's, stands by its name."""

    def __init__(self) -> None:
        super().__init__(required=False, allow_blank=True, help_text="A JSON array of material ids or names.")

    @cached_property
    def _ids(self) -> dict[str, int]:
        return dict(MinecraftMaterialRef.objects.values_list("namespace_key", "pk"))

    def to_representation(self, value: str) -> str:
        return value and orjson.dumps([self._ids.get(key, key) for key in orjson.loads(value)]).decode()


class InGameSerializer(serializers.Serializer[Any]):
    state = serializers.CharField(
        help_text="A gate's state, or why it stands still: UNLOADED, NO_POSE, OTHER_EXPORT, NO_DIMENSION "
        "or LACKS_BLOCK."
    )
    at = serializers.CharField(help_text="When it was reported.")
    detail = serializers.CharField(help_text="What is wrong and the remedy, or nothing.")
    obstacle = integers(3, allow_null=True, help_text="Where it is JAMMED.")
    holes = serializers.IntegerField(default=0, help_text="The blocks that it lacks while it is at rest.")


class GateSerializer(CamelSerializer[GateStructure]):
    scan_material_whitelist = MaterialIdsField()
    scan_material_blacklist = MaterialIdsField()
    needed_box = BoxSerializer(read_only=True, allow_null=True)
    in_game = InGameSerializer(read_only=True, allow_null=True, help_text="What a linked game last reported.")
    animation_id = serializers.CharField(read_only=True, allow_null=True)
    tick = serializers.SerializerMethodField(help_text="Where the gate stands, in ticks of opening.")

    class Meta:
        model = GateStructure
        fields = [
            *(field.attname for field in GateStructure._meta.concrete_fields if field.name not in _HIDDEN),
            "is_jammed",
            "animation_id",
            "block_count",
            "region_in_force",
            "tick",
        ]

    def to_representation(self, gate: GateStructure) -> dict[str, Any]:
        data = super().to_representation(gate)
        if gate.capture and "capturedOpen" in data:
            # It goes with the animation, which for a STALE gate is older than the design.
            data["capturedOpen"] = gate.capture.captured_open
        return data

    def get_tick(self, gate: GateStructure) -> int:
        return tick_of(gate, timezone.now())


class GateRoutes(BaseViewSet[GateStructure]):
    queryset = gates_with_captures()
    serializer_class: type[serializers.BaseSerializer[Any]] = GateSerializer

    def gate_response(self, gate: GateStructure, status: int = 200, **more: Any) -> Response:
        data = {**self.get_serializer(gate).data, **more}
        return Response(data, status=status, headers={"ETag": f'"{gate.revision}"'})
