"""What stands around a gate, and what the design check says about it."""

from dataclasses import replace

import pytest

from gates.blocks.volume import Box
from gates.geometry import capture
from gates.geometry.design import Motion, OpenDirection
from tests.gates.geometry.support import (
    PLANKS,
    STONE,
    WATER,
    block,
    box,
    bridge,
    built,
    codes,
    document,
    found,
    grid,
    nowhere,
    opened,
    placed,
    played,
    replay,
    run,
    site_of,
    without_air,
)

GATE = box((0, 64, 0), (2, 67, 0))
LINTEL = box((0, 68, 0), (2, 68, 0), STONE)


def bars(wet):
    return block(f"iron_bars[waterlogged={wet}]")


def test_a_gate_passes_behind_its_lintel():
    result = run(grid(3, 4, travel_blocks=5), GATE | LINTEL)

    assert played(result, GATE | LINTEL) == LINTEL | box((0, 69, 0), (2, 72, 0))
    assert all(change[1] != 4 for frame in document(result)["frames"] for change in frame["changes"])
    assert set(found(result, "OBSTRUCTED").positions) == set(LINTEL)
    assert found(result, "OBSTRUCTED").fix is None


@pytest.mark.parametrize(
    ("design", "obstacle"), [(grid(3, 4), (1, 70, 0)), (grid(3, 4, captured_open=True), (1, 61, 0))]
)
def test_a_shorter_travel_is_offered_where_it_clears_the_way(design, obstacle):
    world = GATE | {obstacle: STONE}
    fix = found(run(design, world), "OBSTRUCTED").fix

    assert fix.values == {"travel_blocks": 2}
    assert codes(run(replace(design, **fix.values), world)) == []


def test_stone_in_a_stone_gates_path_survives():
    world = dict.fromkeys([*GATE, (1, 69, 0)], STONE)
    result = run(grid(3, 4, travel_blocks=8), world)
    raised = played(result, world)

    assert raised[1, 69, 0] == STONE
    assert played(result, raised, closing=True) == world


@pytest.mark.parametrize(
    "name",
    ["cave_air", "water[level=3]", "lava[level=0]", "poppy", "grass", "snow[layers=3]", "tall_grass", "vine"],
)
def test_what_gives_way_comes_back(name):
    world = GATE | {(1, 69, 0): block(name)}
    result = run(grid(3, 4), world)
    raised = played(result, world)

    assert raised[1, 69, 0] == PLANKS
    assert played(result, raised, closing=True) == world


@pytest.mark.parametrize(
    "solid",
    [
        *map(
            block, ["mod:grass", "oak_leaves", "torch", "oak_slab[waterlogged=true]", "potted_poppy", "rail"]
        ),
        block("poppy", "{owner:1}"),
    ],
)
def test_anything_else_is_never_written(solid):
    assert opened(grid(3, 4), GATE | {(1, 69, 0): solid})[1, 69, 0] == solid


def test_the_moat_is_back_after_closing():
    world = box((0, 64, 0), (2, 68, 0)) | box((-2, 63, -6), (4, 64, -1), WATER)
    result = run(bridge(3, 5), world)
    lowered = played(result, world)

    assert lowered[1, 64, -4] == PLANKS
    assert played(result, lowered, closing=True) == world
    assert found(result, "LIQUID_NEARBY").positions == [(x, 64, -1) for x in range(3)]
    assert document(result)["barriers"] == [[x, 0, -1] for x in range(3)]


def test_a_block_takes_its_water_from_the_cell_that_it_is_in():
    world = {(0, 64, 0): bars("true"), (0, 66, 0): block("seagrass"), (0, 67, 0): block("water[level=2]")}
    frames = [after for _, after in replay(document(run(grid(1, 1, travel_blocks=3), world)), world)]

    assert [after[0, 65 + n, 0] for n, after in enumerate(frames)] == [
        bars("false"),
        bars("true"),
        bars("false"),
    ]
    assert frames[-1][0, 64, 0] == WATER


def test_a_gate_captured_open_closes_into_water_and_behind_the_floor():
    world = box((0, 67, 0), (0, 69, 0), bars("false")) | {(0, 65, 0): WATER, (0, 64, 0): STONE}
    result = run(grid(1, 3, p0=(0, 67, 0), captured_open=True), world)
    closed = played(result, world, closing=True)

    assert closed == {(0, 64, 0): STONE, (0, 65, 0): bars("true"), (0, 66, 0): bars("false")}
    assert [row[:3] for row in document(result)["closed"]] == [[0, -2, 0], [0, -1, 0]]
    assert without_air(placed(result).animation.broken().to_dict()) == {(0, 65, 0): WATER}


def test_an_unknown_path_counts_as_air_and_is_asked_for():
    result = run(grid(3, 4), GATE, known=Box((0, 64, 0), (2, 69, 0)))

    assert set(found(result, "UNKNOWN_PATH").positions) == set(box((0, 70, 0), (2, 71, 0)))
    assert (result.complete, result.needed_box) == (True, Box((-1, 63, -1), (3, 72, 1)))
    assert played(result, GATE) == box((0, 68, 0), (2, 71, 0))


@pytest.mark.parametrize("known", [True, False])
def test_the_top_of_the_world(known):
    design = grid(3, 4, p0=(0, 313, 0))
    site = site_of(built(design)) if known else nowhere()
    error = found(capture(design, site), "OUT_OF_WORLD")

    assert (error.severity, {y for _, y, _ in error.positions}) == ("error", {320})
    assert error.fix.values == {"travel_blocks": 3}
    assert capture(replace(design, travel_blocks=3), site).errors == []


@pytest.mark.parametrize(
    "design",
    [
        grid(3, 4, p0=(0, -62, 0), open_direction=OpenDirection.DOWN),
        grid(3, 4, p0=(0, -62, 0), captured_open=True),
        grid(3, 4, p0=(0, 318, 0)),
        grid(3, 4, p0=(29_999_998, 64, 0), motion_type=Motion.LATERAL),
        # Both ends are inside: only the corner of the thick leaf rises out on the way.
        bridge(3, 5, 5, p0=(0, 315, 0)),
    ],
)
def test_no_frame_may_leave_the_world(design):
    assert codes(run(design, built(design))) == ["OUT_OF_WORLD"]


def test_what_falls_is_reported_in_the_gate_and_on_top_of_it():
    world = GATE | {(0, 65, 0): block("anvil"), (2, 68, 0): block("sand"), (1, 63, 0): block("gravel")}
    assert found(run(grid(3, 4), world), "FALLING_BLOCKS").positions == [(0, 65, 0), (2, 68, 0)]


@pytest.mark.parametrize(
    ("cell", "name", "hangs"),
    [
        ((1, 65, -1), "wall_torch[facing=north]", True),
        ((1, 65, -1), "wall_torch[facing=east]", False),
        ((1, 65, 1), "oak_wall_sign[facing=south]", True),
        ((1, 65, 1), "stone_button[face=wall,facing=south]", True),
        ((1, 65, 1), "stone_button[face=floor,facing=south]", False),
        ((3, 65, 0), "vine[west=true]", True),
        ((1, 63, 0), "lantern[hanging=true]", True),
        ((1, 68, 0), "torch", True),
        ((1, 65, -1), "torch", False),
        ((2, 65, 0), "wall_torch[facing=west]", True),
        ((2, 65, 0), "wall_torch[facing=east]", False),
    ],
)
def test_what_would_be_left_hanging(cell, name, hangs):
    result = run(grid(3, 4), GATE | {cell: block(name)})
    assert [f.positions for f in result.findings if f.code == "ATTACHED_BLOCKS"] == [[cell]] * hangs


def test_a_torch_on_the_hinge_is_not_left_hanging():
    assert codes(run(bridge(3, 4), GATE | {(1, 64, 1): block("wall_torch[facing=south]")})) == []


def test_half_of_a_tall_plant_in_the_path_is_reported():
    world = GATE | {(0, 64, -3): block("rose_bush[half=upper]"), (0, 63, -3): block("rose_bush[half=lower]")}
    assert found(run(bridge(3, 4), world), "ATTACHED_BLOCKS").positions == [(0, 63, -3)]
