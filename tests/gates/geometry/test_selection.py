from dataclasses import replace
from itertools import product

import pytest

from gates.blocks.volume import Box
from gates.geometry import basis_of, capture
from gates.geometry.design import Facing, GateType, TileEntityPolicy
from tests.gates.geometry.support import (
    FACE_STEPS,
    IRON,
    PLANKS,
    STONE,
    WATER,
    block,
    box,
    bridge,
    built,
    cells_of,
    codes,
    document,
    doors,
    fill,
    found,
    grid,
    nowhere,
    opened,
    parts,
    run,
    shifted,
)

DIAGONAL = {"p0": (100, 64, 100), "line": (5, 0, -5), "side": (0, 0, -1), "face_direction": Facing.NORTH_EAST}
DOOR = box((0, 64, 0), (2, 67, 0))
FLOOR = box((-15, 63, -15), (15, 63, 15), STONE)


def test_a_diagonal_grid_has_every_cell_and_ends_at_p1():
    assert set(built(grid(6, 8, **DIAGONAL))) == {
        (100 + n, y, 100 - n) for n in range(6) for y in range(64, 72)
    }


def test_a_facing_along_the_line_takes_p2s_side_and_suggests_it():
    design = grid(6, 8, **DIAGONAL)
    fix = found(capture(design, nowhere()), "FACING_MISMATCH").fix

    assert basis_of(design).outward == pytest.approx((-(0.5**0.5), 0, -(0.5**0.5)))
    assert fix.values == {"face_direction": Facing.NORTH_WEST}
    assert "FACING_MISMATCH" not in codes(capture(replace(design, **fix.values), nowhere()))


@pytest.mark.parametrize(("line", "warns"), [((12, 0, 5), True), ((5, 0, 2), False), ((-1, 0, 0), False)])
def test_the_facing_may_be_off_by_22_and_a_half_degrees(line, warns):
    assert ("FACING_MISMATCH" in codes(capture(grid(3, 3, line=line), nowhere()))) == warns


def test_height_goes_up_with_p0_and_p1_swapped():
    assert built(grid(3, 4, p0=(2, 64, 0), line=(-2, 0, 0))) == DOOR


def test_diagonal_layers_alternate_the_axis_steps_starting_toward_p1():
    assert set(built(grid(1, 1, 4, **DIAGONAL))) == {
        (100, 64, 100),
        (100, 64, 99),
        (99, 64, 99),
        (99, 64, 98),
    }


@pytest.mark.parametrize("line", [(1, 0, 0), (3, 0, 3), (7, 0, 2), (-3, 0, 8), (-5, 0, -4), (2, 0, -1)])
@pytest.mark.parametrize("turn", [1, -1])
def test_any_slope_selects_distinct_cells_without_gaps(line, turn):
    width = max(map(abs, line)) + 1
    cells = set(built(grid(width, 2, 4, line=line, side=(-turn * line[2], 0, turn * line[0]))))

    assert len(cells) == width * 2 * 4
    assert shifted((0, 64, 0), line) in cells
    assert len(parts(cells, FACE_STEPS)) == 1


def test_p2_above_sends_depth_outward_and_p2_below_sends_height_down():
    assert built(grid(2, 3, 2, side=(0, 5, 0))) == box((0, 64, -1), (1, 66, 0))
    assert built(grid(2, 3, side=(0, -1, 0))) == box((0, 62, 0), (1, 64, 0))


@pytest.mark.parametrize(
    "lists",
    [
        {"scan_material_whitelist": ("minecraft:oak_planks",)},
        {"scan_material_blacklist": ("minecraft:stone",)},
    ],
)
def test_the_lists_leave_an_arch_behind(lists):
    result = run(grid(3, 4, **lists), DOOR | {(0, 67, 0): STONE, (2, 67, 0): STONE})

    assert (result.cell_count, result.block_count, result.materials) == (
        12,
        10,
        [("minecraft:oak_planks", 10)],
    )


def test_a_list_knows_a_blocks_older_name():
    design = grid(1, 1, scan_material_whitelist=("minecraft:iron_chain",))
    assert run(design, {(0, 64, 0): block("chain[axis=y]")}).block_count == 1


def test_air_and_liquids_are_never_part_of_a_gate():
    world = DOOR | {(0, 64, 0): WATER, (1, 64, 0): block("lava[level=0]"), (2, 64, 0): block("cave_air")}
    assert run(grid(3, 4), world).block_count == run(fill((1, 66, 0)), world).block_count == 9


def test_a_door_on_a_floor_runs_away_until_it_is_whitelisted():
    design = fill((0, 64, 0))
    result = run(design, DOOR | FLOOR)
    fix = found(result, "SCAN_LIMIT").fix

    assert (result.animation, len(result.cells)) == (None, 501)
    assert fix.values == {"scan_material_whitelist": ("minecraft:oak_planks",)}
    assert set(run(replace(design, **fix.values), DOOR | FLOOR).snapshot.to_dict()) == set(DOOR)


def test_exactly_the_scan_limit_passes():
    assert codes(run(fill((0, 64, 0), scan_max_blocks=12), DOOR)) == []
    assert codes(run(fill((0, 64, 0), scan_max_blocks=11), DOOR)) == ["SCAN_LIMIT"]


def test_stopping_at_the_radius_warns():
    design = fill((0, 64, 0), scan_max_radius=4)
    result = run(design, DOOR)

    assert (result.block_count, found(result, "SCAN_RADIUS").positions) == (11, [(2, 67, 0)])
    assert codes(run(replace(design, **found(result, "SCAN_RADIUS").fix.values), DOOR)) == []
    assert codes(run(fill((0, 64, 0), (2, 67, 0), scan_max_radius=2), DOOR)) == []


def test_the_planes_hold_a_scan():
    cube = box((0, 64, 0), (2, 66, 2))

    assert cells_of(run(fill((1, 65, 1), scan_plane_constraint=True), cube).cells) == {
        c for c in cube if c[1] == 65
    }
    assert cells_of(run(fill((1, 65, 1), scan_gate_plane=True), cube).cells) == {c for c in cube if c[2] == 1}
    slanted = fill((1, 65, 1), scan_gate_plane=True, face_direction=Facing.NORTH_EAST)
    assert cells_of(run(slanted, cube).cells) == {c for c in cube if c[0] == c[2]}


def test_a_diagonal_door_is_connected_along_its_line_only():
    door = {(n, y, n): PLANKS for n, y in product(range(4), range(64, 67))}
    world = door | {(1, 64, -1): STONE}

    assert cells_of(run(fill((0, 64, 0), face_direction=Facing.NORTH_EAST), world).cells) == set(door)
    assert run(fill((0, 64, 0)), world).block_count == 3


def test_the_anchor_is_the_anchor_point_then_the_left_seed_then_the_first_seed():
    assert basis_of(doors((1, 2, 3), (5, 2, 3), anchor_point=(0, 0, 0))).anchor == (0, 0, 0)
    assert basis_of(doors((1, 2, 3), (5, 2, 3), seed_blocks=((2, 2, 3),))).anchor == (1, 2, 3)
    assert basis_of(fill((7, 8, 9), (1, 1, 1))).anchor == (7, 8, 9)


def test_the_basis_of_doors():
    assert basis_of(doors((0, 64, 0), (5, 64, 0), face_direction=Facing.SOUTH)).to_json() == {
        "anchor": [0, 64, 0],
        "basis": {"right": [1, 0, 0], "up": [0, 1, 0], "outward": [0, 0, 1]},
        "hinges": [{"point": [0, 64, 0], "axis": [0, 1, 0]}, {"point": [5, 64, 0], "axis": [0, 1, 0]}],
    }


def test_an_unknown_grid_shows_ghosts_and_its_way():
    result = capture(grid(3, 4), nowhere())

    assert (result.complete, result.cell_count, result.snapshot, result.animation) == (False, 12, None, None)
    assert (codes(result), result.errors) == (["UNKNOWN_BLOCKS"], [])
    assert result.needed_box == Box((-1, 63, -1), (3, 72, 1))
    assert result.paths == [[(x, 67.5, 0.5), (x, 71.5, 0.5)] for x in (0.5, 2.5)]


def test_a_fill_that_reaches_the_unknown_is_not_complete():
    assert not run(fill((0, 64, 0)), DOOR, known=Box((-1, 63, -1), (3, 67, 1))).complete
    assert run(fill((0, 64, 0)), DOOR, known=Box((-1, 63, -1), (3, 68, 1))).complete


@pytest.mark.parametrize(
    "design",
    [
        bridge(3, 4),
        grid(3, 4, captured_open=True),
        fill((0, 64, 0), scan_max_radius=5),
        fill((0, 64, 0), kind=GateType.DRAWBRIDGE, rotation_max_angle_degrees=180),
        doors((0, 64, 0), (2, 64, 0)),
        fill((0, 64, 0), scan_max_radius=10**9, scan_max_blocks=10**9),
    ],
)
def test_one_upload_of_the_needed_box_settles_a_gate(design):
    needed = capture(design, nowhere()).needed_box
    result = run(design, DOOR, known=needed)

    assert needed.cell_count <= 2_000_000
    assert -64 <= needed.min[1] <= needed.max[1] <= 319
    assert (codes(result), result.needed_box) == ([], None)


def test_nothing_selected_is_an_error():
    assert codes(run(grid(3, 4), {})) == codes(run(fill((0, 64, 0)), {})) == ["NO_BLOCKS"]
    assert "right leaf" in found(run(doors((0, 64, 0), (9, 64, 0)), DOOR), "NO_BLOCKS").message


@pytest.mark.parametrize(
    "misfit",
    [
        block("chest[facing=north]", "{Items:[]}"),
        block("barrel"),
        block("piston"),
        block("mod:safe", "{a:1}"),
    ],
)
def test_containers_and_redstone_become_the_fallback(misfit):
    world = DOOR | {(1, 65, 0): misfit}
    result = run(grid(3, 4, fallback_material="minecraft:iron_block"), world)

    assert found(result, "REPLACED_BLOCKS").positions == [(1, 65, 0)]
    assert result.snapshot.to_dict() == DOOR | {(1, 65, 0): IRON}
    assert document(result)["palette"] == ["minecraft:air", "minecraft:iron_block", "minecraft:oak_planks"]


@pytest.mark.parametrize("fallback", [None, "minecraft:air", "minecraft:chest", "minecraft:poppy"])
def test_stone_stands_in_for_a_missing_or_unfit_fallback(fallback):
    result = run(grid(1, 1, fallback_material=fallback), {(0, 64, 0): block("chest")})
    assert result.snapshot.to_dict() == {(0, 64, 0): STONE}


@pytest.mark.parametrize("name", ["oak_wall_sign[facing=north]", "red_banner[rotation=0]", "player_head"])
def test_decoration_travels_with_its_data_unless_the_policy_is_none(name):
    one, other = block(name, '{text:"one"}'), block(name, '{text:"other"}')
    world = {(0, 64, 0): one, (1, 64, 0): other}

    assert opened(grid(2, 1), world) == {(0, 65, 0): one, (1, 65, 0): other}
    assert run(grid(2, 1, tile_entity_policy=TileEntityPolicy.NONE), world).materials == [
        ("minecraft:stone", 2)
    ]


def test_sort_order_runs_from_the_hinge_outward():
    leaves = box((0, 64, 0), (3, 65, 0))
    by_height = [(x, y, 0) for y in (64, 65) for x in range(4)]

    assert list(run(grid(4, 2), leaves).snapshot.to_dict()) == by_height
    hanging = bridge(4, 2, p0=(0, 65, 0), side=(0, -1, 0))
    assert list(run(hanging, leaves).snapshot.to_dict()) == by_height[4:] + by_height[:4]
    order = [(x, y, 0) for pair in ((0, 3), (1, 2)) for y in (64, 65) for x in pair]
    assert list(run(doors((0, 64, 0), (3, 64, 0)), leaves).snapshot.to_dict()) == order
