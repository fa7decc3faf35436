"""The flows of an admin who looks after gates. Every page is also checked narrow and dark."""

import re

import pytest
from playwright.sync_api import expect

from gates.models import AccessGrant, GateStructure, Street
from gates.services.accounts.keys import use_key
from gates.services.design.gates import update_gate
from gates.services.play.runtime import damage_gate, open_gate
from tests.builds import PLANKS, STONE, fill

DOOR = fill((0, 64, 0), (2, 67, 0), PLANKS)


def grid_at(x):
    return {"anchor_point": (x, 64, 0), "reference_point1": (x + 2, 64, 0), "reference_point2": (x, 64, 1)}


@pytest.fixture
def visit(live_server, sign_in, admin_user):
    def visit(path):
        page = sign_in(admin_user)
        page.goto(live_server.url + path)
        return page

    return visit


@pytest.fixture
def check(page, assert_accessible):
    """Return a function that runs axe wide and light, then at 400 px and dark, where all must fit."""

    def check():
        assert_accessible(page)
        page.set_viewport_size({"width": 400, "height": 800})
        page.emulate_media(color_scheme="dark")
        expect(page.locator("html")).to_have_attribute("data-bs-theme", "dark")
        assert_accessible(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 400
        page.set_viewport_size({"width": 1280, "height": 720})
        page.emulate_media(color_scheme="light")

    return check


def press(page, name):
    page.get_by_role("main").get_by_role("button", name=name, exact=True).click()


def follow(page, name):
    page.get_by_role("main").get_by_role("link", name=name, exact=True).click()


def confirm(page, name):
    page.get_by_role("dialog").get_by_role("button", name=name).click()


def test_search_bulk_actions_and_live_state_in_the_list(visit, check, build, make_gate, actor):
    page = visit("/")
    expect(page.get_by_role("link", name="Upload a build")).to_be_visible()
    check()
    build(DOOR | fill((10, 64, 0), (12, 67, 0), PLANKS))
    north, south = make_gate(name="North", is_invincible=False), make_gate(name="South", **grid_at(10))
    page.reload()
    check()

    page.get_by_label("Select South").check()
    page.get_by_role("button", name="Lock North").press("Enter")
    expect(page.get_by_role("button", name="Unlock North")).to_be_focused()
    page.get_by_label("Search").focus()
    damage_gate(north.pk, amount=100, actor=actor)
    expect(page.locator(f"#live-{north.pk}")).to_contain_text("400 / 500")
    expect(page.get_by_label("Search")).to_be_focused()
    expect(page.get_by_label("Select South")).to_be_checked()
    press(page, "Repair North")
    expect(page.locator(f"#live-{north.pk}")).to_contain_text("500 / 500")

    page.route("**/gates/live/*", lambda route: route.abort())
    expect(page.get_by_text("may be out of date")).to_be_visible()
    expect(page.locator("#toasts .alert")).to_have_count(0)
    page.unroute("**/gates/live/*")
    expect(page.get_by_text("may be out of date")).to_be_hidden()

    page.get_by_label("Search").fill("sou")
    expect(page.get_by_role("heading", name="1 gate", exact=True)).to_be_visible()
    page.get_by_label("Select all on this page").check()
    press(page, "Deactivate")
    expect(page.locator(f"#live-{south.pk}")).to_contain_text("Inactive")
    assert list(GateStructure.objects.filter(is_active=True)) == [north]


def test_the_preview_follows_the_gate(visit, check, gate, viewer, running_clock, actor):
    update_gate(gate.pk, {"animation_duration_ticks": 10, "region_opened_id": "ajar"}, actor=actor)
    page = visit(gate.get_absolute_url())
    viewer.wait()
    check()

    press(page, "Open Portcullis")
    expect(viewer.element).to_have_attribute("data-tick", "10")
    expect(page.locator(f"#live-{gate.pk}")).to_contain_text("ajar")
    press(page, "Close Portcullis")
    expect(viewer.element).to_have_attribute("data-tick", "0")


def test_recapture_shows_the_difference_and_the_history_undoes_it(visit, check, gate, build, viewer):
    build(DOOR | {(0, 67, 0): "minecraft:air", (1, 65, 0): STONE})
    page = visit(gate.get_absolute_url())
    press(page, "More")
    follow(page, "Recapture blocks")
    for words in ("0 added", "1 removed", "1 changed"):
        expect(page.get_by_text(words)).to_be_visible()
    expect(viewer.element).to_have_attribute("data-highlighted", "2")
    check()

    press(page, "Recapture")
    expect(page.get_by_role("heading", name="11 blocks")).to_be_visible()
    follow(page, "History")
    expect(page.get_by_text("Recaptured by admin on these pages")).to_be_visible()
    check()
    follow(page, "Restore revision 1 of Portcullis")
    check()
    press(page, "Restore")
    expect(page.get_by_role("heading", name="12 blocks")).to_be_visible()


def test_recapture_all_gives_a_result_for_each_gate(visit, check, build, make_gate):
    build(fill((0, 64, 0), (22, 67, 0), PLANKS))
    same, mended, lifted = (make_gate(name=f"Gate {x}", **grid_at(x)) for x in (0, 10, 20))
    build(
        fill((0, 64, 0), (19, 67, 0), PLANKS) | {(11, 65, 0): STONE} | fill((20, 68, 0), (22, 71, 0), PLANKS)
    )
    page = visit("/")

    follow(page, "Recapture All")
    press(page, "Recapture 3 gates")

    expect(page.get_by_text("Finished: 3 of 3 done, and 1 of them kept")).to_be_visible()
    for gate, words in ((same, "Unchanged"), (mended, "1 changed"), (lifted, "Kept")):
        expect(page.locator(f"#outcome-{gate.pk}")).to_contain_text(words)
    check()


def test_cloning_by_a_click_warns_of_a_wall(visit, check, build, make_gate, viewer):
    build(DOOR | fill((6, 64, 0), (8, 67, 0), STONE))
    page = visit(f"/gates/{make_gate().pk}/clone/")

    viewer.look_at((0, 64, 0), (8, 67, 0), "north")
    viewer.click_block((6, 64, 0))
    expect(page.get_by_role("heading", name="12 blocks of your build would move")).to_be_visible()
    check()
    press(page, "Create the clone")
    expect(page.get_by_text("tick this if those blocks are the gate")).to_be_visible()

    page.get_by_label("New anchor").fill("somewhere")
    press(page, "Look at that place")
    expect(page.get_by_text("Give three coordinates")).to_be_visible()
    page.get_by_label("New anchor").fill("XYZ: 20.5 / 64.0 / 0.3")
    page.get_by_label("Facing").select_option("east")
    expect(page.get_by_role("heading", name="That place is empty")).to_be_visible()
    expect(page).to_have_url(re.compile("facing=east"))
    press(page, "Create the clone")
    expect(page.get_by_role("heading", name="Portcullis copy")).to_be_visible()
    expect(page.get_by_text("12 of 12 are missing")).to_be_visible()


def test_export_forced_delete_restore_and_import(visit, check, gate, world, actor, tmp_path):
    AccessGrant.objects.create(gate=gate, player="Alex")
    type(world).objects.create(name="creative")
    open_gate(gate.pk, actor=actor)
    page = visit("/")
    page.get_by_label("Select Portcullis").check()
    with page.expect_download() as download:
        press(page, "Export")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)

    visit(f"/gates/{gate.pk}/delete/")
    check()
    page.get_by_label("Delete anyway").check()
    press(page, "Delete gate")
    follow(page, "Deleted gates")
    page.get_by_role("link", name="Restore revision").click()
    press(page, "Restore")
    expect(page).to_have_url(re.compile(f"/gates/{gate.pk}/$"))

    visit("/gates/import/")
    page.get_by_label("File").set_input_files(file)
    press(page, "Import")
    expect(page.get_by_text("Gate 1 (Portcullis), name: A gate with this name exists")).to_be_visible()
    check()
    page.get_by_label("File").set_input_files(file)
    page.get_by_label("Into the world").select_option(label="creative")
    press(page, "Import")
    expect(page.get_by_text("Imported 1 gate.")).to_be_visible()
    assert AccessGrant.objects.filter(player="Alex").count() == 2


def test_places_are_added_renamed_and_deleted(visit, check, world):
    page = visit("/places/")
    steps = {"Add a domain": "Realm", "Add a district to Realm": "Keep", "Add a street to Keep": "Lane"}
    for link, name in (steps | {"Edit Lane": "Alley"}).items():
        follow(page, link)
        page.get_by_label("Name").fill(name)
        press(page, "Save")
    check()
    assert Street.objects.get(name="Alley").district.domain.name == "Realm"

    follow(page, "Edit Alley")
    check()
    press(page, "Delete")
    confirm(page, "Delete")
    expect(page.get_by_text("Deleted the street Alley.")).to_be_visible()


def test_a_key_is_shown_once_then_used_and_revoked(visit, check):
    page = visit("/keys/")
    page.get_by_label("Name").fill("Survival")
    press(page, "Create key")
    secret = page.locator("#secret").inner_text()
    check()
    assert use_key(secret).scope == "plugin"

    page.reload()
    expect(page.get_by_text("Last used")).to_have_count(1)
    assert secret not in page.content()
    press(page, "Revoke Survival")
    confirm(page, "Revoke")
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert use_key(secret) is None


def test_people_are_added_promoted_and_deactivated(visit, check):
    page = visit("/people/")
    page.get_by_label("Username").fill("alex")
    for label in ("Password", "Repeat the password"):
        page.get_by_role("textbox", name=label, exact=True).fill("a moat full of eels")
    press(page, "Add person")
    page.get_by_role("combobox", name="Role of alex").select_option("viewer")
    press(page, "Set role of alex")
    expect(page.get_by_text("alex has the role viewer now.")).to_be_visible()

    for name, answer in (("alex", "can no longer sign in"), ("admin", "must keep one active admin")):
        press(page, f"Deactivate {name}")
        confirm(page, "Deactivate")
        expect(page.get_by_text(answer)).to_be_visible()
    check()
    follow(page, "Reset password of alex")
    check()
