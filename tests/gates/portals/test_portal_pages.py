"""The portals' pages and their Django admin."""

import re
from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from gates.models import Event
from gates.portals.models import Portal, PortalSettings, Wave
from gates.portals.waves import waves_as_text, waves_for
from gates.services import clock


def test_an_admin_runs_portals_in_a_browser_whose_clock_is_wrong(
    sign_in, builder, live_server, spawn, assert_accessible
):
    page = sign_in(builder)
    page.add_init_script("const now = Date.now; Date.now = () => now() + 3 * 3600 * 1000")
    page.goto(f"{live_server.url}/portals/")
    active, ended = (page.get_by_role("region", name=name) for name in ("Active", "Recently ended"))
    expect(active).to_contain_text("No active portals")

    page.get_by_label("Position").fill("1 999 2")
    page.get_by_label("Rank").select_option("D")
    page.get_by_label("Red: more").check()
    page.get_by_role("button", name="Spawn portal").click()
    expect(page.get_by_text("Give a y from -64 to 319")).to_be_visible()
    page.get_by_label("Position").fill("/execute in minecraft:overworld run tp @s 10.5 64.00 -35.3 90.0 4.5")
    page.keyboard.press("Enter")
    expect(active).to_contain_text("10 64 -36")
    timer = active.get_by_role("timer")
    expect(timer).to_have_text(re.compile(r"^(20:00|19:\d\d)$"))
    expect(timer).not_to_have_text(timer.inner_text())
    page.get_by_role("button", name="Mark boss defeated").click()
    expect(active.get_by_text("Boss defeated", exact=True)).to_be_visible()
    page.get_by_role("button", name="Mark cleared").click()
    expect(ended).to_contain_text("Cleared")

    doomed, _ = spawn(), spawn(rank="S", type="DOUBLE")
    expect(timer).to_have_count(2, timeout=15_000)
    Portal.objects.filter(pk=doomed.pk).update(expires_at=timezone.now())
    clock.tick()
    expect(ended).to_contain_text("Broken", timeout=15_000)
    assert_accessible(page)
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(active).to_contain_text("No active portals")

    page.get_by_role("link", name="Edit the waves").click()
    page.get_by_label("Rank E").fill("5 minecraft:spider")
    page.get_by_label("RED factor").fill("1.5")
    page.get_by_role("button", name="Save the waves").click()
    expect(page.get_by_text("5 monsters, or 8 from a RED portal")).to_be_visible()
    assert_accessible(page)


def test_bad_waves_name_their_lines_and_change_nothing(builder_client):
    before = waves_as_text()
    typed = {"E": "2 rat\nrat\n0 rat\n2 <b>", "D": "", "red_factor": "3"}
    form = builder_client.post("/portals/waves/", before | typed).context["form"]

    assert [error[:7] for error in form.errors["E"]] == ["Line 2:", "Line 3:", "Line 4:"]
    assert (
        "red_factor"
        in builder_client.post("/portals/waves/", before | {"red_factor": "0.5"}).context["form"].errors
    )
    assert waves_as_text() == before


def test_a_viewer_only_looks(client, viewer_user, spawn):
    portal = spawn()
    client.force_login(viewer_user)
    page = client.get("/portals/").text
    assert ("1 64 -3" in page, "Spawn portal" in page, "Mark cleared" in page) == (True, False, False)
    for path in "spawn", "waves", *(f"{portal.pk}/{name}" for name in ("clear", "remove", "boss-defeated")):
        assert client.post(f"/portals/{path}/").status_code == 403


def test_a_late_click_says_what_happened(builder_client, spawn, time_machine):
    portal = spawn()
    time_machine.move_to(portal.expires_at + timedelta(seconds=1))
    assert "time has run out" in builder_client.post(f"/portals/{portal.pk}/clear/", follow=True).text
    assert "removed already" in builder_client.post(f"/portals/{portal.pk + 1}/remove/", follow=True).text


def test_the_django_admin_goes_through_the_services(admin_client, world):
    root = "/admin/portals"
    admin_client.post(
        f"{root}/portal/add/", {"world": world.pk, "position": "1 64 2", "rank": "E", "type": "RED"}
    )
    portal = Portal.objects.get()
    assert admin_client.get(f"{root}/portal/{portal.pk}/change/").status_code == 200
    assert admin_client.post(f"{root}/portal/{portal.pk}/change/").status_code == 302
    for action in "defeat_boss", "clear":
        admin_client.post(f"{root}/portal/", {"action": action, "_selected_action": portal.pk})
    admin_client.post(f"{root}/portal/{portal.pk}/delete/", {"post": "yes"})
    kinds = ["spawned", "boss_defeated", "cleared", "removed"]
    assert [event.type for event in Event.objects.all()] == [f"portal.{kind}" for kind in kinds]

    Wave.objects.all().delete()
    for count in 0, 2:
        admin_client.post(f"{root}/wave/add/", {"rank": "E", "name": "rat", "count": count})
    admin_client.post(f"{root}/portalsettings/{PortalSettings.objects.get().pk}/change/", {"red_factor": 3})
    assert waves_for("E", "RED") == [{"name": "rat", "count": 6}]
