"""The editor, with a real mouse and keyboard."""

import pytest
from playwright.sync_api import expect

from gates.portals.services import spawn_portal
from gates.triggers.models import Trigger
from tests.builds import PLANKS, STONE, fill


@pytest.fixture
def page(page):
    page.set_viewport_size({"width": 1500, "height": 1000})
    return page


@pytest.fixture
def editor(sign_in, builder, live_server, build, make_gate, world, actor):
    """The editor of a yard with a pond, a portal and the portcullis."""
    yard = fill((-12, 63, -12), (12, 63, 12), STONE) | fill((-8, 63, 3), (-6, 63, 5), "minecraft:water")
    build(yard | fill((0, 64, 0), (2, 67, 0), PLANKS))
    make_gate()
    spawn_portal({"world_id": world.pk, "position": (-9, 64, 9), "rank": "S"}, actor=actor)
    page = sign_in(builder)
    page.goto(f"{live_server.url}/triggers/?world={world.pk}")
    return page


def click_block(page, x, z):
    surface = page.get_by_role("application", name="Map")
    expect(surface).to_have_attribute("data-status", "ready")
    left, top = map(float, surface.get_attribute("data-origin").split())
    scale = float(surface.get_attribute("data-scale"))
    surface.click(position={"x": left + (x + 0.5) * scale, "y": top + (z + 0.5) * scale})


def put_down(page, label, x, z):
    page.get_by_role("radio", name=label).check()
    click_block(page, x, z)
    expect(page.get_by_role("heading", name=f"{label} at {x} 64 {z}")).to_be_visible()


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#trigger-form[data-dirty]")).to_have_count(0)


def expect_flags(page, count):
    listing = page.locator("#trigger-list")
    expect(page.locator("#trigger-map .map-flag")).to_have_count(count)
    expect(listing.get_by_role("link", name="Needs attention")).to_have_count(count)
    expect(listing.locator(".card-header .badge")).to_have_count(min(count, 1))


def test_placing_linking_renaming_and_deleting(editor, assert_accessible):
    page = editor
    click_block(page, -7, 4)
    expect(page.locator("#map-readout")).to_have_text("-7 64 4 · Water")
    expect(page.locator(".map-gate")).to_have_text("Portcullis")
    expect(page.locator(".map-portal")).to_have_text("Rank S portal")
    assert_accessible(page)

    put_down(page, "Spawn point", 8, -6)
    page.get_by_label("Name", exact=True).fill("yard")
    save(page)
    put_down(page, "Door", 1, 3)
    expect_flags(page, 1)
    assert_accessible(page)

    inspector = page.get_by_role("region", name="Inspector")
    inspector.get_by_label("Gate to open").select_option(label="Portcullis")
    inspector.get_by_label("Spawn point").select_option("yard")
    inspector.get_by_label("Locked").check()
    inspector.get_by_label("Or a new key item").fill("gold_key")
    save(page)
    expect_flags(page, 0)

    click_block(page, 8, -6)
    page.get_by_label("Name", exact=True).fill("court")
    save(page)
    expect(page.locator("#trigger-list")).to_contain_text("Portcullis, court, needs gold_key")

    page.get_by_role("button", name="Delete").click()
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.locator("#trigger-list")).to_contain_text("world has no spawn point named court")
    expect_flags(page, 1)


def test_a_warp_to_another_world_and_unsaved_changes(spawn, editor, cave):
    page = editor
    put_down(page, "Stairs", -4, -4)
    put_down(page, "Warp", 5, 5)
    page.get_by_label("Target world").select_option(label="cave")
    page.get_by_role("combobox", name="Spawn point").select_option("entrance")

    click_block(page, -4, -4)
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    save(page)
    expect(page.locator(".map-away")).to_have_text("entrance in cave")
    assert Trigger.objects.get(type="WARP").data["targetWorldId"] == cave.pk

    page.reload()
    expect(page.get_by_role("combobox", name="Spawn point")).to_have_value("entrance")
    page.get_by_label("One-shot").check()
    page.get_by_role("link", name="Stairs -4 64 -4").click()
    page.get_by_role("dialog").get_by_role("button", name="Discard").click()
    expect(page.get_by_role("heading", name="Stairs at -4 64 -4")).to_be_visible()


def test_by_keyboard_on_a_phone_in_the_dark(editor, assert_accessible):
    page = editor
    page.set_viewport_size({"width": 400, "height": 800})
    page.emulate_media(color_scheme="dark")
    page.reload()

    page.get_by_label("Go to coordinates").fill("XYZ: 4.5 / 64.0 / -2.5")
    page.keyboard.press("Enter")
    expect(page.locator("#map-readout")).to_have_text("4 64 -3 · Walkable: stone")
    page.get_by_role("radio", name="Select").focus()
    for key in ["ArrowDown"] * 4 + ["Enter", "ArrowRight", "ArrowUp", "PageUp", "Enter"]:
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="Stairs at 5 65 -4")).to_be_visible()

    page.get_by_label("Leaving north").fill("99")
    page.keyboard.press("Enter")
    expect(page.locator(".invalid-feedback")).to_have_text("Give changes from -64 to 64.")
    expect(page.get_by_label("Leaving north")).to_be_focused()
    assert_accessible(page)
    page.get_by_label("Leaving north").fill("2")
    page.keyboard.press("Enter")
    expect(page.locator("#trigger-list")).to_contain_text("north +2")
    assert page.evaluate("document.documentElement.scrollWidth") <= 400

    page.get_by_role("link", name="Key items").click()
    expect(page.get_by_text("No key items yet")).to_be_visible()
    assert_accessible(page)


def test_a_tool_is_put_down_after_one_use_or_by_escape(editor):
    select = editor.get_by_role("radio", name="Select")
    put_down(editor, "Warp", 5, 5)
    expect(select).to_be_checked()

    editor.get_by_role("radio", name="Door").check()
    editor.keyboard.press("Escape")
    expect(select).to_be_checked()
