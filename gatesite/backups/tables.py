"""Copying whole tables between databases, value for value."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.apps.registry import Apps
from django.db import connections, models
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.sqlite3.base import DatabaseWrapper
from django.db.models.functions import Cast

from gatesite.environment import SQLITE

Table = type[models.Model]

ROWS_AT_ONCE = 1000
BLOB_ROWS_AT_ONCE = 16  # A blob may have megabytes.


@contextmanager
def sqlite_file(path: Path) -> Iterator[BaseDatabaseWrapper]:
    """Connect to a scratch file, which need not survive a crash."""
    options = {"init_command": "PRAGMA synchronous=OFF"}
    config = connections.configure_settings({"default": {"ENGINE": SQLITE, "NAME": path, "OPTIONS": options}})
    alias = str(path)
    database = connections[alias] = DatabaseWrapper(config["default"], alias=alias)
    try:
        yield database
    finally:
        database.close()
        del connections[alias]


def tables_of(apps: Apps) -> list[Table]:
    found = apps.get_models(include_auto_created=True)
    return [model for model in found if model._meta.managed and not model._meta.proxy]


def copy_rows(table: Table, source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """Insert with plain SQL, since saving a model would renew its timestamps and add to its history."""
    fields = [field for field in table._meta.local_concrete_fields if not field.generated]
    quote = target.ops.quote_name
    insert = (
        f"INSERT INTO {quote(table._meta.db_table)} ({', '.join(quote(str(f.column)) for f in fields)}) "
        f"VALUES ({', '.join(['%s'] * len(fields))})"
    )
    # JSON travels as text, which keeps its null apart from SQL's.
    text: models.TextField[str, str] = models.TextField()
    columns = [Cast(f.attname, text) if isinstance(f, models.JSONField) else f.attname for f in fields]
    writers = [(text if isinstance(f, models.JSONField) else f).get_db_prep_save for f in fields]
    rows = table._base_manager.using(source.alias).order_by("pk").values_list("pk", *columns)
    has_blobs = any(isinstance(field, models.BinaryField) for field in fields)
    with target.cursor() as cursor:
        for page in _pages(rows, BLOB_ROWS_AT_ONCE if has_blobs else ROWS_AT_ONCE):
            cursor.executemany(
                insert,
                [
                    [write(value, target) for write, value in zip(writers, row[1:], strict=True)]
                    for row in page
                ],
            )


def _pages(rows: models.QuerySet[Any, Any], size: int) -> Iterator[list[Any]]:
    # Not `iterator()`: MySQL's driver holds a whole result in memory.
    page = list(rows[:size])
    while page:
        yield page
        page = list(rows.filter(pk__gt=page[-1][0])[:size])


def copy_counters(tables: list[Table], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """Raise the target's id counters to the source's. History and clients still know deleted rows by id."""
    for table in tables:
        name = table._meta.db_table
        if table._meta.auto_field and (last := _last_id(source, name)) > _last_id(target, name):
            with target.cursor() as cursor:
                if target.vendor == "sqlite":
                    cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [name])
                    cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [name, last])
                else:
                    cursor.execute(f"ALTER TABLE {target.ops.quote_name(name)} AUTO_INCREMENT = {last + 1}")


def _last_id(database: BaseDatabaseWrapper, table: str) -> int:
    with database.cursor() as cursor:
        if database.vendor == "sqlite":
            cursor.execute("SELECT MAX(seq) FROM sqlite_sequence WHERE name = %s", [table])
            return int(cursor.fetchone()[0] or 0)
        # MySQL's information_schema would answer from a cache that is up to a day old.
        cursor.execute(f"SHOW CREATE TABLE {database.ops.quote_name(table)}")
        following = re.search(r"AUTO_INCREMENT=(\d+)", cursor.fetchone()[1])
        return int(following[1]) - 1 if following else 0
