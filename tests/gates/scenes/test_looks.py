from io import BytesIO

import pytest
from PIL import Image

from gates.blocks.catalogue import catalogue
from gates.scenes.looks import look_of
from gates.scenes.thumbnail import render_thumbnail


def covers(state, x, y, z):
    parts = look_of(f"minecraft:{state}").parts
    return any(p.x0 < x < p.x1 and p.y0 < y < p.y1 and p.z0 < z < p.z1 for p in parts)


def test_every_block_has_a_look_for_each_value_of_its_properties():
    for block in catalogue().values():
        changed = [
            f"{block.id}[{name}={value}]" for name, values in block.properties.items() for value in values
        ]
        for look in map(look_of, [block.id, *changed]):
            assert bool(look.parts) == (look.body != "none"), look.state
            assert all(p.x0 < p.x1 and p.y0 < p.y1 and p.z0 < p.z1 and p.color for p in look.parts), (
                look.state
            )


@pytest.mark.parametrize(
    ("state", "solid", "empty"),
    [
        ("oak_slab[type=top]", (8, 12, 8), (8, 4, 8)),
        ("oak_stairs[facing=east]", (12, 12, 4), (4, 12, 4)),
        ("oak_stairs[facing=south,half=top]", (4, 4, 12), (4, 4, 4)),
        ("oak_stairs[facing=north,shape=outer_left]", (4, 12, 4), (12, 12, 4)),
        ("oak_stairs[facing=north,shape=inner_right]", (12, 12, 12), (4, 12, 12)),
        ("oak_fence[west=true]", (1, 7, 8), (15, 7, 8)),
        ("iron_bars[east=true]", (13, 2, 8), (11, 2, 8)),
        ("glass_pane[east=true]", (11, 2, 8), (3, 2, 8)),
        ("oak_door[facing=east]", (1, 8, 8), (15, 8, 8)),
        ("oak_trapdoor[half=top]", (8, 15, 8), (8, 1, 8)),
        ("wall_torch[facing=south]", (8, 6, 1), (8, 6, 15)),
        ("snow[layers=many]", (8, 1, 8), (8, 3, 8)),
    ],
)
def test_shapes_follow_their_state(state, solid, empty):
    assert covers(state, *solid) and not covers(state, *empty)


def test_a_block_of_a_mod_is_a_cube():
    assert look_of("mod:thing[facing=up]").to_json()["cube"]


def test_a_thumbnail_shows_blocks_in_their_colours_the_right_way_up():
    blocks = [((-900, 1, 5), "minecraft:red_wool"), ((-900, 0, 5), "minecraft:blue_wool")]
    image = Image.open(BytesIO(render_thumbnail(blocks, size=100)))
    upper, lower = image.getpixel((42, 38)), image.getpixel((42, 75))
    assert (image.format, image.size, image.getpixel((0, 0))[3]) == ("PNG", (100, 100), 0)
    assert upper[0] > 2 * upper[2] and lower[2] > 2 * lower[0]


def test_a_thumbnail_of_nothing_is_clear():
    assert Image.open(BytesIO(render_thumbnail([]))).getbbox() is None
