import math
import tracemalloc
from dataclasses import replace

import pytest

from gates.geometry import BlockSet, Design, DesignError, Finding, capture, rebuild, validate
from gates.geometry.design import Facing, GateType, Motion, OpenDirection, TileEntityPolicy
from tests.gates.geometry.support import (
    PLANKS,
    STONE,
    box,
    bridge,
    built,
    codes,
    doors,
    fill,
    found,
    grid,
    nowhere,
    run,
)


@pytest.mark.parametrize(
    ("design", "field"),
    [
        (grid(3, 4, line=(0, 0, 0)), "reference_point1"),
        (grid(3, 4, line=(2, 1, 0)), "reference_point1"),
        (grid(3, 4, line=(0, 3, 0)), "reference_point1"),
        (grid(3, 4, side=(-7, 0, 0)), "reference_point2"),
        (grid(3, 4, side=(0, 0, 0)), "reference_point2"),
        (grid(0, 4), "geometry_width"),
        (grid(3, -1), "geometry_height"),
        (grid(3, 4, 0), "geometry_depth"),
        (grid(3, 4, motion_type=Motion.ROTATION), "motion_type"),
        (grid(3, 4, kind=GateType.TRAP, motion_type=Motion.LATERAL), "motion_type"),
        (bridge(3, 4, motion_type=Motion.VERTICAL), "motion_type"),
        (grid(3, 4, open_direction=OpenDirection.LEFT), "open_direction"),
        (grid(3, 4, travel_blocks=0), "travel_blocks"),
        (grid(3, 4, animation_duration_ticks=0), "animation_duration_ticks"),
        (grid(3, 4, animation_tick_rate=0), "animation_tick_rate"),
        (grid(3, 4, tile_entity_policy=TileEntityPolicy.ALL), "tile_entity_policy"),
        (bridge(3, 4, rotation_max_angle_degrees=0), "rotation_max_angle_degrees"),
        (bridge(3, 4, rotation_max_angle_degrees=181), "rotation_max_angle_degrees"),
        (bridge(3, 4, hinge_axis=(0, 0, 1)), "hinge_axis"),
        (bridge(3, 4, hinge_axis=(0, 0, 0)), "hinge_axis"),
        (bridge(3, 4, hinge_axis=(math.nan, 0, 0)), "hinge_axis"),
        (bridge(3, 4, captured_open=True, rotation_max_angle_degrees=60), "captured_open"),
        (bridge(3, 4, captured_open=True, line=(1, 0, 1)), "captured_open"),
        (fill(), "seed_blocks"),
        (fill(*[(x, 0, 0) for x in range(257)]), "seed_blocks"),
        (fill((0, 0, 0), scan_max_blocks=0), "scan_max_blocks"),
        (doors((0, 64, 0), None), "right_door_seed_block"),
        (doors(None, (0, 64, 0)), "left_door_seed_block"),
        (doors((0, 64, 0), (0, 66, 0)), "right_door_seed_block"),
    ],
)
def test_a_fault_is_named_by_its_field(design, field):
    with pytest.raises(DesignError) as raised:
        capture(design, nowhere())
    assert list(raised.value.errors) == [field]


def test_every_fault_is_reported_at_once():
    with pytest.raises(DesignError) as raised:
        validate(Design())
    assert len(raised.value.errors) == 6


@pytest.mark.parametrize("axis", [(0.707, 0, 0.707), (-5, 0, -5)])
def test_a_parallel_hinge_axis_is_accepted(axis):
    design = bridge(3, 4, line=(1, 0, 1), face_direction=Facing.NORTH_EAST, hinge_axis=axis)
    assert codes(run(design, built(design))) == []


@pytest.mark.parametrize(
    ("design", "limit"),
    [
        (grid(200, 101), "20,000"),
        (grid(257, 1), "256"),
        (grid(10**12, 10**12, 10**12), "256"),
        (grid(3, 4, travel_blocks=385), "384"),
        (grid(3, 4, animation_duration_ticks=1201), "1,200"),
        (grid(3, 4, p0=(30_000_001, 64, 0)), "30,000,000"),
        (bridge(3, 4, p0=(0, 10**400, -(10**400)), hinge_axis=(1, 0, 0)), "30,000,000"),
        (fill((0, 64, 0), kind=GateType.DRAWBRIDGE, anchor_point=(0, 64, 10**6)), "640"),
        (doors((0, 64, 0), (10**6, 64, 0)), "640"),
    ],
)
def test_a_limit_is_named_before_anything_is_allocated(design, limit):
    site = nowhere()
    tracemalloc.start()
    result = capture(design, site)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert limit in found(result, "TOO_LARGE").message
    assert peak < 100_000


def test_the_limits_themselves_pass():
    design = grid(
        250, 80, p0=(30_000_000 - 249, -64, -30_000_000), travel_blocks=1, animation_duration_ticks=1200
    )
    assert codes(capture(design, nowhere())) == ["UNKNOWN_BLOCKS"]


def test_a_fill_and_a_snapshot_have_the_limits_of_a_grid():
    beam = box((0, 64, 0), (256, 64, 0))
    slab = box((0, 0, 0), (141, 141, 0))
    generous = fill((0, 64, 0), scan_max_blocks=10**6, scan_max_radius=10**6)

    assert "256" in found(run(generous, beam), "TOO_LARGE").message
    assert "20,000" in found(run(generous, slab), "TOO_LARGE").message
    assert "256" in found(rebuild(generous, BlockSet.of(beam), nowhere()), "TOO_LARGE").message


def test_too_many_changes_suggest_a_tick_rate_that_fits():
    design = grid(100, 100, animation_duration_ticks=100)
    stripes = BlockSet.of({(x, y, z): (PLANKS, STONE)[y % 2] for x, y, z in built(design)})
    refusal = found(rebuild(design, stripes, nowhere()), "TOO_LARGE")

    assert "500,000" in refusal.message
    assert (
        len(rebuild(replace(design, **refusal.fix.values), stripes, nowhere()).animation.changes) <= 500_000
    )


def test_findings_survive_json_and_keep_a_sample_of_their_positions():
    findings = capture(grid(40, 40, face_direction=Facing.EAST), nowhere()).findings
    findings += run(fill((0, 64, 0), scan_max_blocks=1), {(0, 64, 0): PLANKS, (0, 63, 0): STONE}).findings

    assert [Finding.from_json(finding.to_json()) for finding in findings] == findings
    assert findings[2].to_json()["fix"]["values"] == {"scanMaterialWhitelist": ["minecraft:oak_planks"]}
    assert 250 <= len(findings[1].positions) <= 500
