"""Pages in a browser, while OpenSSH is held silent and once it answers."""

import re
from collections import Counter

import pytest
from playwright.sync_api import expect

from gates.demo.install import install_demo
from gates.link import sftp, sftp_files
from gates.link.seats import FOR_LOOKING
from gates.models import GateStructure
from tests.builds import STONE
from tests.gates.link.linked import LEVER, add_control, add_server, leaf
from tests.gates.link.peers import Relay, listening
from wizard.models import Draft

pytestmark = pytest.mark.slow
AT = 1, 64, -3


@pytest.fixture
def game(sshd, start_rehearsal):
    return start_rehearsal(sshd.home / "castle", blocks=leaf(0) | leaf(1) | {AT: LEVER})


@pytest.fixture
def flowing(world, game, sshd, monkeypatch):
    """The host answers only while this event is set, and Gatesite never gives up on it."""
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 600)
    with listening(relay := Relay(sshd.start().port)) as port:
        add_server(world, game, world_folder="castle", **sshd.login | {"sftp_port": port})
        yield relay.flowing
        relay.flowing.set()


@pytest.fixture
def gate(flowing, make_gate, game):
    """One of its blocks has changed on the server, which is silent from then on."""
    gate = make_gate()
    add_control(gate.world, AT, gateId=gate.pk)
    game.command(f"setblock 1 65 0 {STONE}")
    game.save()
    flowing.clear()
    return gate


@pytest.fixture
def visit(sign_in, admin_user, live_server):
    page = sign_in(admin_user)
    return lambda path: page.goto(live_server.url + path)


def test_the_gates_page_works_meanwhile_and_fills_in(visit, page, gate, flowing, viewer, assert_accessible):
    visit(f"/gates/{gate.pk}/")
    expect(page.locator("#design-check")).to_contain_text("Reading from the server")
    expect(viewer.element).to_have_attribute("data-gate-blocks", "12")
    assert_accessible(page)
    page.get_by_role("button", name=f"Lock {gate.name}", exact=True).click()
    expect(page.get_by_role("button", name="Unlock")).to_be_visible()

    flowing.set()

    expect(page.get_by_text("The world data differs")).to_be_visible()
    expect(page.locator("#switches")).to_contain_text("Lever")
    viewer.wait()
    expect(page.locator(".reading, [data-follow-up]")).to_have_count(0)


def test_the_worlds_page_outlasts_a_failure_and_a_crowd(visit, page, gate, flowing, viewer, monkeypatch):
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 0.5)
    monkeypatch.setattr(sftp_files, "RETRY_SECONDS", 1)
    visit(f"/worlds/{gate.world_id}/")
    expect(page.locator("#world-link")).to_contain_text("did not answer over SFTP")
    monkeypatch.setattr(sftp, "TIMEOUT_SECONDS", 600)
    monkeypatch.setattr(FOR_LOOKING, "each", 1)  # The preview and the finder have to take turns.

    flowing.set()

    expect(page.locator("#world-link")).to_contain_text("The game last saved")
    expect(page.get_by_role("button", name="Search around the view")).to_be_visible()
    viewer.wait()
    expect(page.locator("#toasts")).to_be_empty()


def test_pictures_and_tiles_that_found_the_server_busy_are_asked_for_again(visit, page, viewer):
    install_demo()
    world = GateStructure.objects.first().world
    world.gates.all().delete()
    refusals = Counter()

    def refuse_twice(route):
        refusals[route.request.url] += 1
        return route.fulfill(status=429) if refusals[route.request.url] <= 2 else route.continue_()

    page.route(re.compile(r"/portrait/|/scene\?|\?at="), refuse_twice)

    visit(f"/worlds/{world.pk}/")
    expect(page.locator(".found-picture img").first).not_to_have_js_property("naturalWidth", 0)
    viewer.wait()
    with page.expect_response(lambda response: "?at=" in response.url and response.ok):
        visit(f"/triggers/?world={world.pk}")


def test_the_wizard_goes_on_meanwhile_and_fills_in(visit, page, gate, flowing, viewer):
    visit(f"/wizard/edit/{gate.pk}/?step=3")
    expect(page.locator("#wizard-count")).to_contain_text("Counting")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("heading", name="Step 4 of 6")).to_be_visible()
    page.get_by_role("link", name="Geometry").click()
    expect(page.locator("#wizard-panel")).to_contain_text("Reading from the server")

    flowing.set()

    expect(page.locator("#wizard-count")).to_contain_text("12 blocks")
    expect(page.locator("[data-note=anchor_point]")).to_contain_text("Oak Planks at 0 64 0", ignore_case=True)
    viewer.wait()


def test_next_does_not_wait_for_a_count_and_keeps_what_was_typed(visit, page, gate):
    visit(f"/wizard/edit/{gate.pk}/?step=4")
    with page.expect_request(lambda request: request.method == "POST"):
        page.locator("[name=travel_blocks]").fill("3")
    page.get_by_role("button", name="Next").click()
    expect(page.get_by_role("heading", name="Step 5 of 6")).to_be_visible()
    assert Draft.objects.get().entries["travel_blocks"] == "3"


def test_a_recapture_is_offered_once_read_and_shows_that_it_is_busy(visit, page, gate, flowing, viewer):
    visit(f"/gates/{gate.pk}/recapture/")
    expect(page.locator("#difference")).to_contain_text("Saving the world on the server")
    flowing.set()
    expect(page.get_by_text("1 changed")).to_be_visible()
    viewer.wait()
    expect(viewer.element).to_have_attribute("data-highlighted", "1")

    # Pressed and read in one go, since Playwright looks at no page that is being left.
    button = page.get_by_role("button", name="Recapture", exact=True)
    assert button.evaluate("button => (button.click(), button.ariaBusy)") == "true"

    expect(page.get_by_text("Recaptured.")).to_be_visible()


def test_a_clone_is_planned_for_the_place_that_was_typed_last(visit, page, gate, flowing):
    visit(f"/gates/{gate.pk}/clone/")
    page.get_by_label("New anchor").fill("16 64 0")
    expect(page.locator("#plan")).to_contain_text("Reading from the server")

    flowing.set()

    expect(page.locator("#plan")).to_contain_text("12 blocks of your build would move")
    page.get_by_label("These blocks are the gate").check()
    page.get_by_role("button", name="Create the clone").click()
    expect(page.get_by_text("The clone stays inactive")).to_be_visible()
    assert GateStructure.objects.count() == 2
