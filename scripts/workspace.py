"""Setting up a checkout: the virtual environment and the browser bundle. Standard library only."""

import sys

# Old Pythons must be able to parse this whole file, or they would never get to say this.
if sys.version_info < (3, 11):  # noqa: UP036
    sys.exit(
        f"Gatesite needs Python 3.11 or newer, and this is {sys.version.split()[0]}. "
        "Install one from https://www.python.org/downloads/ and run this again with it."
    )

import hashlib
import os
import shutil
import subprocess
import tomllib
import venv
from importlib.util import find_spec
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
OLDEST_NODE = 18
MYSQL_HEADERS = "On Debian or Ubuntu: apt-get install gcc pkg-config python3-dev libmariadb-dev"


def say(text: str) -> None:
    print(text, flush=True)


def run(*command: str | Path, failure: str) -> None:
    if subprocess.run(command, cwd=ROOT).returncode:
        sys.exit(failure)


def output_of(*command: str | Path) -> str | None:
    """Return what a command prints, or None if it is missing or fails."""
    try:
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        return None


class Stamp:
    """Remembers that a step was done with these files as they are now."""

    def __init__(self, path: Path, *inputs: Path) -> None:
        self.path = path
        self.digest = hashlib.sha256(b"\0".join(file.read_bytes() for file in inputs)).hexdigest()

    def is_fresh(self) -> bool:
        return self.path.exists() and self.path.read_text() == self.digest

    def save(self) -> None:
        self.path.write_text(self.digest)


def install_python_packages(*extras: str) -> None:
    """Install what serving needs, and some extras of pyproject.toml, at the versions of requirements.txt."""
    _make_venv()
    pins, project_file = ROOT / "requirements.txt", ROOT / "pyproject.toml"
    project = tomllib.loads(project_file.read_text(encoding="utf-8"))["project"]
    groups = {"serving": project["dependencies"], **project["optional-dependencies"]}
    for group in ("serving", *extras):
        stamp = Stamp(VENV / f"{group}.stamp", pins, project_file)
        if stamp.is_fresh():
            continue
        say(f"Installing Python packages ({group})...")
        remedy = f"It is compiled here. {MYSQL_HEADERS}" if group == "mysql" else "Check the connection."
        run(
            *(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"),
            # The tools are large, and little of them is ever imported.
            *(["--no-compile"] if group == "dev" else []),
            *("--constraint", pins, *groups[group]),
            failure=f"pip could not install the {group} packages; its message is above. {remedy}",
        )
        stamp.save()


def _make_venv() -> None:
    # Run, not just looked for: a system upgrade can take away the Python that the environment points to.
    has_pip = "import importlib.util as u, sys; assert u.find_spec('pip') and sys.version_info >= (3, 11)"
    if output_of(PYTHON, "-c", has_pip) is not None:
        return
    if not find_spec("ensurepip"):
        sys.exit(
            "This Python cannot make virtual environments. On Debian or Ubuntu: apt-get install python3-venv"
        )
    say("Creating .venv...")
    for stamp in VENV.glob("*.stamp"):
        stamp.unlink()
    venv.create(VENV, with_pip=True, symlinks=os.name != "nt", clear=output_of(PYTHON, "-V") is None)


def _bundle_stamp() -> Stamp:
    sources = sorted(path for path in (ROOT / "static" / "src").rglob("*") if path.is_file())
    return Stamp(ROOT / "static/dist/.stamp", ROOT / "package.json", ROOT / "scripts/bundle.mjs", *sources)


def find_npm() -> str:
    node, npm = shutil.which("node"), shutil.which("npm")
    version = (output_of(node, "--version") or "").strip() if node else ""
    if not version:
        problem = "Node.js is not installed"
    elif int(version.lstrip("v").split(".")[0]) < OLDEST_NODE:
        problem = f"this machine has {version}"
    elif npm is None:
        problem = "npm is not installed"
    else:
        return npm
    sys.exit(
        f"Building Gatesite's pages needs Node.js {OLDEST_NODE} or newer with npm, but {problem}. "
        "Get both from https://nodejs.org/ (on Debian or Ubuntu: apt-get install nodejs npm)."
    )


def install_node_packages(*, for_tests: bool = False) -> None:
    full, lean = (Stamp(ROOT / "node_modules" / name, ROOT / "package.json") for name in (".all", ".serving"))
    if full.is_fresh() or (lean.is_fresh() and not for_tests):
        return
    npm = find_npm()
    say("Installing the browser libraries...")
    run(
        *(npm, "install", "--no-audit", "--no-fund", "--no-package-lock", "--loglevel=error"),
        "--include=dev" if for_tests else "--omit=dev",
        failure="npm could not install the browser libraries; its message is above. Check the connection.",
    )
    (full if for_tests else lean).save()


def build_bundle() -> None:
    stamp = _bundle_stamp()
    if stamp.is_fresh():
        return
    install_node_packages()
    say("Building the pages...")
    run(find_npm(), "run", "--silent", "build", failure="The bundle did not build; the message is above.")
    stamp.save()
