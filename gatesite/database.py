"""Getting a database ready, with any number of processes doing so at once."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.core.management import CommandError
from django.db import DatabaseError, connection, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.loader import MigrationLoader
from filelock import FileLock

_LOCK_NAME = "CONCAT('gatesite.', CRC32(DATABASE()))"


def describe() -> str:
    """Name the database without its password."""
    config = connection.settings_dict
    if connection.vendor == "sqlite":
        return str(config["NAME"])
    return f"{config['NAME']} on {config['HOST'] or 'localhost'}:{config['PORT'] or 3306}"


@contextmanager
def maintenance() -> Iterator[None]:
    """Keep other processes from migrating, backing up or restoring. The lock dies with its process."""
    try:
        if connection.vendor == "sqlite":
            # Taken before connecting: two connections that switch a new file to WAL do not take turns.
            with FileLock(f"{connection.settings_dict['NAME']}.lock"):
                yield
        else:
            with _server_lock():
                yield
    except (DatabaseError, PermissionError) as error:
        raise CommandError(
            f"Cannot use the database {describe()}: {error.args[-1]}\n"
            "Check that it is running, has room and lets this user write, and that DATABASE_URL and "
            "GATESITE_DATA_DIR are right. If it is damaged, restore a backup into an empty one."
        ) from error


@contextmanager
def _server_lock() -> Iterator[None]:
    with connection.cursor() as cursor:
        while True:
            cursor.execute(f"SELECT GET_LOCK({_LOCK_NAME}, 1)")
            if cursor.fetchone()[0]:
                break
    try:
        yield
    finally:
        if connection.connection and connection.is_usable():
            with connection.cursor() as cursor:
                cursor.execute(f"DO RELEASE_LOCK({_LOCK_NAME})")


def is_new(database: BaseDatabaseWrapper) -> bool:
    return not any(app == "gates" for app, _ in MigrationLoader(database).applied_migrations)


def refuse_if_ahead(database: BaseDatabaseWrapper, name: str) -> None:
    """Old code must not touch tables that a newer release has changed."""
    loader = MigrationLoader(database)
    known = set(loader.disk_migrations).union(*(step.replaces for step in loader.disk_migrations.values()))
    if unknown := sorted(loader.applied_migrations.keys() - known):
        raise CommandError(
            f"{name} comes from a newer Gatesite: it has the migration {'.'.join(unknown[0])}. "
            "Upgrade Gatesite to use it."
        )


def require_utf8mb4(using: str, **signal: Any) -> None:
    """New tables take the database's character set, and any other than utf8mb4 cannot hold every name."""
    database = connections[using]
    if database.vendor != "mysql":
        return
    with database.cursor() as cursor:
        # Not @@character_set_database, which dates from connecting: another process may have changed it.
        cursor.execute(
            "SELECT default_character_set_name FROM information_schema.schemata "
            "WHERE schema_name = DATABASE()"
        )
        (charset,) = cursor.fetchone()
        if charset == "utf8mb4":
            return
        change = (
            f"ALTER DATABASE {database.ops.quote_name(database.settings_dict['NAME'])} CHARACTER SET utf8mb4"
        )
        # Other programs may share a database that has tables, so its default is not ours to change.
        if database.introspection.table_names(cursor):
            raise CommandError(
                f"The database's character set is {charset}, and Gatesite needs utf8mb4. Give Gatesite an "
                f"empty database, or run this, which leaves the existing tables as they are: {change};"
            )
        cursor.execute(change)
