"""Keys for the API. Only a hash of each is stored."""

from enum import StrEnum

from django.db import models
from rest_framework_api_key.models import AbstractAPIKey

from gates.models.fields import choices_of


class Scope(StrEnum):
    """Each scope includes the ones before it."""

    READ = "read"
    PLUGIN = "plugin"
    ADMIN = "admin"

    def covers(self, needed: "Scope") -> bool:
        return list(Scope).index(self) >= list(Scope).index(needed)


class ApiKey(AbstractAPIKey):
    name = models.CharField(max_length=255)
    scope = models.CharField(max_length=10, choices=choices_of(Scope))
    last_used_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        verbose_name = "API key"
        ordering = ["-created"]
