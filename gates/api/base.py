"""The five verbs, over a service."""

from typing import Any, TypeVar

from django.db import models
from rest_framework import mixins, routers, viewsets
from rest_framework.request import Request
from rest_framework.response import Response

from gates.errors import Invalid
from gates.inputs import read_boolean
from gates.models import Scope
from gates.names import snake
from gates.services.records import delete_record, save_record
from gates.services.values import Values, optional

M = TypeVar("M", bound=models.Model)


def values_of(request: Request) -> dict[str, Any]:
    """Return the body's fields under their snake_case names."""
    if not isinstance(request.data, dict):
        raise Invalid('The body must be a JSON object, such as {"name": "North gate"}.')
    return {snake(key): value for key, value in request.data.items()}


def flag(request: Request, name: str) -> bool:
    return bool(optional(request.query_params, name, read_boolean))


def routes(**viewsets_by_prefix: type[viewsets.ViewSetMixin]) -> list[Any]:
    router = routers.SimpleRouter(trailing_slash=False, use_regex_path=False)
    for prefix, viewset in viewsets_by_prefix.items():
        router.register(prefix, viewset, basename=f"api-{viewset.__name__.removesuffix('ViewSet').lower()}")
    return list(router.urls)


class BaseViewSet(viewsets.GenericViewSet[M]):
    lookup_value_converter = "int"
    scopes: dict[str, Scope] = {}

    def filter_queryset(self, queryset: Any) -> Any:
        # Filters narrow a list; they must not hide a record that is asked for by its id.
        return queryset if self.detail else super().filter_queryset(queryset)

    def list_response(self, rows: Any) -> Response:
        """Answer with rows that are ready, or with the page of them that was asked for."""
        page = self.paginate_queryset(rows)
        return Response(rows) if page is None else self.get_paginated_response(page)


class RecordViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, BaseViewSet[M]):
    def new(self) -> M:
        return self.get_queryset().model()

    def save(self, record: M, values: Values) -> M:
        return save_record(record, values)

    def remove(self, record: M) -> None:
        delete_record(record)

    def create(self, request: Request, **kwargs: Any) -> Response:
        return Response(self.get_serializer(self.save(self.new(), values_of(request))).data, status=201)

    def update(self, request: Request, **kwargs: Any) -> Response:
        """Change the fields that are sent, and leave the others as they are."""
        return Response(self.get_serializer(self.save(self.get_object(), values_of(request))).data)

    def partial_update(self, request: Request, **kwargs: Any) -> Response:
        """The same as PUT."""
        return self.update(request, **kwargs)

    def destroy(self, request: Request, **kwargs: Any) -> Response:
        self.remove(self.get_object())
        return Response(status=204)
