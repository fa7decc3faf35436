from io import BytesIO
from zipfile import ZipFile

from django.utils.html import strip_tags

from gates.models import GateStructure
from gates.services.design.gates import update_gate
from gates.services.places import save_world
from gates.services.play.runtime import open_gate, report_state
from tests.builds import PLANKS, STONE, fill

DOOR = fill((0, 64, 0), (2, 67, 0), PLANKS)
BARS = "minecraft:iron_bars"


def blocks_of(gate):
    snapshot = GateStructure.objects.get(pk=gate.pk).capture.snapshot
    return {cell: block.state for cell, block in snapshot.to_dict().items()}


def test_a_guessed_dimension_is_pointed_out_beside_the_data_pack(builder_client, gate, world):
    def warned():
        pages = (gate.get_absolute_url(), f"/worlds/{world.pk}/")
        return ["set its dimension key" in builder_client.get(url).text for url in pages]

    assert warned() == [False, False]
    save_world(world, {"name": "Survival"})
    assert warned() == [True, True]
    save_world(world, {"dimension_key": "minecraft:survival"})
    assert warned() == [False, False]


def test_the_page_shows_the_findings_of_the_api(builder_client, api, gate, build):
    build(DOOR | fill((0, 68, 0), (2, 68, 0), STONE))

    shown = builder_client.get(gate.get_absolute_url()).context["checked"].findings

    assert [finding.code for finding in shown] == ["OBSTRUCTED"]
    assert [finding.to_json() for finding in shown] == api.get(f"/api/gates/{gate.pk}/geometry").json()[
        "findings"
    ]


def test_the_data_pack_has_the_command_that_the_page_gives(builder_client, gate, actor):
    page = builder_client.get(gate.get_absolute_url())
    url = f"/api/datapack?worldId={gate.world_id}"

    pack = ZipFile(BytesIO(builder_client.get(url).getvalue()))

    assert f'href="{url}"' in page.text
    assert page.context["toggle_command"] in pack.read("README.txt").decode()
    update_gate(gate.pk, {"is_active": False}, actor=actor)
    assert url not in builder_client.get(gate.get_absolute_url()).text


def test_a_pending_gate_names_the_box_to_upload(builder_client, make_gate):
    text = builder_client.get(make_gate().get_absolute_url()).text

    # The 3 x 4 grid and its lift of 4, with a margin of one block.
    assert "covers -1 63 -1 to 3 72 1" in strip_tags(text)


def test_a_stale_gate_says_that_it_moves_as_before(builder_client, gate, actor):
    far = {"anchor_point": (900, 64, 0), "reference_point1": (902, 64, 0), "reference_point2": (900, 64, 1)}
    update_gate(gate.pk, far, actor=actor)

    assert "Its blocks are out of date" in builder_client.get(gate.get_absolute_url()).text


def test_the_region_in_force_follows_the_state(builder_client, gate, actor):
    update_gate(gate.pk, {"region_closed_id": "shut", "region_opened_id": "ajar"}, actor=actor)
    report_state(gate.pk, is_opened=True, actor=actor)

    assert "<code>ajar</code>" in builder_client.get(gate.get_absolute_url()).text


def test_an_open_gate_is_deleted_only_by_force(builder_client, gate, actor):
    url = f"/gates/{gate.pk}/delete/"
    assert "Delete anyway" not in builder_client.get(url).text
    open_gate(gate.pk, actor=actor)

    assert "Delete anyway" in builder_client.post(url, follow=True).text
    builder_client.post(url, {"force": "on"})

    gone = builder_client.get(gate.get_absolute_url())
    assert gone.status_code == 404
    assert "can be restored" in gone.text


def test_recapture_applies_only_what_was_shown(builder_client, gate, build):
    url = f"/gates/{gate.pk}/recapture/"
    assert "Nothing has changed" in builder_client.get(url).text
    build(DOOR | {(1, 65, 0): BARS})
    seen = builder_client.get(url).context["seen"]
    build(DOOR | {(1, 65, 0): STONE})

    again = builder_client.post(url, {"seen": seen}, follow=True)
    assert "changed since you looked" in again.text
    assert blocks_of(gate) == DOOR

    builder_client.post(url, {"seen": again.context["seen"]})
    assert blocks_of(gate) == DOOR | {(1, 65, 0): STONE}


def test_an_empty_doorway_never_replaces_the_snapshot(builder_client, gate, build):
    build(fill((0, 68, 0), (2, 71, 0), PLANKS))

    for url in (f"/gates/{gate.pk}/recapture/", f"/gates/{gate.pk}/recapture/?as-it-stands"):
        page = builder_client.get(url)
        builder_client.post(url, {"seen": page.context["seen"], "force": "on"})
        assert "The gate stays as it is" in page.text

    assert "Kept" in builder_client.post("/gates/recapture/", {"id": gate.pk}).text
    assert blocks_of(gate) == DOOR


def test_a_gate_that_only_looks_lifted_can_be_read_as_it_stands(builder_client, build, make_gate):
    wall = fill((0, 68, 0), (2, 72, 0), STONE)
    build(DOOR | wall)
    gate, shortened = make_gate(), fill((0, 66, 0), (2, 67, 0), PLANKS)
    build(shortened | wall)
    url = f"/gates/{gate.pk}/recapture/"
    assert "?as-it-stands" in builder_client.get(url).text

    builder_client.post(
        f"{url}?as-it-stands", {"seen": builder_client.get(f"{url}?as-it-stands").context["seen"]}
    )

    assert blocks_of(gate) == shortened
