from itertools import product

import pytest

from gates.blocks.view import WorldView
from gates.blocks.volume import Box
from gates.scenes.surroundings import MAX_SIZE, surroundings
from tests.builds import volume_of

BLOCKS = {(-3, 64, -1): "minecraft:stone", (-3, 65, 2): "minecraft:oak_planks", (1, 64, 2): "minecraft:stone"}
AROUND = Box((-8, 60, -8), (8, 70, 8))


def decode(answer):
    runs = answer["runs"]
    flat = [index for index, count in zip(runs[::2], runs[1::2], strict=True) for _ in range(count)]
    cells = product(*(range(a, b + 1) for a, b in zip(*answer["box"].values(), strict=True)))
    return {cell: answer["palette"][index]["state"] for cell, index in zip(cells, flat, strict=True) if index}


def test_the_route_serves_the_blocks_around_a_point(client, viewer_user, world, build):
    build(BLOCKS, AROUND)
    client.force_login(viewer_user)
    answer = client.get(f"/worlds/{world.pk}/scene", {"min": "0,64,0", "max": "0,64,0"}).json()
    assert decode(answer) == BLOCKS


@pytest.mark.parametrize("query", [{}, {"min": "1,2", "max": "1,2,3"}, {"min": "0,0,0", "max": "1e99,0,0"}])
def test_the_route_refuses_what_is_no_box(builder_client, world, query):
    assert builder_client.get(f"/worlds/{world.pk}/scene", query).status_code == 400


def test_a_vast_box_is_cut_down_to_where_its_blocks_are():
    view = WorldView.of(volume_of(BLOCKS, AROUND))
    answer = surroundings(view, Box((-8, -64, -8), (5000, 447, 5000)))
    assert decode(answer) == BLOCKS
    assert Box(*map(tuple, answer["covered"].values())).size == MAX_SIZE


def test_an_unknown_place_has_no_box():
    assert surroundings(WorldView.of(), AROUND)["box"] is None
