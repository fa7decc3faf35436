"""How the map reads a world's blocks."""

import numpy as np
import pytest

from gates.blocks.view import WorldView
from gates.blocks.volume import Box
from gates.triggers.terrain import TILE, busiest_floor, tile, tile_box
from tests.builds import SITE, STONE, fill, volume_of

NO_GATES = np.empty((0, 3), dtype=np.int64)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        ({63: "stone"}, ("walkable", "Stone", 0)),
        ({63: "stone", 64: "poppy", 65: "wall_torch"}, ("walkable", "Stone", 0)),
        ({63: "stone", 64: "red_carpet", 66: "stone"}, ("walkable", "Stone", 0)),
        ({63: "stone", 64: "oak_door[half=lower]", 65: "oak_door[half=upper]"}, ("walkable", "Stone", 0)),
        ({63: "stone", 64: "oak_fence"}, ("solid", "Oak fence", 0)),
        ({63: "stone", 65: "glass"}, ("solid", "Glass", 0)),
        ({63: "stone", 64: "water"}, ("water", "Water", 0)),
        ({61: "water"}, ("water", "Water", 2)),
        ({63: "lava"}, ("lava", "Lava", 0)),
        ({62: "sand"}, ("drop", "Sand", 1)),
        ({50: "sand"}, ("drop", "", 0)),
    ],
)
def test_a_column_is_judged_with_the_feet_at_64(column, expected):
    view = WorldView.of(volume_of({(-3, y, 5): f"minecraft:{name}" for y, name in column.items()}))
    answer = tile(view, tile_box(-1, 64, 0), NO_GATES)

    entry = answer["palette"][answer["cells"][(TILE - 3) * TILE + 5]]
    assert (entry["ground"], entry["block"], entry["depth"]) == expected
    assert answer["palette"][answer["cells"][0]]["ground"] == "unknown"


def test_a_gate_shows_at_its_own_elevation(builder_client, gate, world):
    def gate_columns(y):
        answer = builder_client.get(f"/triggers/map/{world.pk}/?at=5,{y},5").json()
        return [
            divmod(n, TILE)
            for n, at in enumerate(answer["cells"])
            if answer["palette"][at]["ground"] == "gate"
        ]

    assert gate_columns(64) == [(0, 0), (1, 0), (2, 0)]
    assert gate_columns(70) == []


def test_the_map_opens_on_the_largest_floor():
    floors = fill((0, 70, 0), (9, 70, 9), STONE) | fill((0, 80, 0), (2, 80, 2), STONE)
    assert busiest_floor(WorldView.of(volume_of(floors)), Box((0, 50, 0), (10, 90, 10))) == (5, 71, 5)
    assert busiest_floor(WorldView.of(volume_of({})), SITE)[1] == 71
