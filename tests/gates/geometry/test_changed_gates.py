"""No block of a build is lost or altered when a gate changes, and every fix mends its finding."""

from dataclasses import replace

import pytest

from gates.blocks.volume import Box
from gates.geometry import BlockSet, rebuild
from gates.geometry.design import Motion, OpenDirection
from tests.gates.geometry.support import (
    IRON,
    PLANKS,
    STONE,
    block,
    box,
    bridge,
    codes,
    document,
    fill,
    found,
    grid,
    placed,
    played,
    run,
    site_of,
)

GATE = box((0, 64, 0), (2, 67, 0))
RAISED = box((0, 68, 0), (2, 71, 0))
SIDES = ("north", "east", "south", "west")
FITTINGS = [
    *(
        f"oak_trapdoor[facing={side},half={half},open={is_open},powered=false,waterlogged=false]"
        for side in SIDES
        for half in ("top", "bottom")
        for is_open in ("true", "false")
    ),
    *(
        f"stone_button[face={face},facing={side},powered=false]"
        for side in SIDES
        for face in ("floor", "wall")
    ),
    "oak_door[facing=east,half=lower,hinge=left,open=false,powered=false]",
]


@pytest.mark.parametrize("shown", [GATE, RAISED])
def test_blocks_that_a_smaller_snapshot_leaves_out_become_scenery(shown):
    lower, upper = box((0, 64, 0), (2, 65, 0)), box((0, 66, 0), (2, 67, 0))
    stored = placed(run(grid(3, 4), GATE))
    result = rebuild(grid(3, 2, travel_blocks=4), BlockSet.of(lower), site_of(shown), stored)

    assert set(found(result, "OBSTRUCTED").positions) == set(upper)
    assert played(result, GATE) == upper | box((0, 68, 0), (2, 69, 0))


def test_blocks_that_the_builder_took_away_are_no_scenery():
    lower = box((0, 64, 0), (2, 65, 0))
    result = rebuild(grid(3, 2), BlockSet.of(lower), site_of(lower), placed(run(grid(3, 4), GATE)))
    assert (codes(result), played(result, lower)) == ([], box((0, 66, 0), (2, 67, 0)))


def test_a_gate_that_rests_open_can_shrink_while_closed():
    design = grid(3, 4, p0=(0, 68, 0), captured_open=True)
    stored = placed(run(design, RAISED), captured_open=True)
    result = rebuild(
        replace(design, travel_blocks=2), BlockSet.of(box((0, 64, 0), (0, 65, 0))), site_of(GATE), stored
    )
    assert set(found(result, "OBSTRUCTED").positions) == {(0, 66, 0), (0, 67, 0)}


@pytest.mark.parametrize("path_was_unknown", [False, True])
def test_a_floor_of_the_gates_own_material_is_not_taken_for_its_closed_pose(path_was_unknown):
    design, floor = grid(3, 4, p0=(0, 68, 0), captured_open=True), box((-2, 64, -2), (4, 64, 2))
    first = run(design, RAISED, known=Box((0, 68, 0), (2, 71, 0)))
    stored = placed(first, captured_open=True) if path_was_unknown else None
    result = rebuild(design, first.snapshot, site_of(RAISED | floor), stored)

    closed = played(result, RAISED | floor, closing=True)
    assert (closed, played(result, closed)) == (GATE | floor, RAISED | floor)


@pytest.mark.parametrize("design", [grid(3, 4, p0=(40, 64, 0)), fill((40, 64, 0))])
def test_a_gate_can_be_pulled_down_and_built_elsewhere(design):
    world = box((40, 64, 0), (42, 67, 0))
    assert run(design, world, placed(run(grid(3, 4), GATE))).snapshot.to_dict() == world


@pytest.mark.parametrize("direction", [OpenDirection.OUTWARD, OpenDirection.INWARD])
@pytest.mark.parametrize("rate", [1, 60])
def test_a_bridge_captured_lowered_comes_down_as_it_was_built(direction, rate):
    way = -1 if direction == OpenDirection.OUTWARD else 1
    world = {(x, 64, way * z): block(name) for x, name in enumerate(FITTINGS) for z in range(4)}
    design = bridge(
        len(FITTINGS),
        1,
        4,
        side=(0, 0, way),
        captured_open=True,
        open_direction=direction,
        animation_tick_rate=rate,
    )
    first = run(design, world)
    raised = played(first, world, closing=True)

    assert raised.keys() == box((0, 64, 0), (len(FITTINGS) - 1, 67, 0)).keys()
    assert played(first, raised) == world
    for shown in world, raised:
        again = rebuild(design, first.snapshot, site_of(shown), placed(first, captured_open=True))
        assert document(again) == document(first)


def test_a_gate_built_into_the_path_of_an_older_one_is_told():
    older = placed(run(grid(3, 4), GATE), "Older")
    upper = dict.fromkeys(RAISED, IRON)
    result = run(grid(3, 4, p0=(0, 68, 0), motion_type=Motion.LATERAL), GATE | upper, gates=[older])

    assert codes(result) == ["PATH_CROSSES_GATE"]
    assert ("Older" in result.findings[0].message, set(result.findings[0].positions)) == (True, set(RAISED))


@pytest.mark.parametrize(
    ("code", "design", "world", "blocks"),
    [
        ("SCAN_RADIUS", fill((0, 64, 0), scan_max_radius=3), box((0, 64, 0), (9, 69, 0)), 60),
        (
            "SCAN_LIMIT",
            fill((0, 64, 0), scan_max_blocks=60),
            box((-9, 63, -9), (9, 63, 9)) | GATE | {(1, 65, 0): STONE},
            19 + 11,
        ),
        (
            "OBSTRUCTED",
            grid(3, 1, travel_blocks=9, animation_duration_ticks=3),
            box((0, 64, 0), (2, 64, 0)) | {(1, 66, 0): STONE, (1, 70, 0): STONE},
            3,
        ),
    ],
)
def test_one_press_of_a_fix_mends_its_finding(code, design, world, blocks):
    mended = run(replace(design, **found(run(design, world), code).fix.values), world)
    assert (code in codes(mended), mended.errors, mended.block_count) == (False, [], blocks)


def test_a_fix_that_would_not_help_is_not_offered():
    wall = box((-20, 50, 0), (20, 80, 0), PLANKS) | {(1, 64, 0): STONE}
    assert found(run(fill((0, 64, 0)), wall), "SCAN_LIMIT").fix is None
