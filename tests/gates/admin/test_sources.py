from gates.models.sources import WorldImport, WorldLink, WorldSection
from gates.services.worlds.world_blocks import world_view
from tests.builds import STONE
from tests.world_files import one_block_region, state_at


def test_an_import_is_moved_and_removed_through_the_services(admin_client, world, build):
    build({(-16, 48, -16): STONE})
    url = f"/admin/gates/worldimport/{WorldImport.objects.get().pk}"
    for page in (
        f"{url}/change/",
        f"{url}/delete/",
        "/admin/gates/worldimport/?q=b",
        "/admin/gates/worldsection/",
    ):
        assert admin_client.get(page).status_code == 200

    assert (
        "outside any world"
        in admin_client.post(f"{url}/change/", {"min_x": 0, "min_y": 9000, "min_z": 0}).text
    )
    admin_client.post(f"{url}/change/", {"min_x": 1, "min_y": 2, "min_z": 3})
    assert state_at(world_view(world), (1, 2, 3)) == STONE

    admin_client.post(f"{url}/delete/", {"post": "yes"})
    assert not WorldSection.objects.exists()


def test_a_world_with_imports_can_be_deleted(admin_client, world, build):
    build({})
    admin_client.post(f"/admin/gates/world/{world.pk}/delete/", {"post": "yes"})
    assert WorldImport.objects.get().world is None


def test_a_link_obeys_the_root(admin_client, world, settings, tmp_path):
    settings.WORLDS_ROOT = tmp_path
    (tmp_path / "r.0.0.mca").write_bytes(one_block_region(STONE))
    url = "/admin/gates/worldlink/add/"
    assert "lies outside" in admin_client.post(url, {"world": world.pk, "folder": ".."}).text
    admin_client.post(url, {"world": world.pk, "folder": "."})
    assert WorldLink.objects.get().world == world
