import pytest

from tests.gates.ui import stage as stage_module


@pytest.fixture
def stage(settings, live_server, sign_in, admin_user):
    """Return a function that serves views under /stage/ by name, and opens the one named `page`."""
    settings.ROOT_URLCONF = stage_module.__name__

    def stage(**views):
        stage_module.views.update(views)
        page = sign_in(admin_user)
        page.goto(f"{live_server.url}/stage/page")
        return page

    yield stage
    stage_module.views.clear()
