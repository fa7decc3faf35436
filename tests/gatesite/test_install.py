"""The project as pip installs it: in an empty environment, away from the checkout, with no Node.js."""

import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import requests
from playwright.sync_api import expect

from tests.servers import ROOT, Site

pytestmark = pytest.mark.wheel


def run(*command):
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def install(python, target, folder):
    """Return a site that runs the installed command, with its default data folder under `folder`."""
    run(python, "-m", "venv", folder / "env")
    programs = folder / "env" / "bin"
    run(programs / "pip", "install", "--no-compile", "--constraint", ROOT / "requirements.txt", target)
    variables = {"PATH": str(programs), "HOME": str(folder), "XDG_DATA_HOME": "", "GATESITE_DATA_DIR": ""}
    return Site(folder, command=[str(programs / "gatesite")], **variables)


def use_as_a_new_admin(site, page, viewer):
    server = site.serve("--demo")
    page.goto(server.first_admin_link)
    for name, text in {"username": "ada", "password1": "moat and keep", "password2": "moat and keep"}.items():
        page.locator(f"[name={name}]").fill(text)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Welcome, ada")).to_be_visible()

    gate = requests.get(f"{server.url}/api/gates", headers={"X-API-Key": site.key()}).json()[0]
    page.goto(f"{server.url}/wizard/edit/{gate['id']}/?step=3")
    viewer.wait()
    assert int(viewer.element.get_attribute("data-gate-blocks")) == gate["blockCount"] > 0
    assert int(viewer.element.get_attribute("data-world-blocks")) > 0

    assert Path(site.run("backup").stdout.strip()).is_relative_to(site.data_dir)
    assert not list((site.data_dir / "env").rglob("*.sqlite3"))
    assert server.stop() == 0
    assert "Traceback" not in server.output


def find_python_3_13():
    versions = Path(run("pyenv", "root").strip(), "versions") if shutil.which("pyenv") else None
    # pyenv's first, since its stand-in on the PATH fails unless that version is the active one.
    return (versions and next(versions.glob("3.13*/bin/python"), None)) or shutil.which("python3.13")


def test_a_wheel_runs_the_wizard(tmp_path, page, viewer):
    run(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT)
    (wheel,) = tmp_path.glob("*.whl")
    folders = {
        name.partition("/")[0] for name in zipfile.ZipFile(wheel).namelist() if "dist-info" not in name
    }
    assert folders == {"gatesite", "gates", "wizard"}

    with install(sys.executable, wheel, tmp_path) as site:
        use_as_a_new_admin(site, page, viewer)
        site.env["DATABASE_URL"] = "mysql://me@127.0.0.1/gates"
        assert site.run("serve", check=False).stderr.startswith("DATABASE_URL names MySQL")


def test_the_last_commit_installs_from_its_git_address_on_python_3_13_if_there_is_one(tmp_path, page, viewer):
    with install(find_python_3_13() or sys.executable, f"git+{ROOT.as_uri()}", tmp_path) as site:
        use_as_a_new_admin(site, page, viewer)
