"""The portals' routes."""

from typing import Any

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import OpenApiParameter, extend_schema, extend_schema_field, extend_schema_view
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from gates.api.auth import actor_of
from gates.api.base import BaseViewSet, flag, routes, values_of
from gates.api.filters import EnumFilter, IdFilter
from gates.api.shapes import CamelSerializer, integers
from gates.models import Scope
from gates.portals import services
from gates.portals.models import Portal, PortalType, Rank


class PortalInstanceSerializer(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    linkedInstanceId = serializers.IntegerField(allow_null=True)


class PortalSerializer(CamelSerializer[Portal]):
    position = integers(3, source="point")
    rank = serializers.CharField(help_text=", ".join(Rank))
    type = serializers.CharField(required=False, help_text=", ".join(PortalType))
    instances = serializers.SerializerMethodField()

    class Meta:
        model = Portal
        fields = [
            *("id", "world_id", "position", "rank", "type", "created_at", "expires_at", "ended_at"),
            *("instances", "boss_defeated", "cleared", "expired"),
        ]

    @extend_schema_field(PortalInstanceSerializer(many=True))
    def get_instances(self, portal: Portal) -> list[dict[str, int | None]]:
        return services.instances_of(portal)


class PortalFilter(filters.FilterSet):  # type: ignore[misc]
    worldId = IdFilter("world_id")
    rank = EnumFilter("rank", Rank)
    type = EnumFilter("type", PortalType)


@extend_schema_view(
    list=extend_schema(
        description="The active portals.",
        parameters=[OpenApiParameter("includeEnded", bool, description="Also those cleared or broken.")],
    )
)
class PortalViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, BaseViewSet[Portal]):
    queryset = Portal.objects.all()
    serializer_class = PortalSerializer
    filterset_class = PortalFilter
    scopes = dict.fromkeys(("create", "destroy", "boss_defeated", "clear"), Scope.PLUGIN)

    def get_queryset(self) -> QuerySet[Portal]:
        everything = self.detail or flag(self.request, "includeEnded")
        return (Portal.objects.all() if everything else services.active_portals()).prefetch_related(
            "instances"
        )

    def create(self, request: Request) -> Response:
        """Spawn a portal. Its rank sets how long it lasts."""
        portal = services.spawn_portal(values_of(request), actor=actor_of(request))
        return Response(self.get_serializer(portal).data, status=201)

    def destroy(self, request: Request, pk: int) -> Response:
        """Erase a portal. No monsters come."""
        services.remove_portal(pk, actor=actor_of(request))
        return Response(status=204)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"], url_path="boss-defeated")
    def boss_defeated(self, request: Request, pk: int) -> Response:
        """Note that the boss is dead. The timer runs on. 409 once the time has run out."""
        return Response(self.get_serializer(services.defeat_boss(pk, actor=actor_of(request))).data)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def clear(self, request: Request, pk: int) -> Response:
        """End the portal, so that it never breaks. 409 once the time has run out."""
        return Response(self.get_serializer(services.clear_portal(pk, actor=actor_of(request))).data)


urlpatterns = routes(portals=PortalViewSet)
