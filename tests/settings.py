import os
import tempfile

# A file, not memory: the live server's threads each need a connection of their own.
_data = tempfile.TemporaryDirectory(prefix="gatesite-tests-")
os.environ["GATESITE_DATA_DIR"] = _data.name
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from gatesite.settings import *  # noqa: E402, F403
from gatesite.settings import DATA_DIR, DATABASES  # noqa: E402

if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    DATABASES["default"]["OPTIONS"]["init_command"] += ";PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
