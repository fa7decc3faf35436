import os
import uuid
from urllib.parse import urlsplit

import pytest
from django.db import connection

from tests.servers import Site


@pytest.fixture
def empty_database(django_db_blocker):
    """The address of a database without tables, in a character set that will not do. None means SQLite."""
    if connection.vendor == "sqlite":
        yield None
        return
    name = f"empty_{uuid.uuid4().hex}"
    with django_db_blocker.unblock(), connection._nodb_cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} CHARACTER SET latin1")
    yield urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
    with django_db_blocker.unblock(), connection._nodb_cursor() as cursor:
        cursor.execute(f"DROP DATABASE {name}")


@pytest.fixture
def new_site(tmp_path, empty_database):
    with Site(tmp_path / "new site", empty_database) as site:
        yield site
