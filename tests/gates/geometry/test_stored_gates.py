"""Capturing among gates that are already there: neighbours, and the same gate again."""

from dataclasses import replace

import pytest

from gates.blocks.volume import Box
from gates.geometry import BlockSet, DesignError, capture, rebuild
from gates.geometry.design import Motion
from tests.gates.geometry.support import (
    IRON,
    PLANKS,
    STONE,
    WATER,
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
RAISED = box((0, 68, 0), (2, 71, 0))
SLOT = box((0, 68, 0), (2, 71, 0), STONE)
SCENES = [
    (grid(3, 4), GATE),
    (grid(3, 4), GATE | SLOT),
    (grid(3, 4), dict.fromkeys([*GATE, (1, 69, 0)], STONE)),
    (bridge(3, 4), GATE | box((-1, 63, -5), (3, 64, -1), WATER) | {(1, 66, -2): block("cave_air")}),
    (doors((0, 64, 0), (5, 64, 0)), box((0, 64, 0), (5, 66, 0), block("oak_log[axis=x]"))),
    (grid(3, 4, p0=(0, 68, 0), captured_open=True), RAISED | {(0, 64, 0): WATER, (1, 64, 0): PLANKS}),
    (bridge(3, 1, 4, side=(0, 0, -1), captured_open=True), box((0, 64, -3), (2, 64, 0))),
]


def other_worlds(design, world):
    """Return the world with the gate in each other pose, and broken."""
    result = run(design, world)
    frames = [after for _, after in replay(document(result), world, closing=design.captured_open)]
    return [*frames, without_air(world | result.animation.broken().to_dict())]


@pytest.mark.parametrize(("design", "world"), SCENES)
def test_recapture_never_takes_another_pose(design, world):
    first = run(design, world)
    stored = placed(first, captured_open=design.captured_open)

    assert document(run(design, world, stored)) == document(first)
    for moved in other_worlds(design, world):
        if moved.keys() != world.keys():
            result = run(design, moved, stored)
            assert (codes(result), result.snapshot) == (["NOT_AT_REST"], None)


@pytest.mark.parametrize(("design", "world"), SCENES)
def test_rebuild_gives_the_same_animation_whatever_the_world_shows(design, world):
    first = run(design, world)
    stored = placed(first, captured_open=design.captured_open)
    snapshot = BlockSet.from_json(first.snapshot.to_json())

    for site in [nowhere(), *map(site_of, [world, *other_worlds(design, world)])]:
        again = rebuild(design, snapshot, site, stored)
        assert document(again) == document(first)
        assert (again.findings, again.scenery.to_json()) == (first.findings, first.scenery.to_json())


@pytest.mark.parametrize(
    "changed",
    [
        dict.fromkeys(GATE, IRON),
        dict.fromkeys(list(GATE)[1:], IRON),
        box((0, 65, 0), (2, 67, 0)),
        box((0, 64, 0), (0, 67, 0)),
        box((0, 64, 0), (2, 73, 0)),
        GATE | {(1, 65, 0): IRON, (1, 69, 0): STONE},
    ],
)
def test_a_gate_that_the_builder_changed_recaptures(changed):
    result = run(grid(3, 4), changed, placed(run(grid(3, 4), GATE)))
    assert result.snapshot.to_dict() == {cell: what for cell, what in changed.items() if cell in GATE}


@pytest.mark.parametrize(
    ("before", "now"),
    [
        (GATE, RAISED | {(1, 64, 0): STONE}),
        (GATE, dict.fromkeys(RAISED, IRON)),
        (GATE | SLOT, SLOT | {(1, 64, 0): PLANKS}),
        (
            GATE | SLOT | box((0, 64, 0), (2, 65, 0), block("chest")),
            SLOT | box((0, 64, 0), (2, 65, 0), block("chest")),
        ),
    ],
)
def test_leftovers_in_the_doorway_are_not_taken_for_the_gate(before, now):
    assert codes(run(grid(3, 4), now, placed(run(grid(3, 4), before)))) == ["NOT_AT_REST"]


def test_a_lowered_bridge_is_noticed_under_new_scaffolding():
    design, world = bridge(3, 8), box((0, 64, 0), (2, 71, 0))
    now = opened(design, world) | box((0, 66, -5), (2, 69, -2), STONE)
    assert codes(run(design, now, placed(run(design, world)))) == ["NOT_AT_REST"]


def test_captured_open_can_be_switched_on_later():
    stored = placed(run(grid(3, 4), GATE))

    assert run(grid(3, 4, p0=(0, 68, 0), captured_open=True), RAISED, stored).snapshot.to_dict() == GATE
    assert run(grid(3, 4, captured_open=True), GATE, stored).snapshot.to_dict() == box((0, 60, 0), (2, 63, 0))


def test_a_new_motion_while_open_does_not_meet_the_gate_itself():
    first = run(grid(3, 4), GATE)
    result = rebuild(grid(3, 4, travel_blocks=6), first.snapshot, site_of(RAISED), placed(first))

    assert codes(result) == []
    assert played(result, GATE) == box((0, 70, 0), (2, 73, 0))


def test_rebuild_sees_what_was_built_since():
    first = run(grid(3, 4), GATE)
    result = rebuild(grid(3, 4), first.snapshot, site_of(GATE | {(1, 69, 0): PLANKS}), placed(first))
    assert found(result, "OBSTRUCTED").positions == [(1, 69, 0)]


@pytest.mark.parametrize("world", [RAISED, GATE])
def test_an_imported_gate_that_rests_open_recognises_its_own_blocks(world):
    result = rebuild(grid(3, 4, p0=(0, 68, 0), captured_open=True), BlockSet.of(GATE), site_of(world))
    assert (codes(result), played(result, GATE)) == ([], RAISED)


def test_rebuild_applies_the_policy_and_leaves_out_air():
    rows = {(0, 64, 0): block("chest"), (1, 64, 0): block("air"), (2, 64, 0): WATER}
    result = rebuild(grid(3, 1), BlockSet.of(rows), nowhere())

    assert result.snapshot.to_dict() == {(0, 64, 0): STONE}
    assert codes(result) == ["REPLACED_BLOCKS", "UNKNOWN_PATH"]
    assert codes(rebuild(grid(3, 1), BlockSet.of({}), nowhere())) == ["NO_BLOCKS"]


def test_a_snapshot_names_each_cell_once():
    twice = BlockSet.from_json({"palette": ["minecraft:stone"], "blocks": [[0, 64, 0, 0]] * 2})
    with pytest.raises(DesignError, match="one cell"):
        rebuild(grid(1, 1), twice, nowhere())


@pytest.mark.parametrize("captured_open", [False, True])
def test_a_chest_is_reported_until_it_is_swapped(captured_open):
    design, world = grid(3, 4, captured_open=captured_open), GATE | {(1, 65, 0): block("chest")}
    first = run(design, world)
    stored = placed(first, captured_open=captured_open)
    again = rebuild(design, first.snapshot, site_of(world), stored)

    assert (again.findings, document(again)) == (first.findings, document(first))
    assert codes(rebuild(design, first.snapshot, site_of(GATE | {(1, 65, 0): STONE}), stored)) == []


def test_sharing_a_closed_cell_is_an_error_in_any_pose():
    other = placed(run(grid(3, 4), GATE), "North gate")
    design = grid(3, 4, p0=(2, 64, 0))
    for world in (GATE, RAISED, {}):
        error = found(run(design, world | box((3, 64, 0), (4, 67, 0)), gates=[other]), "GATE_OVERLAP")
        assert ("North gate" in error.message, set(error.positions)) == (
            True,
            set(box((2, 64, 0), (2, 67, 0))),
        )
    assert "GATE_OVERLAP" in codes(rebuild(design, BlockSet.of(built(design)), nowhere([other])))


def test_the_doorway_of_a_gate_that_rests_open_is_taken():
    other = placed(run(grid(3, 4, p0=(0, 68, 0), captured_open=True), RAISED), "Raised", captured_open=True)
    assert codes(run(grid(3, 4), GATE, gates=[other])) == ["GATE_OVERLAP"]


@pytest.mark.parametrize("known", [None, Box((0, 64, 0), (2, 67, 0))])
def test_lifting_into_another_gate_names_it_and_never_writes_it(known):
    upper = dict.fromkeys(RAISED, IRON)
    other = placed(run(grid(3, 4, p0=(0, 68, 0)), upper), "Upper gate")
    result = run(grid(3, 4), GATE | upper, gates=[other], known=known)

    assert codes(result) == ["PATH_CROSSES_GATE"]
    assert "Upper gate" in result.findings[0].message
    assert played(result, GATE | upper) == upper


def test_an_open_neighbour_is_not_taken_for_a_wall_or_for_part_of_a_fill():
    slider = grid(3, 4, p0=(-3, 68, 0), motion_type=Motion.LATERAL)
    other = placed(run(slider, built(slider)), "Slider")
    site = site_of(GATE | RAISED, gates=[other])
    result = capture(fill((0, 64, 0)), site)

    assert (result.block_count, codes(result)) == (12, ["PATH_CROSSES_GATE"])
    assert capture(fill((0, 64, 0)), replace(site, neighbours=lambda _box: [])).block_count == 24
