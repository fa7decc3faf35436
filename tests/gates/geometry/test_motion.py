from dataclasses import replace
from itertools import product

import pytest

from gates.geometry import BlockSet, DesignError, rebuild
from gates.geometry.design import Facing, GateType, Motion, OpenDirection
from tests.gates.geometry.support import (
    CORNER_STEPS,
    IRON,
    PLANKS,
    STONE,
    block,
    box,
    bridge,
    built,
    codes,
    document,
    doors,
    fill,
    found,
    grid,
    opened,
    parts,
    played,
    replay,
    run,
    shifted,
    site_of,
)

LEAVES = box((0, 64, 0), (5, 66, 0))
SLANT = {"line": (1, 0, 1), "face_direction": Facing.NORTH_EAST}


def test_a_portcullis_at_negative_coordinates():
    world = box((-3, -2, -17), (-1, 1, -17))
    result = run(grid(3, 4, p0=(-3, -2, -17)), world)

    assert result.block_count == 12
    assert played(result, world) == box((-3, 2, -17), (-1, 5, -17))


@pytest.mark.parametrize("size", [1, 2])
def test_small_gates_rise_by_their_height(size):
    design = grid(size, size)
    assert opened(design, built(design)) == box((0, 64 + size, 0), (size - 1, 63 + 2 * size, 0))


def test_the_pace_of_a_slide():
    design, world = grid(1, 1, travel_blocks=5, animation_duration_ticks=50), {(0, 64, 0): PLANKS}

    def heights(rate):
        frames = replay(document(run(replace(design, animation_tick_rate=rate), world)), world)
        return [(tick, min(after)[1] - 64) for tick, after in frames]

    assert heights(3) == [(6, 1), (15, 2), (27, 3), (36, 4), (45, 5)]
    assert heights(1) == [(5, 1), (15, 2), (25, 3), (35, 4), (45, 5)]
    assert heights(40) == [(40, 4), (50, 5)]
    assert heights(10**30) == [(50, 5)]


@pytest.mark.parametrize(
    ("design", "offset"),
    [
        (grid(3, 4, open_direction=OpenDirection.DOWN), (0, -4, 0)),
        (grid(3, 1, 3, kind=GateType.TRAP), (0, -1, 0)),
        (grid(3, 4, motion_type=Motion.LATERAL), (3, 0, 0)),
        (grid(3, 4, motion_type=Motion.LATERAL, line=(-1, 0, 0)), (-3, 0, 0)),
        (
            grid(3, 4, motion_type=Motion.LATERAL, open_direction=OpenDirection.LEFT, travel_blocks=7),
            (-7, 0, 0),
        ),
        (grid(3, 4, 2, motion_type=Motion.LATERAL, **SLANT), (3, 0, 3)),
        (grid(6, 2, 2, motion_type=Motion.LATERAL, line=(3, 0, 1)), (6, 0, 2)),
    ],
)
def test_a_slide_moves_as_one_piece(design, offset):
    world = built(design)
    assert opened(design, world) == {shifted(cell, offset): PLANKS for cell in world}


def test_right_is_the_facing_turned_clockwise_for_a_fill():
    design = fill((0, 64, 0), motion_type=Motion.LATERAL, face_direction=Facing.EAST)
    assert opened(design, box((0, 64, 0), (0, 64, 1))) == box((0, 64, 2), (0, 64, 3))


def test_a_uniform_portcullis_writes_only_what_differs():
    design = grid(20, 25)
    assert sum(len(frame["changes"]) for frame in document(run(design, built(design)))["frames"]) == 1000


@pytest.mark.parametrize("side", [(0, 0, 1), (0, 0, -1), (0, 1, 0)])
def test_a_drawbridge_falls_outward_and_comes_back(side):
    world = box((0, 64, 0), (2, 68, 0))
    result = run(bridge(3, 5, side=side), world)
    deck = played(result, world)

    assert deck == box((0, 64, -4), (2, 64, 0))
    assert played(result, deck, closing=True) == world


def test_a_drawbridge_inward_and_by_half_a_turn():
    world = box((0, 64, 0), (2, 68, 0))

    assert opened(bridge(3, 5, open_direction=OpenDirection.INWARD), world) == box((0, 64, 0), (2, 64, 4))
    assert opened(bridge(3, 5, rotation_max_angle_degrees=180), world) == box((0, 60, 0), (2, 64, 0))


def test_a_thick_drawbridge_keeps_every_block():
    world = box((0, 64, 0), (2, 68, 1)) | {(0, 67, 1): IRON}
    assert opened(bridge(3, 5, 2), world) == box((0, 64, -4), (2, 65, 0)) | {(0, 65, -3): IRON}


def test_a_lowered_diagonal_drawbridge_is_one_deck():
    design = bridge(6, 8, **SLANT)
    # Six steps along the line, and every layer within seven and a half blocks of the hinge.
    deck = {(x, 64, z) for x, z in product(range(-20, 20), repeat=2) if 0 <= x + z < 12 and 0 <= x - z <= 10}

    assert set(opened(design, built(design))) == deck


def test_a_window_stays_open_in_a_diagonal_deck():
    design = bridge(5, 8, **SLANT)
    world = built(design)
    whole = opened(design, world)
    del world[2, 67, 2]

    assert whole.keys() - opened(design, world).keys() == {(4, 64, 0)}


def test_gaps_between_slats_stay_in_every_frame():
    world = {cell: PLANKS for cell in box((0, 64, 0), (4, 72, 0)) if cell[0] % 2 == 0}
    assert all(
        {x for x, _, _ in after} == {0, 2, 4}
        for _, after in replay(document(run(bridge(5, 9), world)), world)
    )


def test_a_crossbar_and_the_trim_at_the_tip_are_in_every_frame():
    world = box((0, 64, 0), (0, 71, 0)) | box((2, 64, 0), (2, 71, 0)) | {(1, 66, 0): PLANKS}
    world |= {(0, 71, 0): IRON}
    for _, after in replay(document(run(bridge(3, 8), world)), world):
        assert IRON in after.values()
        assert len(parts(after, CORNER_STEPS)) == 1


@pytest.mark.parametrize("design", [doors((0, 64, 0), (5, 64, 0)), grid(6, 3, kind=GateType.DOUBLE_DOORS)])
def test_touching_leaves_part_and_swing_outward(design):
    assert opened(design, LEAVES) == box((0, 64, -2), (0, 66, 0)) | box((5, 64, -2), (5, 66, 0))


@pytest.mark.parametrize(
    ("more", "left", "right"),
    [
        ({"open_direction": OpenDirection.INWARD}, 2, 2),
        ({"face_direction": Facing.SOUTH}, 2, 2),
        ({"mirror_rotation": False}, -2, 2),
    ],
)
def test_which_way_the_tips_go(more, left, right):
    assert {(0, 64, left), (5, 64, right)} <= opened(doors((0, 64, 0), (5, 64, 0), **more), LEAVES).keys()


def test_seeds_against_the_grids_direction_still_swing_outward():
    seeds = {"left_door_seed_block": (5, 64, 0), "right_door_seed_block": (0, 64, 0)}
    assert {(0, 64, -2), (5, 64, -2)} <= opened(
        grid(6, 3, kind=GateType.DOUBLE_DOORS, **seeds), LEAVES
    ).keys()


def test_the_middle_column_goes_left():
    after = opened(doors((0, 64, 0), (4, 64, 0)), box((0, 64, 0), (4, 64, 0)))
    assert after == box((0, 64, -2), (0, 64, 0)) | box((4, 64, -1), (4, 64, 0))


def test_where_thick_leaves_meet_the_left_wins():
    world = box((0, 64, 0), (0, 64, 2), IRON) | box((2, 64, 0), (2, 64, 2))
    assert opened(doors((0, 64, 0), (2, 64, 0)), world) == box((0, 64, 0), (2, 64, 0), IRON)


@pytest.mark.parametrize("slant", [{}, SLANT])
def test_mirrored_doors_are_mirror_images_in_every_frame(slant):
    design = grid(10, 1, kind=GateType.DOUBLE_DOORS, **slant)
    world = built(design)
    for _, after in replay(document(run(design, world)), world):
        assert {(9 - z, y, 9 - x) if slant else (9 - x, y, z) for x, y, z in after} == set(after)


def test_states_turn_with_their_leaf_from_45_degrees():
    stairs = "oak_stairs[facing={},half=top,shape=outer_left]".format
    world = dict.fromkeys([(0, 64, 0), (3, 64, 0)], block(stairs("north")))

    assert opened(doors(*world, rotation_max_angle_degrees=44), world) == world
    turned = {(0, 64, 0): block(stairs("west")), (3, 64, 0): block(stairs("east"))}
    assert opened(doors(*world, rotation_max_angle_degrees=45), world) == turned


@pytest.mark.parametrize(
    ("more", "facing"),
    [({}, "north"), ({"open_direction": OpenDirection.INWARD}, "south"), (SLANT, "north")],
)
def test_states_tip_outward_or_anticlockwise_of_it(more, facing):
    after = opened(bridge(1, 1, **more), {(0, 64, 0): block("end_rod[facing=up]")})
    assert after == {(0, 64, 0): block(f"end_rod[facing={facing}]")}


def test_what_cannot_tip_stays_and_a_door_becomes_the_fallback():
    slab, door = block("oak_slab[type=top]"), block("oak_door[half=lower]")
    world = {(0, 65, 0): slab, (1, 65, 0): door, (2, 65, 0): PLANKS}
    result = run(bridge(3, 2), world)

    assert found(result, "CANNOT_TIP").positions == [(0, 65, 0), (1, 65, 0)]
    assert played(result, world) == {(0, 64, -1): slab, (1, 64, -1): STONE, (2, 64, -1): PLANKS}
    assert "CANNOT_TIP" not in codes(run(bridge(3, 2, rotation_max_angle_degrees=30), world))


def test_a_bridges_arrows_are_arcs_from_its_tip():
    design = bridge(3, 5)
    ways = run(design, built(design)).paths
    assert [(way[0], way[-1]) for way in ways] == [((x, 68.5, 0.5), (x, 64.5, -3.5)) for x in (0.5, 2.5)]


@pytest.mark.parametrize(
    ("design", "world", "closed"),
    [
        (grid(3, 4, p0=(0, 68, 0)), box((0, 68, 0), (2, 71, 0)), box((0, 64, 0), (2, 67, 0))),
        (
            bridge(3, 1, 5, side=(0, 0, -1)),
            box((0, 64, -4), (2, 64, 0), block("oak_log[axis=z]")),
            box((0, 64, 0), (2, 68, 0), block("oak_log[axis=y]")),
        ),
        (
            doors((0, 64, 0), (5, 64, 0), scan_gate_plane=True),
            box((0, 64, -2), (0, 66, 0)) | box((5, 64, -2), (5, 66, 0)),
            LEAVES,
        ),
        (
            doors((0, 64, 0), (3, 64, 3), face_direction=Facing.NORTH_EAST),
            dict.fromkeys([(0, 64, 0), (1, 64, -1), (3, 64, 3), (4, 64, 2)], PLANKS),
            {(n, 64, n): PLANKS for n in range(4)},
        ),
    ],
)
def test_a_gate_captured_open_derives_its_closed_pose(design, world, closed):
    result = run(replace(design, captured_open=True), world)

    assert codes(result) == []
    assert result.snapshot.to_dict() == played(result, world, closing=True) == closed
    assert played(result, closed) == world


def test_open_leaves_that_would_overlap_when_closed_are_refused():
    world = box((0, 64, -3), (0, 64, 0)) | box((4, 64, -3), (4, 64, 0))
    with pytest.raises(DesignError) as raised:
        run(doors((0, 64, 0), (4, 64, 0), captured_open=True), world)
    assert list(raised.value.errors) == ["captured_open"]


@pytest.mark.parametrize(
    ("leaf", "right"),
    [
        ([(x, 64, 0) for x in range(7)], (14, 64, 1)),
        ([(x, 64, x // 2) for x in range(7)], (14, 64, 7)),
        ([(x, 64, (x + 1) // 2) for x in range(7)], (14, 64, 7)),
        ([(x, 64, x) for x in range(7)], (14, 64, 15)),
    ],
)
def test_a_leaf_holds_together_however_it_steps_along_the_line_between_the_seeds(leaf, right):
    world = dict.fromkeys(leaf, PLANKS)
    design = doors((0, 64, 0), right, rotation_max_angle_degrees=180, animation_duration_ticks=180)
    for _, after in replay(document(rebuild(design, BlockSet.of(world), site_of(world))), world):
        assert len(parts(after, CORNER_STEPS)) == 1


@pytest.mark.parametrize("line", [(2, 0, 1), (5, 0, -3), (4, 0, 3)])
@pytest.mark.parametrize("width", range(2, 8))
def test_a_slanted_slide_captured_open_returns_to_where_it_was(line, width):
    design = grid(width, 1, 3, line=line, motion_type=Motion.LATERAL, captured_open=True)
    world = built(design)
    result = run(design, world)
    assert played(result, result.snapshot.to_dict()) == world
