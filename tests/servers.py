"""Real `serve` processes, for tests and benchmarks. Importing this needs no Django settings."""

import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit

import requests

from scripts.database_server import DatabaseServer as DatabaseServer

ROOT = Path(__file__).parent.parent
GATESITE = [sys.executable, str(ROOT / "manage.py")]
PATIENCE_SECONDS = 180


class Site:
    """A data folder and a database, which any number of processes share. `with` kills those left running."""

    def __init__(self, data_dir, database_url=None, *, command=GATESITE, **variables):
        self.data_dir = Path(data_dir)
        self.command = command
        self.servers = []
        ours = ("GATESITE_", "DJANGO_", "DATABASE_URL", "PYTHONPATH")
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
        self.env |= {"GATESITE_DATA_DIR": str(data_dir), "DATABASE_URL": database_url or "", **variables}

    def run(self, *arguments, check=True):
        """Run a command of `gatesite`, and return the finished process."""
        done = subprocess.run(
            [*self.command, *map(str, arguments)],
            env=self.env,
            cwd=tempfile.gettempdir(),
            capture_output=True,
            text=True,
            timeout=PATIENCE_SECONDS,
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def key(self, scope="admin"):
        return self.run("createtoken", scope, "--scope", scope).stdout.strip()

    def serve(self, *flags, port=0, wait=True):
        """Start a server, by default on a free port."""
        server = Server([*self.command, "serve", "--port", str(port), *flags], self.env)
        self.servers.append(server)
        return server.wait() if wait else server

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for server in self.servers:
            server.kill()
            server.log.unlink()


class Server:
    def __init__(self, command, env):
        # A file, since a pipe that nobody reads would fill up and stop the server.
        with tempfile.NamedTemporaryFile(prefix="gatesite-", suffix=".log", delete=False) as log:
            self.process = subprocess.Popen(
                command, env=env, cwd=tempfile.gettempdir(), stdout=log, stderr=log
            )
        self.log = Path(log.name)
        self.pid = self.process.pid

    @property
    def output(self):
        return self.log.read_text(encoding="utf-8")

    @property
    def first_admin_link(self):
        return re.search(r"\S+/accounts/setup/\S+", self.output)[0]

    def wait(self):
        """Wait until the server is healthy, and set `url` (with no last slash) and `port`."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not (running := re.search(r"is running at (\S+)/\n", self.output)):
            assert self.process.poll() is None and time.monotonic() < deadline, self.output
            time.sleep(0.05)
        self.url = running[1]
        self.port = urlsplit(self.url).port
        requests.get(f"{self.url}/api/health", timeout=PATIENCE_SECONDS).raise_for_status()
        return self

    def stop(self):
        """Send SIGTERM, and return the exit code."""
        self.process.terminate()
        return self.process.wait(PATIENCE_SECONDS)

    def kill(self):
        self.process.kill()
        self.process.wait()


def url_of_test_database():
    """Return the address of the running test's database. Use transactional_db, so that fixtures commit."""
    from django.db import connection

    name = connection.settings_dict["NAME"]
    if connection.vendor == "sqlite":
        return f"sqlite:///{name}"
    return urlsplit(os.environ["DATABASE_URL"])._replace(path=f"/{name}").geturl()
