from typing import Any

from django.apps import AppConfig
from django.db.models.signals import post_migrate


def _after_migrate(sender: AppConfig, **kwargs: Any) -> None:
    from gates.services.setup import prepare_database

    prepare_database()


class GatesConfig(AppConfig):
    name = "gates"

    def ready(self) -> None:
        post_migrate.connect(_after_migrate, sender=self)
