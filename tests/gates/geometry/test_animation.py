import pytest

from gates.geometry import Animation, collisions
from gates.geometry.design import Facing
from tests.gates.geometry.support import (
    PLANKS,
    block,
    bridge,
    built,
    document,
    grid,
    run,
)

ONE = {(100, 64, 100): PLANKS}
OUTWARD = (0, 0, -0.5)


def test_the_document():
    result = run(grid(1, 1, p0=(100, 64, 100), animation_duration_ticks=20), ONE)

    assert document(result) == {
        "format": 1,
        "anchor": [100, 64, 100],
        "durationTicks": 20,
        "tickRate": 1,
        "palette": ["minecraft:air", "minecraft:oak_planks"],
        "blockEntities": {},
        "closed": [[0, 0, 0, 1]],
        "beneath": [],
        "frames": [{"tick": 10, "changes": [[0, 0, 0, 1, 0], [0, 1, 0, 0, 1]]}],
        "bounds": {"min": [100, 64, 100], "max": [100, 65, 100]},
        "push": [0, 0, -0.5],
        "barriers": [],
    }


def test_a_gate_that_changes_nothing_has_no_frames():
    animation = Animation.from_json(document(run(bridge(1, 1, p0=(100, 64, 100)), ONE)))

    assert animation.frames() == []
    assert animation.pose(10**30).to_dict() == ONE
    assert collisions(animation, 0, False, [((0, 0, 0), (1, 1, 1))]) == [(None, None)]


def entity_at(y, x=0.2):
    return (x, y, 0.2), (x + 0.6, y + 0.9, 0.8)


@pytest.mark.parametrize(
    ("rate", "tick", "closing", "entity", "expected"),
    [
        # One block that rises a step at ticks 5, 15, 25 and 35.
        (1, 0, False, entity_at(66), (15, None)),
        (1, 12, False, entity_at(66), (3, None)),
        (1, 13, False, entity_at(66), (2, OUTWARD)),
        (1, 15, False, entity_at(66), (0, OUTWARD)),
        (1, 25, False, entity_at(66), (None, None)),
        (1, 0, False, entity_at(65), (5, None)),
        (1, 0, False, entity_at(66, x=1), (None, None)),
        (1, 0, False, entity_at(66, x=-0.6), (None, None)),
        (1, 40, True, entity_at(64), (36, None)),
        (1, 6, True, entity_at(64), (2, OUTWARD)),
        (1, 14, True, entity_at(66), (None, None)),
        (10, 0, False, entity_at(66), (2, OUTWARD)),
        (7, 40, True, entity_at(67), (2, OUTWARD)),
        (1, 0, False, ((-1e300,) * 3, (1e300,) * 3), (0, OUTWARD)),
    ],
)
def test_a_push_comes_at_most_two_frames_ahead(rate, tick, closing, entity, expected):
    design = grid(1, 1, travel_blocks=4, animation_duration_ticks=40, animation_tick_rate=rate)
    animation = Animation.from_json(document(run(design, built(design))))
    assert collisions(animation, tick, closing, [entity]) == [expected]


def test_water_that_comes_back_is_no_collision():
    result = run(grid(1, 1, travel_blocks=2), {(0, 64, 0): block("iron_bars[waterlogged=true]")})
    assert collisions(result.animation, 20, False, [entity_at(64)]) == [(None, None)]


def test_a_diagonal_push_has_the_same_strength():
    design = grid(2, 2, line=(1, 0, 1), face_direction=Facing.SOUTH_WEST)
    assert run(design, built(design)).animation.push == pytest.approx(
        (-(0.125**0.5), 0, 0.125**0.5), abs=1e-6
    )
