import pytest

from tests.wizard.driving import BrowserWizard, Tab


@pytest.fixture
def tab(builder_client, district):
    """A new draft at step 1, in a site with one world, domain and district."""
    return Tab(builder_client).open("/wizard/")


@pytest.fixture
def browser_context_args(browser_context_args):
    # Software WebGL is paid for by the pixel and the frame: a small window, and nothing that plays by itself.
    return {**browser_context_args, "viewport": {"width": 1000, "height": 760}, "reduced_motion": "reduce"}


@pytest.fixture
def wizard(sign_in, builder, live_server, viewer):
    return BrowserWizard(sign_in(builder), live_server.url, viewer)
