"""A pytest plugin for browser tests: the browser, signing in, accessibility and the 3D preview."""

import os
import shutil
from pathlib import Path

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect

# Playwright keeps an event loop running in the test's thread, which Django takes for async code.
os.environ.setdefault("DJANGO_ALLOW_ASYNC_UNSAFE", "1")

AXE = Path(__file__).parent.parent / "node_modules" / "axe-core" / "axe.min.js"
CHROMIUM_FLAGS = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    # Or the emulated graphics card would paint every page too, at several times the cost.
    "--disable-gpu-compositing",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
REPORT_VIOLATIONS = """
document.addEventListener("securitypolicyviolation", (event) => console.error(
  `CSP violation: ${event.violatedDirective}, ${event.blockedURI} at ${event.sourceFile}:${event.lineNumber}`
));
"""

# Software WebGL on a busy machine can hold a page up for seconds.
expect.set_options(timeout=20_000)


@pytest.fixture(scope="session")
def browser_type_launch_args(browser_type_launch_args):
    """Use the system's Chromium if there is one, and otherwise Playwright's own."""
    # The shell first: it spares each test the start of a whole browser window.
    found = next(
        filter(None, map(shutil.which, ("chromium-headless-shell", "chromium", "chromium-browser"))), None
    )
    return {**browser_type_launch_args, "args": CHROMIUM_FLAGS, "executable_path": found}


@pytest.fixture
def context(context):
    """Fail the test if any of its pages breaks the content security policy or throws."""
    faults = []
    context.add_init_script(REPORT_VIOLATIONS)
    context.on("console", lambda line: line.text.startswith("CSP violation") and faults.append(line.text))
    context.on("weberror", lambda thrown: faults.append(f"Page error: {thrown.error.stack or thrown.error}"))
    yield context
    assert not faults, "\n".join(faults)


@pytest.fixture
def sign_in(live_server, page):
    """Return a function that signs the browser in as a user, skipping the form, and returns the page."""

    def sign_in(user):
        client = Client()
        client.force_login(user, backend=settings.AUTHENTICATION_BACKENDS[-1])
        name = settings.SESSION_COOKIE_NAME
        page.context.add_cookies(
            [{"name": name, "value": client.cookies[name].value, "url": live_server.url}]
        )
        return page

    return sign_in


@pytest.fixture
def assert_accessible():
    """Return a function that fails if axe-core finds a serious or critical violation on a page."""

    def assert_accessible(page):
        page.evaluate(AXE.read_text(encoding="utf-8"))
        # Colours are judged once they have finished fading.
        page.evaluate(
            "document.getAnimations().filter(a => a instanceof CSSTransition).forEach(a => a.finish())"
        )
        violations = page.evaluate("axe.run({resultTypes: ['violations'], preload: false})")["violations"]
        found = [
            f"{violation['id']} at {node['html'][:160]}\n{node['failureSummary']}"
            for violation in violations
            if violation["impact"] in ("serious", "critical")
            for node in violation["nodes"]
        ]
        assert not found, "\n\n".join(found)

    return assert_accessible


class Viewer:
    """Drives the page's 3D preview with a real mouse."""

    def __init__(self, page):
        self.page = page
        self.element = page.locator("gate-viewer")

    def wait(self):
        """Wait until the latest scene has been drawn with its surroundings."""
        expect(self.element).to_have_attribute("data-status", "ready", timeout=60_000)

    def click_block(self, cell):
        """Click a block where the camera sees it; fail if something hides it."""
        self.wait()
        self.element.locator("canvas").scroll_into_view_if_needed()
        spot = self.element.evaluate("(viewer, cell) => viewer.screenPosition(cell)", list(cell))
        assert spot, f"The camera cannot see {cell}. Use look_at, or cut away what hides it."
        self.page.mouse.click(spot["x"], spot["y"])

    def look_at(self, low, high, side):
        """Frame a box from a side, such as "north" or "south-east"."""
        self.wait()
        box = {"min": list(low), "max": list(high)}
        self.element.evaluate("(viewer, [box, side]) => viewer.lookAt(box, side)", [box, side])
        self.wait()


@pytest.fixture
def viewer(page):
    return Viewer(page)
