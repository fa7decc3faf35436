import logging
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

from gates.services.accounts.keys import create_key
from gatesite import environment
from gatesite.environment import SettingError
from gatesite.logs import KeylessFormatter


def test_starts_at_one_moment_agree_on_a_secret_key_that_only_its_owner_reads(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        (key,) = set(pool.map(environment.secret_key, [tmp_path] * 8))

    assert len(key) >= 50
    assert (tmp_path / "secret_key").read_text() == key
    assert os.name == "nt" or (tmp_path / "secret_key").stat().st_mode & 0o777 == 0o600


def test_a_given_secret_key_needs_no_file(tmp_path, monkeypatch):
    monkeypatch.setenv("GATESITE_SECRET_KEY", "$given")

    assert environment.secret_key(tmp_path) == "$given"
    assert not list(tmp_path.iterdir())


def test_a_data_folder_that_cannot_be_made_is_named(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("GATESITE_DATA_DIR", str(tmp_path / "file" / "data"))

    with pytest.raises(SettingError, match="Set GATESITE_DATA_DIR"):
        environment.data_folder()


@pytest.mark.parametrize(
    "url",
    ["example.org", "ftp://example.org", "https://example.org/gates", "https://example.org:x", "http://["],
)
def test_a_wrong_public_address_is_refused(monkeypatch, url):
    monkeypatch.setenv("GATESITE_URL", url)

    with pytest.raises(SettingError, match="GATESITE_URL must look like"):
        environment.public_url()


@pytest.mark.parametrize(
    "url",
    [
        "postgres://me:hunter2@localhost/gates",
        "mysql://me:hunter2@localhost",
        "mysql://me:hunter2/x@localhost/gates",
        "sqlite://:memory:",
        "hunter2",
    ],
)
def test_a_wrong_database_address_is_refused_without_its_password(tmp_path, monkeypatch, url):
    monkeypatch.setenv("DATABASE_URL", url)

    with pytest.raises(SettingError, match="DATABASE_URL must look like") as refusal:
        environment.database(tmp_path)
    assert "hunter2" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["mysql", "mariadb"])
def test_a_database_address_is_read(tmp_path, monkeypatch, scheme):
    pytest.importorskip("MySQLdb")
    monkeypatch.setenv("DATABASE_URL", f"{scheme}://me:a%23b%2Fc@localhost:3307/gates?connect_timeout=9")

    config = environment.database(tmp_path)

    assert (config["PASSWORD"], config["PORT"], config["NAME"]) == ("a#b/c", 3307, "gates")
    assert config["OPTIONS"] == {"charset": "utf8mb4", "sql_mode": "TRADITIONAL", "connect_timeout": 9}


def test_a_missing_driver_is_named(tmp_path, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "mysql://me@localhost/gates")
    monkeypatch.setattr(environment, "find_spec", lambda name: None)

    with pytest.raises(SettingError, match="pip install mysqlclient"):
        environment.database(tmp_path)


def test_a_traceback_keeps_only_the_prefix_of_a_key(db):
    key, secret = create_key("server", "read")
    error = ValueError(f"Bearer {secret}")
    record = logging.makeLogRecord({"msg": "Failed", "exc_info": (ValueError, error, None)})

    assert KeylessFormatter().format(record) == f"Failed\nValueError: Bearer {key.prefix}.[hidden]"
