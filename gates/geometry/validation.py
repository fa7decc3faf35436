"""Faults that show in the design alone: fields that do not fit together, and limits."""

import math
from collections.abc import Iterator

import numpy as np

from gates.blocks.volume import WORLD_BORDER, Point, Points
from gates.geometry.basis import hinges_of, lattice_of, seeds_of
from gates.geometry.cells import box_of
from gates.geometry.design import (
    MAX_ANGLE_DEGREES,
    MAX_CELLS,
    MAX_DURATION_TICKS,
    MAX_REACH,
    MAX_SEEDS,
    MAX_SIDE,
    MAX_TRAVEL,
    OPEN_DIRECTIONS,
    TYPE_RULES,
    Design,
    DesignError,
    GateType,
    Mode,
    Motion,
    TileEntityPolicy,
)
from gates.geometry.findings import Fix, RefusalError, finding
from gates.geometry.lattice import between, clockwise, dot, unit

Faults = Iterator[tuple[str, str]]
AXIS_TOLERANCE = math.cos(math.radians(1))  # Axes arrive rounded, such as (0.707, 0, -0.707).


def validate(design: Design) -> None:
    """Raise DesignError with every field that does not fit the others."""
    is_grid = design.geometry_definition_mode == Mode.PLANE_GRID
    errors = dict(_grid_faults(design) if is_grid else _fill_faults(design))
    if not errors and design.gate_type == GateType.DRAWBRIDGE and not _past_border(design):
        errors.update(_hinge_faults(design))
    errors.update(_motion_faults(design))
    if design.tile_entity_policy == TileEntityPolicy.ALL:
        errors["tile_entity_policy"] = (
            "Containers cannot travel with a gate yet. Choose DECORATIVE_ONLY or NONE instead of ALL."
        )
    if errors:
        raise DesignError(errors)


def _grid_faults(design: Design) -> Faults:
    p0, p1, p2 = design.anchor_point, design.reference_point1, design.reference_point2
    if p0 is None:
        yield "anchor_point", "Give p0, the corner that the grid starts from."
    if p1 is None:
        yield "reference_point1", "Give p1, a point level with p0 along the gate's width."
    elif p0 == p1:
        yield "reference_point1", "p1 is the same as p0. Move it along the gate's width."
    elif p0 and p0[1] != p1[1]:
        yield "reference_point1", f"p1 must be level with p0. Set its y to {p0[1]}."
    if p2 is None:
        yield "reference_point2", "Give p2, a point on the side where the gate's depth goes."
    elif p0 and p1 and p0[1] == p2[1] and _on_line(p0, p1, p2):
        yield (
            "reference_point2",
            "p2 is on the line from p0 to p1. Move it in front of the gate or behind it.",
        )
    for name in ("width", "height", "depth"):
        if getattr(design, f"geometry_{name}") < 1:
            yield f"geometry_{name}", f"The {name} must be at least 1 block."
    if design.gate_type == GateType.DOUBLE_DOORS:
        yield from _shared_hinge(design)


def _on_line(p0: Point, p1: Point, p2: Point) -> bool:
    line = between(p0, p1)
    return line != (0, 0) and dot(clockwise(line), between(p0, p2)) == 0


def _fill_faults(design: Design) -> Faults:
    if design.gate_type == GateType.DOUBLE_DOORS:
        for side in ("left", "right"):
            if getattr(design, f"{side}_door_seed_block") is None:
                yield f"{side}_door_seed_block", f"Give a block in the hinge column of the {side} leaf."
        yield from _shared_hinge(design)
    elif not seeds_of(design):
        yield "seed_blocks", "Give at least one block of the gate for the scan to start from."
    if len(design.seed_blocks) > MAX_SEEDS:
        yield "seed_blocks", f"Give at most {MAX_SEEDS} seeds. One for each loose part is enough."
    if design.scan_max_blocks < 1:
        yield "scan_max_blocks", "The scan must be allowed at least 1 block."
    if design.scan_max_radius < 0:
        yield "scan_max_radius", "The scan radius cannot be negative."


def _shared_hinge(design: Design) -> Faults:
    left, right = design.left_door_seed_block, design.right_door_seed_block
    if left and right and between(left, right) == (0, 0):
        yield (
            "right_door_seed_block",
            "Both seeds are in one column. Put each in its own leaf's hinge column.",
        )


def _hinge_faults(design: Design) -> Faults:
    lattice = lattice_of(design)
    if design.hinge_axis is not None:
        line, length = unit(lattice.line), math.hypot(*design.hinge_axis)
        along = abs(sum(a * b for a, b in zip(line, design.hinge_axis, strict=True)))
        if not (0 < length < math.inf and along >= length * AXIS_TOLERANCE):
            yield (
                "hinge_axis",
                f"The hinge axis must be parallel to the gate's line, ({line[0]:.3g}, 0, {line[2]:.3g}). "
                "Leave it empty to have it derived.",
            )
    if design.captured_open and not lattice.is_cardinal:
        yield (
            "captured_open",
            "A diagonal drawbridge has more blocks lowered than raised. Build and capture it raised.",
        )


def _motion_faults(design: Design) -> Faults:
    motions, directions = TYPE_RULES[design.gate_type].motions, OPEN_DIRECTIONS[design.motion_type]
    if design.motion_type not in motions:
        yield "motion_type", f"A {design.gate_type} gate takes the motion {' or '.join(motions)}."
    elif design.open_direction not in (None, *directions):
        yield "open_direction", f"{design.motion_type} motion opens {' or '.join(directions)}."
    if design.motion_type != Motion.ROTATION:
        if design.travel_blocks is not None and design.travel_blocks < 1:
            yield (
                "travel_blocks",
                "The travel must be at least 1 block. Leave it empty for the gate's own size.",
            )
    elif not 1 <= design.rotation_max_angle_degrees <= MAX_ANGLE_DEGREES:
        yield "rotation_max_angle_degrees", f"The angle must be from 1 to {MAX_ANGLE_DEGREES} degrees."
    elif design.captured_open and design.rotation_max_angle_degrees % 90:
        yield (
            "captured_open",
            "Only a turn of 90 or 180 degrees keeps every block. Change the angle, or capture it closed.",
        )
    if design.animation_duration_ticks < 1:
        yield "animation_duration_ticks", "The duration must be at least 1 tick."
    if design.animation_tick_rate < 1:
        yield "animation_tick_rate", "The tick rate must be at least 1."


def _points_in_use(design: Design) -> list[Point]:
    points = [design.anchor_point]
    if design.geometry_definition_mode == Mode.PLANE_GRID:
        points += [design.reference_point1, design.reference_point2]
    else:
        points += [design.left_door_seed_block, *seeds_of(design)]
    if design.gate_type == GateType.DOUBLE_DOORS:
        points += [design.left_door_seed_block, design.right_door_seed_block]
    return [point for point in points if point]


def _past_border(design: Design) -> bool:
    return any(abs(part) > WORLD_BORDER for point in _points_in_use(design) for part in point)


def too_large(message: str, fix: Fix | None = None) -> RefusalError:
    return RefusalError(finding("TOO_LARGE", message, fix=fix))


def check_limits(design: Design) -> None:
    """Refuse a valid design that is past a limit. Plain integers only: nothing is allocated."""
    if _past_border(design):
        raise too_large(f"A coordinate is past the limit of {WORLD_BORDER:,}. Check the points for a typo.")
    if design.geometry_definition_mode == Mode.PLANE_GRID:
        sides = design.geometry_width, design.geometry_height, design.geometry_depth
        _check_side(max(sides))
        check_count(math.prod(sides))
    else:
        _check_reach(design, seeds_of(design))
    if design.motion_type != Motion.ROTATION and (design.travel_blocks or 0) > MAX_TRAVEL:
        raise too_large(
            f"The travel is past the limit of {MAX_TRAVEL} blocks. Shorten it.",
            Fix(f"Travel {MAX_TRAVEL} blocks", {"travel_blocks": MAX_TRAVEL}),
        )
    if design.animation_duration_ticks > MAX_DURATION_TICKS:
        raise too_large(
            f"The duration is past the limit of {MAX_DURATION_TICKS:,} ticks. Shorten it.",
            Fix(f"Take {MAX_DURATION_TICKS:,} ticks", {"animation_duration_ticks": MAX_DURATION_TICKS}),
        )


def check_extent(design: Design, cells: Points) -> None:
    """Refuse blocks that are too many, or lie too far from each other, their anchor or their hinges."""
    check_count(len(cells))
    box = box_of(cells)
    _check_reach(design, [box.min, box.max])
    _check_side(max(int(np.ptp(column)) + 1 for column in lattice_of(design).to_local(cells)))


def check_count(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large(
            f"The selection is past the limit of {MAX_CELLS:,} cells. Make it smaller, or split the gate."
        )


def _check_side(longest: int) -> None:
    if longest > MAX_SIDE:
        raise too_large(
            f"The selection is past the limit of {MAX_SIDE} blocks a side. Make it smaller, or split it."
        )


def _check_reach(design: Design, points: list[Point]) -> None:
    lattice = lattice_of(design)
    for pivot in (lattice.origin, *(hinge.point for hinge in hinges_of(design, lattice))):
        if any(abs(a - b) > MAX_REACH for point in points for a, b in zip(point, pivot, strict=True)):
            raise too_large(
                f"Blocks are past the limit of {MAX_REACH} blocks from the anchor or hinge at {pivot}. "
                "Check the points for a typo."
            )
