from django.apps import AppConfig, apps
from django.db.models.signals import pre_migrate


class GatesiteConfig(AppConfig):
    name = "gatesite"

    def ready(self) -> None:
        from gatesite.database import require_utf8mb4

        # Django sends this signal only for apps that have models.
        pre_migrate.connect(require_utf8mb4, sender=apps.get_app_config("gates"))
