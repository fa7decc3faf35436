"""Tests marked `server_db` run on the database of DATABASE_URL. The others bring their own, and run once."""

import os
import shutil
import uuid
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from scripts.database_server import DatabaseServer, find_mariadb
from tests.reliability.sites import ReadySite, connect


@pytest.fixture(scope="session")
def sqlite_template(tmp_path_factory):
    return ReadySite(tmp_path_factory.mktemp("template"))


@pytest.fixture(scope="module")
def sqlite_site(sqlite_template, tmp_path_factory):
    folder = shutil.copytree(sqlite_template.data_dir, tmp_path_factory.mktemp("sqlite") / "data")
    with ReadySite(folder, secret=sqlite_template.secret) as site:
        yield site


@pytest.fixture(scope="module")
def server_site(tmp_path_factory):
    """A site in a new database on the server that DATABASE_URL names."""
    url, name = urlsplit(os.environ["DATABASE_URL"]), f"site_{uuid.uuid4().hex}"
    with closing(connect(url._replace(path="").geturl())) as server:
        server.query(f"CREATE DATABASE {name}")
        try:
            with ReadySite(tmp_path_factory.mktemp("server"), url._replace(path=f"/{name}").geturl()) as site:
                yield site
        finally:
            server.query(f"DROP DATABASE {name}")


@pytest.fixture(scope="module")
def mariadb():
    """A database server that a test may kill."""
    if not (find_mariadb() or os.environ.get("CI")):
        pytest.skip("Needs mariadb-server.")
    with DatabaseServer() as server:
        yield server


@pytest.fixture(scope="module")
def mariadb_site(mariadb, tmp_path_factory):
    with ReadySite(tmp_path_factory.mktemp("mariadb"), mariadb.create_database("site")) as site:
        yield site
