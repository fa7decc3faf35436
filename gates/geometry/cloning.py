"""The same gate in another place, with another facing."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from gates.blocks.state import Block
from gates.blocks.volume import Point, as_point
from gates.geometry.basis import lattice_of
from gates.geometry.cells import BlockSet, points_of
from gates.geometry.design import Design, Facing, GateType, Mode, OpenDirection
from gates.geometry.lattice import Lattice, Level, between, clockwise, dot, sign
from gates.geometry.states import turn_state
from gates.geometry.validation import validate


def relocate(
    design: Design, snapshot: BlockSet | None, new_anchor: Point, new_facing: Facing
) -> tuple[Design, BlockSet | None]:
    """Move a design to a new anchor and facing.

    Quarter turns carry the snapshot along exactly. After an eighth turn no block fits, so there is none.
    """
    validate(design)
    eighths = (list(Facing).index(new_facing) - list(Facing).index(design.face_direction)) % 8
    old = lattice_of(design)
    quarters, odd = divmod(eighths, 2)
    if odd:
        new = Lattice.along(new_anchor, _by_eighths(old.line, quarters), _by_eighths(old.normal, quarters))
        return _reshaped(design, old, new, new_facing), None

    def move(point: Point) -> Point:
        x, z = clockwise(between(old.origin, point), quarters)
        return new_anchor[0] + x, new_anchor[1] + point[1] - old.origin[1], new_anchor[2] + z

    if snapshot is not None:
        cells = points_of(move(as_point(cell)) for cell in snapshot.cells.tolist())
        snapshot = replace(snapshot, cells=cells).mapped(
            lambda b: Block(turn_state(b.state, quarters), b.entity)
        )
    return _with_points(design, move, new_facing), snapshot


def _by_eighths(level: Level, quarters: int) -> Level:
    """Turn a direction clockwise by some quarters and one eighth."""
    x, z = clockwise(level, quarters)
    return x - z, x + z


def _with_points(design: Design, move: Callable[[Point], Point], facing: Facing) -> Design:
    def moved(point: Point | None) -> Point | None:
        return move(point) if point else None

    return replace(
        design,
        face_direction=facing,
        anchor_point=moved(design.anchor_point),
        reference_point1=moved(design.reference_point1),
        reference_point2=moved(design.reference_point2),
        seed_blocks=tuple(map(move, design.seed_blocks)),
        left_door_seed_block=moved(design.left_door_seed_block),
        right_door_seed_block=moved(design.right_door_seed_block),
        hinge_axis=None,
    )


def _reshaped(design: Design, old: Lattice, new: Lattice, facing: Facing) -> Design:
    """Give every point the same step, height and layer on the new line."""

    def move(point: Point) -> Point:
        return as_point(new.to_world(*old.to_local(points_of([point])))[0])

    def beside(side: int) -> Point:
        return as_point(new.to_world(np.array([0]), np.array([0]), np.array([side]))[0])

    moved = _with_points(design, move, facing)
    if design.geometry_definition_mode == Mode.PLANE_GRID:
        p2 = design.reference_point2 or old.origin
        side = sign(dot(between(old.origin, p2), old.normal))
        run = new.slope[0]  # Only whole runs lie exactly on the line.
        moved = replace(
            moved,
            reference_point1=new.step(run * max(1, (design.geometry_width - 1) // run)),
            reference_point2=beside(side) if side else move((old.origin[0], p2[1], old.origin[2])),
        )
    elif new.is_diagonal:
        # A diagonal step is two blocks of Manhattan distance.
        moved = replace(moved, scan_max_radius=2 * design.scan_max_radius)
    if design.captured_open and design.gate_type == GateType.DRAWBRIDGE:
        # A slanted drawbridge can only be captured raised, so describe it raised.
        moved = replace(moved, captured_open=False, scan_plane_constraint=False)
        if design.geometry_definition_mode == Mode.PLANE_GRID and design.rotation_max_angle_degrees == 90:
            moved = replace(
                moved,
                geometry_height=design.geometry_depth,
                geometry_depth=design.geometry_height,
                reference_point2=beside(1 if design.open_direction == OpenDirection.INWARD else -1),
            )
    return moved
