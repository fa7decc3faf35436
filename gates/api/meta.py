"""The health check and the OpenAPI document."""

from django.urls import path
from drf_spectacular.utils import extend_schema, inline_serializer
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerSplitView
from rest_framework import serializers
from rest_framework.decorators import api_view, authentication_classes, permission_classes
from rest_framework.request import Request
from rest_framework.response import Response

from gates.models import Feed
from gatesite import __version__


@extend_schema(
    responses=inline_serializer(
        "Health", {"status": serializers.CharField(), "version": serializers.CharField()}
    )
)
@api_view(["GET"])
@authentication_classes([])
@permission_classes([])
def health(request: Request) -> Response:
    """Tell whether the server and its database answer. Needs no key."""
    Feed.objects.exists()
    return Response({"status": "ok", "version": __version__})


urlpatterns = [
    path("health", health, name="api-health"),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerSplitView.as_view(), name="api-docs"),
]
