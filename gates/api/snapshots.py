"""A gate's blocks: reading, uploading, clearing and recapturing them."""

from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from gates.api.auth import actor_of
from gates.api.base import flag, routes, values_of
from gates.api.gate_serializers import FORCE, GateRoutes, GateSerializer
from gates.api.json import BlocksParser
from gates.api.shapes import FindingSerializer
from gates.errors import Invalid
from gates.inputs import read_integer, read_list
from gates.models import GateStructure, Scope
from gates.names import snake
from gates.services.design.snapshot_rows import read_rows_of
from gates.services.design.snapshots import (
    clear_snapshot,
    recapture_gate,
    replace_snapshot,
)
from gates.services.legacy.scans import ask_for_scan, recapture_and_scan
from gates.services.values import optional
from gates.services.worlds.links import save_in_game

MAX_BULK_IDS = 10_000
AS_IT_STANDS = OpenApiParameter(
    "asItStands", bool, description="The gate is at rest, though it looks moved: it was rebuilt."
)


class SnapshotSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField(read_only=True)
    gateStructureId = serializers.IntegerField(read_only=True)
    relativeX = serializers.IntegerField()
    relativeY = serializers.IntegerField()
    relativeZ = serializers.IntegerField()
    minecraftBlockRefId = serializers.IntegerField(required=False, allow_null=True)
    blockData = serializers.CharField(required=False)
    blockEntity = serializers.CharField(required=False, allow_null=True, help_text="SNBT")
    sortOrder = serializers.IntegerField(read_only=True)


class RecapturedGateSerializer(GateSerializer):
    added = serializers.IntegerField(read_only=True)
    removed = serializers.IntegerField(read_only=True)
    changed = serializers.IntegerField(read_only=True)
    findings = FindingSerializer(many=True, read_only=True)

    class Meta(GateSerializer.Meta):
        fields = [*GateSerializer.Meta.fields, "added", "removed", "changed", "findings"]


class GateIdsSerializer(serializers.Serializer[Any]):
    ids = serializers.ListField(
        child=serializers.IntegerField(), required=False, help_text="Default: all gates."
    )


class OutcomeSerializer(serializers.Serializer[Any]):
    gateId = serializers.IntegerField()
    name = serializers.CharField(allow_blank=True)
    ok = serializers.BooleanField()
    status = serializers.CharField(
        help_text="RECAPTURED, UNCHANGED, UNKNOWN_BLOCKS, NOT_FOUND, SERVER_BUSY or an error's code."
    )
    message = serializers.CharField()
    findings = FindingSerializer(many=True)


def snapshot_rows(gate: GateStructure) -> list[dict[str, Any]]:
    """Return the rows as SnapshotSerializer describes them. Built from tuples, as there may be 20,000."""
    columns = ("id", "relative_x", "relative_y", "relative_z", "minecraft_block_ref_id")
    ref = ("minecraft_block_ref__namespace_key", "minecraft_block_ref__block_state_string")
    return [
        {
            "id": pk,
            "gateStructureId": gate.pk,
            "relativeX": x,
            "relativeY": y,
            "relativeZ": z,
            "minecraftBlockRefId": ref_id,
            "blockData": f"{key}[{properties}]" if properties else key,
            "blockEntity": entity or None,
            "sortOrder": order,
        }
        for pk, x, y, z, ref_id, key, properties, entity, order in read_rows_of(
            gate, *columns, *ref, "block_entity", "sort_order"
        )
    ]


class SnapshotViewSet(GateRoutes):
    scopes = dict.fromkeys(("clear", "upload", "recapture", "bulk_recapture"), Scope.PLUGIN)

    def rows(self, gate: GateStructure) -> list[dict[str, Any]]:
        return snapshot_rows(gate)

    @extend_schema(responses=SnapshotSerializer(many=True))
    @action(detail=True)
    def snapshots(self, request: Request, pk: int) -> Response:
        """List the blocks of the closed pose, relative to the anchor."""
        return self.list_response(self.rows(self.get_object()))

    @extend_schema(parameters=[FORCE])
    @snapshots.mapping.delete
    def clear(self, request: Request, pk: int) -> Response:
        """Forget the gate's blocks. It becomes PENDING."""
        clear_snapshot(pk, actor=actor_of(request), force=flag(request, "force"))
        return Response(status=204)

    @extend_schema(
        request=SnapshotSerializer(many=True), responses=SnapshotSerializer(many=True), parameters=[FORCE]
    )
    @action(
        detail=True,
        methods=["post"],
        url_path="snapshots/bulk",
        pagination_class=None,
        parser_classes=[BlocksParser],
    )
    def upload(self, request: Request, pk: int) -> Response:
        """Replace all of the gate's blocks, or none. The design check runs as in a capture."""
        body: Any = request.data
        if not isinstance(body, list) or not all(isinstance(row, dict) for row in body):
            raise Invalid("The body must be a JSON array of rows, each an object.")
        rows = [{snake(key): value for key, value in row.items()} for row in body]
        gate = replace_snapshot(pk, list(rows), actor=actor_of(request), force=flag(request, "force"))
        return Response(self.rows(gate))

    @extend_schema(request=None, responses=RecapturedGateSerializer, parameters=[FORCE, AS_IT_STANDS])
    @action(detail=True, methods=["post"])
    def recapture(self, request: Request, pk: int) -> Response:
        """Read the gate's blocks from the world again. 409 if it stands in another pose."""
        save_in_game([pk])
        ask_for_scan(pk)
        difference = recapture_gate(
            pk,
            actor=actor_of(request),
            force=flag(request, "force"),
            as_it_stands=flag(request, "asItStands"),
        )
        counts = {name: len(getattr(difference, name)) for name in ("added", "removed", "changed")}
        findings = [finding.to_json() for finding in difference.capture.findings]
        return self.gate_response(self.get_object(), 200, findings=findings, **counts)

    @extend_schema(request=GateIdsSerializer, responses=OutcomeSerializer(many=True))
    @action(detail=False, methods=["post"], url_path="bulk-recapture", pagination_class=None)
    def bulk_recapture(self, request: Request) -> Response:
        """Recapture some gates or all, each on its own."""
        ids = optional(
            values_of(request), "ids", lambda sent: [read_integer(item) for item in read_list(sent)]
        )
        if ids is None:
            ids = list(GateStructure.objects.values_list("pk", flat=True))
        elif len(ids) > MAX_BULK_IDS:
            raise Invalid(errors={"ids": f"Name at most {MAX_BULK_IDS:,} gates, or none for all of them."})
        save_in_game(ids)
        outcomes = [recapture_and_scan(gate_id, actor=actor_of(request)) for gate_id in dict.fromkeys(ids)]
        return Response(
            [
                {
                    "gateId": outcome.gate_id,
                    "name": outcome.name,
                    "ok": outcome.ok,
                    "status": outcome.status,
                    "message": outcome.message,
                    "findings": [finding.to_json() for finding in outcome.findings],
                }
                for outcome in outcomes
            ]
        )


urlpatterns = routes(gates=SnapshotViewSet)
