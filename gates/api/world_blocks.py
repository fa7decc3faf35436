"""Getting blocks into a world, and out again."""

from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from gates.api.auth import actor_of
from gates.api.base import BaseViewSet, flag, values_of
from gates.api.block_rows import BlockBoxParser, rows_json
from gates.api.json import JSONParser, dumps
from gates.api.shapes import BoxSerializer, CamelSerializer, integers
from gates.blocks.volume import Box, Point, as_point
from gates.errors import Invalid
from gates.inputs import read_boolean, read_integer, read_point
from gates.models import Scope, World
from gates.models.sources import ImportStatus, WorldImport
from gates.services.upkeep.import_moves import gates_in, move_with_gates
from gates.services.values import Values, optional, required
from gates.services.worlds.block_boxes import checked_box, read_box, upload_box
from gates.services.worlds.file_imports import import_file, start_import
from gates.services.worlds.import_options import earlier_copies, read_options, replaceable_imports
from gates.services.worlds.imports import remove_import
from gates.services.worlds.links import reserve_host
from gates.turns import take_turn

_ORIGIN = ("origin_x", "origin_y", "origin_z")
_LARGE_BOX_CELLS = 50_000


class ImportSerializer(CamelSerializer[WorldImport]):
    status = serializers.CharField(
        help_text=f"One of {', '.join(ImportStatus.values)}. Only READY is in the world."
    )
    format = serializers.CharField(
        help_text="sponge, mcedit, litematic, structure, anvil, blocks or generated."
    )
    notes = serializers.ListField(
        child=serializers.CharField(), help_text="Such as chunks that stay unknown."
    )
    min = serializers.SerializerMethodField(help_text="Null until it is READY.")
    max = serializers.SerializerMethodField()
    treat_as_air = serializers.ListField(child=serializers.CharField(), help_text="What was stored as air.")
    earlier_copies = serializers.SerializerMethodField(
        "get_earlier_copies",
        help_text="The ids of older uploads of which this looks like a new copy. DELETE those to free space.",
    )

    class Meta:
        model = WorldImport
        fields = ["id", "world_id", "name", "status", "progress", "format", "min", "max", "block_count"]
        fields += ["notes", "error", "created_by", "created_at", "treat_as_air", "earlier_copies"]

    @extend_schema_field(serializers.ListField(child=serializers.IntegerField()))
    def get_earlier_copies(self, source: WorldImport) -> list[int]:
        # Kept in the context, so that a list asks the database once.
        uploads = self.context.setdefault("uploads", replaceable_imports(source.world_id))
        return [other.pk for other in earlier_copies(source, uploads)]

    @extend_schema_field(integers(3, allow_null=True))
    def get_min(self, source: WorldImport) -> Point | None:
        return source.box.min if source.status == ImportStatus.READY else None

    @extend_schema_field(integers(3, allow_null=True))
    def get_max(self, source: WorldImport) -> Point | None:
        return source.box.max if source.status == ImportStatus.READY else None


class OriginSerializer(serializers.Serializer[Any]):
    originX = serializers.IntegerField(
        required=False, help_text="Where the minimum corner goes. Give all three."
    )
    originY = serializers.IntegerField(required=False)
    originZ = serializers.IntegerField(required=False)


class ImportFileSerializer(OriginSerializer):
    file = serializers.FileField(
        help_text="A .schem, .schematic, .litematic, structure .nbt or region .mca, or a zip, tar or tar.gz "
        "of a world or a schematic."
    )
    schematic = serializers.CharField(required=False, help_text="Which of an archive's schematics to read.")
    treatAsAir = serializers.ListField(
        child=serializers.CharField(),
        required=False,
        help_text="Materials to store as air, in which * stands for any text, and `missing` for the cells "
        "that a structure or Litematica file leaves out.",
    )
    replaces = serializers.IntegerField(
        required=False, help_text="The id of an earlier upload, which is removed once this one is READY."
    )


class ImportMoveSerializer(OriginSerializer):
    min = integers(3, required=False, help_text="The same as originX, originY and originZ.")
    moveGates = serializers.BooleanField(required=False, help_text="Move the gates that stand in it along.")


class WorldBlocksSerializer(BoxSerializer):
    palette = serializers.ListField(child=serializers.CharField())
    blocks = serializers.ListField(
        child=integers(4), help_text="[x, y, z, paletteIndex], in world coordinates."
    )
    blockEntities = serializers.DictField(
        child=serializers.CharField(), required=False, help_text="SNBT by palette index."
    )
    unknownCount = serializers.IntegerField(read_only=True, help_text="Cells that no source covers.")


def _origin(values: Values) -> Point | None:
    if all(values.get(name) in (None, "") for name in _ORIGIN):
        return None
    return as_point([required(values, name, read_integer) for name in _ORIGIN])


def _box(values: Values) -> Box:
    return checked_box(required(values, "min", read_point), required(values, "max", read_point))


@extend_schema_view(
    list=extend_schema(description="The world's imports, newest first, with the boxes that the plugin sent."),
    retrieve=extend_schema(description="Poll this to follow an import that runs in the background."),
)
class ImportViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, BaseViewSet[WorldImport]):
    queryset = WorldImport.objects.none()
    serializer_class = ImportSerializer
    filter_backends = []
    lookup_url_kwarg = "import_id"

    def get_queryset(self) -> QuerySet[WorldImport]:
        return get_object_or_404(World, pk=self.kwargs["pk"]).imports.all()

    @extend_schema(
        request={"multipart/form-data": ImportFileSerializer},
        parameters=[
            OpenApiParameter("async", bool, description="Answer 202 at once, and import in the background.")
        ],
        responses={201: ImportSerializer, 202: ImportSerializer},
    )
    def create(self, request: Request, pk: int) -> Response:
        """Import a file. A schematic goes where WorldEdit copied it, unless an origin is given."""
        world, values = get_object_or_404(World, pk=pk), values_of(request)
        upload = values.get("file")
        if not isinstance(upload, UploadedFile) or upload.file is None:
            raise Invalid(errors={"file": "Send the file as the multipart field named file."})
        if isinstance(form := request.data, QueryDict):
            values["treat_as_air"] = form.getlist("treatAsAir") or values.get("treat_as_air")
        in_background, options = flag(request, "async"), read_options(world, values)
        source = (start_import if in_background else import_file)(
            world,
            upload.file,
            name=upload.name or "",
            origin=_origin(values),
            actor=actor_of(request),
            options=options,
        )
        return Response(ImportSerializer(source).data, status=202 if in_background else 201)

    @extend_schema(request=ImportMoveSerializer)
    def update(self, request: Request, pk: int, import_id: int) -> Response:
        """Move an import. It keeps its age: where a newer one overlaps it, that one still wins."""
        source, values = self.get_object(), values_of(request)
        if origin := _origin(values) or optional(values, "min", read_point):
            along = gates_in(source) if optional(values, "move_gates", read_boolean) else []
            stayed = move_with_gates(source, origin, [gate.pk for gate in along], actor=actor_of(request))
            source = self.get_object()
            source.notes = [*source.notes, *stayed]
        return Response(ImportSerializer(source).data)

    def destroy(self, request: Request, pk: int, import_id: int) -> Response:
        """Remove an import, or stop one that is running. Gates keep the blocks that they have captured."""
        remove_import(self.get_object())
        return Response(status=204)


class WorldBlocksView(APIView):
    scopes = {"put": Scope.PLUGIN}
    parser_classes = [BlockBoxParser]

    @extend_schema(
        parameters=[
            OpenApiParameter(
                name, OpenApiTypes.STR, required=True, pattern=r"^-?\d+,-?\d+,-?\d+$", description="x,y,z"
            )
            for name in ("min", "max")
        ],
        responses=WorldBlocksSerializer,
    )
    def get(self, request: Request, pk: int) -> HttpResponse:
        """Read a box of up to 2,000,000 cells, bounds included. Air is left out."""
        world, box = get_object_or_404(World, pk=pk), _box(request.query_params)
        if box.cell_count > _LARGE_BOX_CELLS:
            reserve_host(world)  # Or any number could queue behind one that waits for a host.
            take_turn(request._request)
        answer = read_box(world, box)
        answer["blocks"] = rows_json(answer["blocks"])
        return HttpResponse(dumps(answer), content_type="application/json")

    @extend_schema(request=WorldBlocksSerializer, responses=ImportSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Send a box of the live world, of up to 2,000,000 cells. Cells that are not listed are air."""
        world, values = get_object_or_404(World, pk=pk), values_of(request)
        return Response(
            ImportSerializer(upload_box(world, _box(values), values, actor=actor_of(request))).data
        )


urlpatterns = [
    path(
        "worlds/<int:pk>/imports",
        ImportViewSet.as_view(
            {"get": "list", "post": "create"}, detail=False, parser_classes=[MultiPartParser, JSONParser]
        ),
        name="api-import-list",
    ),
    path(
        "worlds/<int:pk>/imports/<int:import_id>",
        ImportViewSet.as_view({"get": "retrieve", "put": "update", "delete": "destroy"}, detail=True),
        name="api-import-detail",
    ),
    path("worlds/<int:pk>/blocks", WorldBlocksView.as_view(), name="api-world-blocks"),
]
