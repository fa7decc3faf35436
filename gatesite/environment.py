"""Turning the environment into settings. Each mistake is refused with its remedy."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import SplitResult, urlsplit

import environ
from filelock import FileLock
from platformdirs import user_data_path

SQLITE = "django.db.backends.sqlite3"
MYSQL = "django.db.backends.mysql"

_above_package = Path(__file__).resolve().parent.parent
CHECKOUT = _above_package if (_above_package / "scripts" / "start.py").exists() else None


class SettingError(Exception):
    """Not ImproperlyConfigured, which Django swallows in order to report an unknown command."""


def variable(name: str) -> str:
    return os.environ.get(name, "").strip()


def folder(name: str) -> Path | None:
    return Path(variable(name)).expanduser().resolve() if variable(name) else None


def data_folder() -> Path:
    # Never beside an installed package: an upgrade replaces that folder.
    default = CHECKOUT / "data" if CHECKOUT else user_data_path("gatesite", appauthor=False)
    path = folder("GATESITE_DATA_DIR") or default
    try:
        path.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SettingError(
            f"Cannot create the data folder {path}: {error.strerror}. "
            "Set GATESITE_DATA_DIR to a folder that this user may write to."
        ) from error
    return path


def secret_key(data: Path) -> str:
    """Return the key that signs sessions, making it on the first start."""
    if given := variable("GATESITE_SECRET_KEY"):
        return given
    path = data / "secret_key"
    try:
        if not (path.exists() and path.stat().st_size):
            _write_secret_key(path)
        return path.read_text(encoding="utf-8").strip()
    except OSError as error:
        raise SettingError(
            f"Cannot use {path}: {error.strerror}. Run Gatesite as the user who owns that folder, "
            "or set GATESITE_DATA_DIR to another."
        ) from error


def _write_secret_key(path: Path) -> None:
    # Locked, then renamed into place: processes that start together must all read the same whole key.
    with FileLock(path.with_suffix(".lock")):
        if path.exists() and path.stat().st_size:
            return
        draft = path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_text(secrets.token_urlsafe(50), encoding="utf-8")
        draft.replace(path)


def public_url() -> SplitResult | None:
    if not (text := variable("GATESITE_URL")):
        return None
    try:
        url = urlsplit(text.lower().removesuffix("/"))
        if url.scheme in ("http", "https") and url.hostname and url.port != 0 and not any(url[2:]):
            return url
    except ValueError:
        pass
    raise SettingError("GATESITE_URL must look like https://gates.example.org, with no path after the host.")


def database(data: Path) -> dict[str, Any]:
    given: dict[str, Any] = {"ENGINE": SQLITE, "NAME": str(data / "gatesite.sqlite3")}
    if url := variable("DATABASE_URL"):
        given = _parse_database_url(url)
    if given["ENGINE"] == SQLITE:
        # Immediate, so that a second writer waits its turn instead of failing when its read turns stale.
        options = {"transaction_mode": "IMMEDIATE", "timeout": 30, "init_command": "PRAGMA journal_mode=WAL"}
    else:
        options = {"charset": "utf8mb4", "sql_mode": "TRADITIONAL", "connect_timeout": 5}
    return given | {
        "OPTIONS": options | given.get("OPTIONS", {}),
        "CONN_MAX_AGE": 600,
        "CONN_HEALTH_CHECKS": True,
    }


def _parse_database_url(url: str) -> dict[str, Any]:
    scheme, _, rest = url.partition("://")
    scheme = "mysql" if scheme == "mariadb" else scheme
    try:
        known = scheme in ("mysql", "sqlite")
        given: dict[str, Any] = environ.Env.db_url_config(f"{scheme}://{rest}") if known else {}
    except ValueError:
        given = {}
    # The message leaves the address out, since it holds a password.
    if given.get("NAME") in (None, "", ":memory:"):
        raise SettingError(
            "DATABASE_URL must look like mysql://user:password@host:3306/name or sqlite:////path/to/file. "
            "In a password, write # as %23, / as %2F, ? as %3F and % as %25."
        )
    if scheme == "mysql" and not find_spec("MySQLdb"):
        raise SettingError(
            "DATABASE_URL names MySQL or MariaDB, but their driver is not installed. Run "
            "`pip install mysqlclient` in Gatesite's environment. On Debian or Ubuntu, first run "
            "`apt-get install gcc pkg-config python3-dev libmariadb-dev`."
        )
    return given
