"""The rows that every database needs. Runs after each `migrate`."""

from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from gates.models import Feed
from gates.services.accounts.roles import sync_roles
from gates.services.materials import load_catalogue


def prepare_database() -> None:
    executor = MigrationExecutor(connection)
    if executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return  # Migrated part of the way: the tables do not match the models.
    Feed.objects.get_or_create(pk=1)
    load_catalogue()
    sync_roles()
