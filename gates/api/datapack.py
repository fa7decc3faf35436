"""The data pack of a world."""

from io import BytesIO

from django.http import FileResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from gates.inputs import read_integer
from gates.models import World
from gates.services.play.datapacks import export_pack, pack_name
from gates.services.values import required


class DatapackView(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("worldId", int, required=True)],
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request) -> FileResponse:
        """The world's active gates as a data pack. 409 if none of them is captured."""
        world = get_object_or_404(World, pk=required(request.query_params, "worldId", read_integer))
        file = BytesIO()
        export_pack(world, file)
        file.seek(0)
        return FileResponse(
            file, as_attachment=True, filename=pack_name(world), content_type="application/zip"
        )


urlpatterns = [path("datapack", DatapackView.as_view(), name="api-datapack")]
