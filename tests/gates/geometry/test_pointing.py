from dataclasses import replace
from itertools import product

import pytest

from gates.geometry import Design, capture, suggest_grid
from gates.geometry.design import Facing, GateType, Motion
from tests.gates.geometry.support import (
    STONE,
    box,
    built,
    codes,
    grid,
    nowhere,
    run,
    shifted,
    site_of,
)


def suggested(a, b, world=None, viewer=None):
    design = Design(**suggest_grid(a, b, site_of(world).view if world is not None else None, viewer))
    assert "FACING_MISMATCH" not in codes(capture(design, nowhere()))
    return design


@pytest.mark.parametrize(
    "size", [(3, 4, 1), (1, 4, 5), (6, 4, 2), (2, 5, 7), (4, 1, 4), (3, 2, 7), (1, 1, 1), (1, 3, 1)]
)
def test_any_two_opposite_corners_give_the_box(size):
    high = shifted((-3, 63, -3), size)
    world = box((-2, 64, -2), high)
    ends = list(zip((-2, 64, -2), high, strict=True))
    for picks, seen in product(product((0, 1), repeat=3), (world, None)):
        a, b = (tuple(end[pick ^ flip] for end, pick in zip(ends, picks, strict=True)) for flip in (0, 1))
        assert built(suggested(a, b, seen)) == world


@pytest.mark.parametrize(
    ("viewer", "facing", "p0"),
    [
        ((2, 70, -9), Facing.NORTH, (0, 64, 0)),
        ((2, 70, 9), Facing.SOUTH, (5, 64, 1)),
        (None, Facing.NORTH, (0, 64, 0)),
    ],
)
def test_an_upright_gate_faces_the_viewer_and_starts_at_its_front(viewer, facing, p0):
    design = suggested((5, 68, 0), (0, 64, 1), viewer=viewer)
    assert (design.face_direction, design.anchor_point) == (facing, p0)


@pytest.mark.parametrize("depth", [1, 2, 3])
@pytest.mark.parametrize("seen", [True, False])
def test_a_diagonal_gate(depth, seen):
    world = built(grid(6, 5, depth, line=(1, 0, 1)))
    far = max(world, key=lambda cell: (cell[2], cell[0] + cell[2] if depth == 2 else -cell[0], cell[1]))
    design = suggested((0, 64, 0), far, world if seen else None, viewer=(20, 64, -20))

    assert (built(design), design.face_direction) == (world, Facing.NORTH_EAST)


def test_the_world_tells_a_square_pillar_from_a_diagonal_and_finds_other_slopes():
    pillar, slope = box((0, 64, 0), (2, 68, 2)), built(grid(9, 4, line=(8, 0, 3)))

    assert built(suggested((0, 64, 0), (2, 68, 2), pillar)) == pillar
    assert built(suggested((0, 64, 0), (8, 67, 3), slope)) == slope


def test_a_lowered_bridge_is_hinged_at_the_gatehouse():
    deck = box((0, 64, -6), (2, 64, 0))
    world = deck | box((-3, 64, 1), (-1, 70, 1), STONE) | box((3, 64, 1), (5, 70, 1), STONE)
    design = suggested((0, 64, -6), (2, 64, 0), world)
    design = replace(design, gate_type=GateType.DRAWBRIDGE, motion_type=Motion.ROTATION, captured_open=True)

    assert design.face_direction == Facing.NORTH
    assert run(design, world).snapshot.to_dict() == box((0, 64, 0), (2, 70, 0))


def test_without_a_wall_a_deck_is_hinged_at_the_first_corner():
    design = suggested((0, 64, 0), (6, 64, 2))
    assert (design.anchor_point, design.geometry_width, design.face_direction) == ((0, 64, 0), 3, Facing.EAST)


def test_corners_far_apart_are_left_to_the_limits():
    design = suggested((0, 0, 0), (10**6, 200, 10**5), {})
    assert codes(capture(design, nowhere())) == ["TOO_LARGE"]
