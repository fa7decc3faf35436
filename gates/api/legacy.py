"""The gate routes under /api/GateStructures, where the Knights and Kings plugin calls them."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from gates.api.auth import actor_of
from gates.api.base import flag, routes, values_of
from gates.api.gate_shapes import GateSerializer
from gates.api.gates import GateViewSet
from gates.api.legacy_shapes import plugin_fields, plugin_row, translate_back
from gates.api.runtime import RuntimeViewSet
from gates.api.snapshots import SnapshotViewSet
from gates.models import GateStructure, Scope
from gates.services.design.animations import gates_with_captures
from gates.services.design.gate_values import anchor_of
from gates.services.design.gates import update_gate


class PluginGateSerializer(GateSerializer):
    def to_representation(self, gate: GateStructure) -> dict[str, Any]:
        return super().to_representation(gate) | plugin_fields(gate)


# Left out of OpenAPI: nothing new should be written against it.
@extend_schema(exclude=True)
class GateStructuresViewSet(GateViewSet, SnapshotViewSet, RuntimeViewSet):
    # With their blocks, which give a flood fill its travel.
    queryset = gates_with_captures().defer(None).defer("capture__animation_blob", "capture__findings")
    serializer_class = PluginGateSerializer
    scopes = {
        **GateViewSet.scopes,
        **SnapshotViewSet.scopes,
        **RuntimeViewSet.scopes,
        "operational_settings": Scope.PLUGIN,
    }

    def rows(self, gate: GateStructure) -> list[dict[str, Any]]:
        anchor = anchor_of(gate)
        return [plugin_row(row, anchor) for row in super().rows(gate)]

    def retrieve(self, request: Request, pk: int) -> Response:
        gate = self.get_object()
        more = {"blockSnapshots": self.rows(gate)} if flag(request, "includeSnapshots") else {}
        return self.gate_response(gate, 200, **more)

    def create(self, request: Request) -> Response:
        if isinstance(request.data, dict):
            translate_back(request.data, None)
        return super().create(request)

    def update(self, request: Request, pk: int) -> Response:
        if isinstance(request.data, dict):
            translate_back(request.data, self.get_object())
        return super().update(request, pk)

    @action(detail=True, url_path="openedSnapshots")
    def opened_snapshots(self, request: Request, pk: int) -> Response:
        """A scan of the open pose is optional to the plugin. Without one, it computes that pose."""
        self.get_object()
        return Response([])

    @action(detail=True, methods=["put"], url_path="operational-settings")
    def operational_settings(self, request: Request, pk: int) -> Response:
        sent = values_of(request)
        values = {name: sent[name] for name in ("is_active", "is_invincible") if name in sent}
        return self.gate_response(update_gate(pk, values, actor=actor_of(request)))


urlpatterns = routes(GateStructures=GateStructuresViewSet)
