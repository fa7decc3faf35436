"""The programs that the tests need beside Python's and npm's packages."""

import os
import shutil
import sys

from database_server import MYSQL_HOME, find_mariadb, find_mysql
from workspace import output_of, run, say

CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser")


def _missing() -> list[str]:
    """Return the names that Debian gives to what is not installed."""
    headers = ("libmariadb", "mariadb", "mysqlclient")
    found = {
        "nodejs": shutil.which("node"),
        "npm": shutil.which("npm"),
        "git": shutil.which("git"),
        "gcc": shutil.which("cc"),
        "pkg-config": shutil.which("pkg-config"),
        "libmariadb-dev": any(output_of("pkg-config", "--exists", name) is not None for name in headers),
        "mariadb-server": find_mariadb(),
        "chromium-headless-shell": any(map(shutil.which, CHROMIUMS)),
    }
    return [name for name, present in found.items() if not present]


def install_system_packages() -> None:
    missing = _missing()
    if not missing:
        return
    names = " ".join(missing)
    if not (shutil.which("apt-get") and os.geteuid() == 0):
        sys.exit(f"The tests need these, which are missing: {names}\nOn Debian: sudo apt-get install {names}")
    say(f"Installing {names}...")
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    failure = f"apt-get could not install {names}; its message is above."
    run("apt-get", "update", "-qq", failure=failure)
    run("apt-get", "install", "-qq", "--yes", "--no-install-recommends", *missing, failure=failure)


def install_mysql() -> bool:
    """Install MySQL 8.4 under .tools, since Debian has only MariaDB. Return False without micromamba."""
    if find_mysql():
        return True
    if not shutil.which("micromamba"):
        return False
    say("Installing MySQL 8.4...")
    shutil.rmtree(MYSQL_HOME, ignore_errors=True)  # Left by an interrupted attempt.
    run(
        *("micromamba", "create", "--yes", "--quiet", "--prefix", MYSQL_HOME),
        *("--override-channels", "--channel", "conda-forge", "mysql-server=8.4"),
        failure="micromamba could not install MySQL; its message is above.",
    )
    return True
