"""A list is a bare array, unless the caller asks for a page."""

from typing import TYPE_CHECKING, Any

from rest_framework import serializers
from rest_framework.pagination import BasePagination
from rest_framework.request import Request
from rest_framework.response import Response

if TYPE_CHECKING:
    from rest_framework.views import APIView

_LIMITS = {"pageNumber": 1_000_000, "pageSize": 100_000}


class PageQuery(serializers.Serializer[None]):
    pageNumber = serializers.IntegerField(min_value=1, max_value=_LIMITS["pageNumber"], default=1)
    pageSize = serializers.IntegerField(min_value=1, max_value=_LIMITS["pageSize"], default=50)


class OptionalPages(BasePagination):
    def paginate_queryset(
        self, queryset: Any, request: Request, view: "APIView | None" = None
    ) -> list[Any] | None:
        if not _LIMITS.keys() & request.query_params.keys():
            return None
        query = PageQuery(data=request.query_params)
        query.is_valid(raise_exception=True)
        number, size = query.validated_data["pageNumber"], query.validated_data["pageSize"]
        total = len(queryset) if isinstance(queryset, list) else queryset.count()
        self.page = {"totalCount": total, "pageNumber": number, "pageSize": size}
        return list(queryset[(number - 1) * size : number * size])

    def get_paginated_response(self, data: Any) -> Response:
        return Response({"items": data, **self.page})

    def get_paginated_response_schema(self, schema: dict[str, Any]) -> dict[str, Any]:
        counts = {name: {"type": "integer"} for name in ("totalCount", *_LIMITS)}
        page = {"type": "object", "properties": {"items": schema, **counts}, "required": ["items", *counts]}
        return {"oneOf": [schema, page]}

    def get_schema_operation_parameters(self, view: "APIView") -> list[dict[str, Any]]:
        return [
            {"name": name, "in": "query", "schema": {"type": "integer", "minimum": 1, "maximum": most}}
            for name, most in _LIMITS.items()
        ]
