#!/usr/bin/env python3
"""Set up whatever this checkout lacks, then run every check, or the stages named.

Arguments after `--` go to pytest: `python3 scripts/check.py mariadb -- -k backup`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from time import monotonic

# First, since it is the one that tells an old Python so.
from workspace import PYTHON, ROOT, build_bundle, install_node_packages, install_python_packages, say

# isort: split
from database_server import DatabaseServer
from system_packages import install_mysql, install_system_packages

STAGES = ("setup", "lint", "types", "django", "sqlite", "mariadb", "mysql", "wheel")


def passes(*commands: list[str], **variables: str) -> bool:
    """Run each command of the virtual environment, even after one has failed."""
    env = os.environ | variables
    done = [subprocess.run([PYTHON.with_name(name), *rest], cwd=ROOT, env=env) for name, *rest in commands]
    return not any(process.returncode for process in done)


def pytest(suite: str, more: list[str]) -> list[str]:
    return ["pytest", "-q", "-ra", "--numprocesses=auto", "--dist=worksteal", f"--suite={suite}", *more]


def run_stage(stage: str, more: list[str]) -> bool | None:
    """Return whether a stage passed, or None if it was skipped."""
    if stage == "lint":
        return passes(
            ["ruff", "check", "."],
            ["ruff", "format", "--check", "."],
            ["djlint", "--lint", "."],
            ["lint-imports", "--no-cache", "--no-logo"],
        )
    if stage == "types":
        return passes(["mypy"])
    if stage == "django":
        manage = [PYTHON.name, "manage.py"]
        return passes(
            [*manage, "makemigrations", "--check", "--dry-run"],
            [*manage, "spectacular", "--validate", "--fail-on-warn", "--file", os.devnull],
            [*manage, "check", "--deploy", "--fail-level", "WARNING"],
            GATESITE_URL="https://gates.example.org",
        )
    if stage in ("sqlite", "wheel"):
        return passes(pytest("wheel" if stage == "wheel" else "all", more))
    if stage == "mysql" and not install_mysql():
        say("MySQL 8.4 is installed with micromamba, which is not on this machine.")
        return False if os.environ.get("CI") else None
    with DatabaseServer(mysql=stage == "mysql") as server:
        return passes(pytest("database", more), DATABASE_URL=server.url("gatesite"))


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stages", nargs="*", metavar="STAGE", help=", ".join(STAGES))
    wanted = parser.parse_args(sys.argv[1:split]).stages or STAGES
    unknown = set(wanted) - set(STAGES)
    if unknown:
        parser.error(f"there is no stage {unknown.pop()}; choose from {', '.join(STAGES)}")

    # No check may touch the database or the settings of a site that runs from this checkout.
    for name in [name for name in os.environ if name.startswith(("GATESITE_", "DATABASE_URL", "DJANGO_"))]:
        del os.environ[name]
    install_system_packages()
    install_python_packages("mysql", "dev")
    install_node_packages(for_tests=True)
    build_bundle()

    results, report = [], []
    with tempfile.TemporaryDirectory(prefix="gatesite-check-") as data:
        os.environ["GATESITE_DATA_DIR"] = data
        for stage in (stage for stage in STAGES[1:] if stage in wanted):
            say(f"\n=== {stage}")
            began = monotonic()
            results.append(run_stage(stage, sys.argv[split + 1 :]))
            word = {True: "ok", False: "FAILED", None: "skipped"}[results[-1]]
            report.append(f"{stage:8} {word:8} {monotonic() - began:4.0f} s")
    say("\n".join(["", *report]))
    sys.exit(False in results)


if __name__ == "__main__":
    main()
