from importlib import import_module

from django.apps import AppConfig


class TriggersConfig(AppConfig):
    name = "gates.triggers"

    def ready(self) -> None:
        import_module("gates.triggers.types")  # Defining a type registers it.
