"""Faults that show in the design alone: fields that do not fit together, and limits."""

from collections.abc import Iterator

import numpy as np

from gates.blocks.state import Block
from gates.blocks.volume import WORLD_BORDER, Box, Point, Points
from gates.geometry.basis import lattice_of
from gates.geometry.cells import box_of
from gates.geometry.design import (
    MAX_ANGLE_DEGREES,
    MAX_CELLS,
    MAX_DURATION_TICKS,
    MAX_REACH,
    MAX_SIDE,
    MAX_TRAVEL,
    POINT_LIST_SETTINGS,
    POINT_SETTINGS,
    Design,
    DesignError,
    Motion,
    TileEntityPolicy,
)
from gates.geometry.findings import Fix, RefusalError, finding
from gates.geometry.patterns import can_make_leaf

Faults = Iterator[tuple[str, str]]


def validate(design: Design) -> None:
    """Raise DesignError with every field that does not fit the others."""
    errors = dict(design.mode.faults(design)) | dict(design.kind.faults(design))
    if not errors and not _past_border(design):
        errors.update(design.kind.line_faults(design, lattice_of(design)))
    errors.update(_motion_faults(design))
    if design.tile_entity_policy == TileEntityPolicy.ALL:
        errors["tile_entity_policy"] = (
            "Containers cannot travel with a gate yet. Choose DECORATIVE_ONLY or NONE instead of ALL."
        )
    if design.leaf_material and not can_make_leaf(Block(design.leaf_material)):
        errors["leaf_material"] = (
            "A leaf cannot be made of that. Choose a block that stops a player and holds no data, "
            "such as iron bars, a fence or planks."
        )
    if design.fill_doorway and design.captured_open and not _can_be_filled(design):
        errors["fill_doorway"] = (
            "Only a sliding gate or a trap can fill its doorway, since the wall must hide the new blocks. "
            "Build the whole leaf, or make it a sliding gate."
        )
    if errors:
        raise DesignError(errors)


def _can_be_filled(design: Design) -> bool:
    """A gate that only retracts can still be made to measure for an empty gateway."""
    settings = design.kind.settings
    return "fill_doorway" in settings or ("retracts" in settings and design.leaf_material is not None)


def _motion_faults(design: Design) -> Faults:
    motions, directions = design.kind.motions, design.kind.directions(design.motion_type)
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


def _past_border(design: Design) -> bool:
    points = [getattr(design, name) for name in POINT_SETTINGS]
    points += [point for name in POINT_LIST_SETTINGS for point in getattr(design, name)]
    return any(abs(part) > WORLD_BORDER for point in points if point for part in point)


def too_large(message: str, fix: Fix | None = None) -> RefusalError:
    return RefusalError(finding("TOO_LARGE", message, fix=fix))


def check_limits(design: Design) -> None:
    """Refuse a valid design that is past a limit. Plain integers only: nothing is allocated."""
    if _past_border(design):
        raise too_large(f"A coordinate is past the limit of {WORLD_BORDER:,}. Check the points for a typo.")
    design.mode.check_limits(design)
    if edited := [*design.added_blocks, *design.removed_blocks]:
        box = Box.around(edited)
        check_reach(design, [box.min, box.max])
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
    check_reach(design, [box.min, box.max])
    check_side(max(int(np.ptp(column)) + 1 for column in lattice_of(design).to_local(cells)))


def check_count(count: int) -> None:
    if count > MAX_CELLS:
        raise too_large(
            f"The selection is past the limit of {MAX_CELLS:,} cells. Make it smaller, or split the gate."
        )


def check_side(longest: int) -> None:
    if longest > MAX_SIDE:
        raise too_large(
            f"The selection is past the limit of {MAX_SIDE} blocks a side. Make it smaller, or split it."
        )


def check_reach(design: Design, points: list[Point]) -> None:
    lattice = lattice_of(design)
    for pivot in (lattice.origin, *(hinge.point for hinge in design.kind.hinges(design, lattice))):
        if any(abs(a - b) > MAX_REACH for point in points for a, b in zip(point, pivot, strict=True)):
            raise too_large(
                f"Blocks are past the limit of {MAX_REACH} blocks from the anchor or hinge at {pivot}. "
                "Check the points for a typo."
            )
