from dataclasses import astuple

import pytest
from django.test import Client

from gates.models import AccessGrant, District, Domain, GateStructure, World
from gates.models.deleted import DeletedGate
from gates.services.design.gates import delete_gate, update_gate
from gates.services.design.snapshots import recapture_gate
from gates.services.play.runtime import open_gate, set_lock
from tests.builds import PLANKS, STONE, fill
from tests.wizard.driving import Tab

FAR = {"anchor_point": (900, 64, 0), "reference_point1": (902, 64, 0), "reference_point2": (900, 64, 1)}


@pytest.fixture
def restore(builder_client):
    """Return a function that opens a version's page and sends its form, with some values changed."""

    def restore(record, **values):
        url = f"/gates/{record.id}/history/{record.history_id}/"
        initial = builder_client.get(url).context["form"].initial
        sent = {name: value for name, value in (initial | values).items() if value is not None}
        return builder_client.post(url, sent, follow=True)

    return restore


def last_of(gate):
    return GateStructure.history.filter(id=gate.pk).order_by("history_id").last()


def test_changes_are_told_in_words_with_their_author(builder_client, api, gate):
    changes = {"animationDurationTicks": 30, "isActive": False, "scanMaterialWhitelist": ["oak_planks"]}
    api.put(f"/api/gates/{gate.pk}", changes)

    response = builder_client.get(f"/gates/{gate.pk}/history/")

    assert {(c.label, c.before, c.after) for c in response.context["entries"][0]["changes"]} == {
        ("Duration in ticks", "60 (3 s)", "30 (1.5 s)"),
        ("Active", "Yes", "No"),
        ("Material whitelist", "None", "Oak planks"),
    }
    assert "by key admin through the API" in response.text


def test_access_list_changes_from_every_door_stand_among_the_versions(builder_client, admin_user, api, gate):
    url = f"/api/gates/{gate.pk}/grants"
    grant_id = api.post(url, {"player": "Alex", "expiresAt": "2040-01-31T19:00:00+01:00"}).json()["id"]
    api.put(f"{url}/{grant_id}", {"canOpen": True})  # Changes nothing.
    api.put(f"/api/gates/{gate.pk}", {"healthMax": 9})
    builder_client.post(f"/gates/{gate.pk}/access/{grant_id}/", {"player": "Alex", "can_open": "on"})
    tab = Tab(builder_client).open(f"/wizard/edit/{gate.pk}/?step=5")
    tab.press(**{f"grant-{grant_id}-player": "Kai"}).press()
    admin = Client()
    admin.force_login(admin_user)
    admin.post(f"/admin/gates/accessgrant/{grant_id}/delete/", {"post": "yes"})

    response = builder_client.get(f"/gates/{gate.pk}/history/")

    guest, nobody = "May open and close until 2040-01-31 18:00 UTC", "Not on the list"
    assert [(e["door"], *map(astuple, e["changes"])) for e in response.context["entries"][:-1]] == [
        ("in the Django admin", ("Kai", "May open", nobody)),
        ("in the wizard", ("Alex", "May open", nobody), ("Kai", nobody, "May open")),
        ("on these pages", ("Alex", guest, "May open")),
        ("through the API", ("Maximum health", "500", "9")),
        ("through the API", ("Alex", nobody, guest)),
    ]
    assert "Access list changed</strong> by key admin" in builder_client.get("/gates/history/").text


def test_an_earlier_design_comes_back_with_its_blocks(restore, gate, build, actor):
    first = last_of(gate)
    build(fill((0, 64, 0), (2, 67, 0), PLANKS) | {(1, 65, 0): "minecraft:air"})
    update_gate(gate.pk, {"geometry_height": 3, "health_max": 9, "is_active": False}, actor=actor)

    restore(first)

    restored = GateStructure.objects.get()
    assert (restored.geometry_height, restored.health_max, restored.is_active) == (4, 500, False)
    assert (restored.snapshots.count(), restored.animation_id) == (12, gate.animation_id)


def test_restoring_an_open_gate_needs_force(restore, gate, actor):
    first = last_of(gate)
    update_gate(gate.pk, {"travel_blocks": 2}, actor=actor)
    open_gate(gate.pk, actor=actor)

    assert "would strand its blocks" in restore(first).text
    restore(first, force="on")

    assert GateStructure.objects.get().travel_blocks is None


def test_a_restore_does_not_undo_an_edit_that_it_has_not_shown(restore, gate, actor):
    first = last_of(gate)
    update_gate(gate.pk, {"health_max": 9}, actor=actor)

    assert "changed meanwhile" in restore(first, seen_revision=1).text
    assert GateStructure.objects.get().health_max == 9


def test_a_deleted_gate_comes_back_as_itself(restore, builder_client, gate, actor):
    AccessGrant.objects.create(gate=gate, player="Alex", can_close=False, expires_at="2040-01-01T00:00Z")
    set_lock(gate.pk, locked=True, actor=actor)
    delete_gate(gate.pk, actor=actor)
    (entry,) = builder_client.get("/gates/deleted/").context["entries"]

    restore(entry["record"])

    back = GateStructure.objects.get()
    assert (back.pk, back.slug, back.animation_id) == (gate.pk, gate.slug, gate.animation_id)
    assert back.is_active and back.is_locked
    assert [(g.player, g.can_close, g.expires_at.year) for g in back.grants.all()] == [("Alex", False, 2040)]
    assert not DeletedGate.objects.exists()
    assert "restored this gate meanwhile" in restore(entry["record"], seen_revision=None).text


def test_a_taken_name_can_be_changed(restore, gate, make_gate, actor):
    delete_gate(gate.pk, actor=actor)
    make_gate(**FAR)

    assert "Choose another name" in restore(last_of(gate)).context["form"].errors["name"][0]
    restore(last_of(gate), name="Old portcullis")

    assert GateStructure.objects.get(pk=gate.pk).name == "Old portcullis"


def test_taken_cells_lead_to_the_gate_that_has_them(restore, gate, make_gate, actor):
    delete_gate(gate.pk, actor=actor)
    usurper = make_gate(name="Usurper")

    response = restore(last_of(gate))

    assert f'href="/gates/{usurper.pk}/">Usurper</a>' in response.text
    assert list(GateStructure.objects.all()) == [usurper]


def test_a_gate_whose_place_is_gone_moves_to_another(restore, builder_client, make_gate, actor):
    gate = make_gate()
    delete_gate(gate.pk, actor=actor)
    for model in (District, Domain, World):
        model.objects.all().delete()
    realm = Domain.objects.create(name="Realm", world=World.objects.create(name="second"))
    keep = District.objects.create(name="Keep", domain=realm)

    assert "Its district has been deleted" in restore(last_of(gate)).text
    restore(last_of(gate), district=keep.pk)

    assert GateStructure.objects.get(pk=gate.pk).world.name == "second"
    assert "Deleted since" in builder_client.get(f"/gates/{gate.pk}/history/").text


def test_a_doorway_that_was_walled_up_keeps_the_gate_inactive(restore, gate, build, actor):
    delete_gate(gate.pk, actor=actor)
    build(fill((0, 64, 0), (2, 67, 0), STONE))

    assert "other blocks stand in 12 of its cells" in restore(last_of(gate)).text
    assert not GateStructure.objects.get().is_active


def test_a_stale_version_does_not_get_the_blocks_of_an_older_design(restore, gate, actor):
    update_gate(gate.pk, FAR, actor=actor)
    recapture_gate(gate.pk, actor=actor)
    delete_gate(gate.pk, actor=actor)

    restore(last_of(gate))

    assert GateStructure.objects.get().capture_status == "PENDING"
