"""Where a design is anchored, which way it looks and what it turns about."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from gates.blocks.volume import Point
from gates.geometry.cells import Vector
from gates.geometry.design import Design, DesignError, GateType, Mode
from gates.geometry.lattice import HEADINGS, Lattice, between, clockwise, unit

UP: Vector = (0.0, 1.0, 0.0)


class Hinge(NamedTuple):
    point: Point
    axis: Vector


@dataclass(frozen=True)
class Basis:
    anchor: Point
    right: Vector
    up: Vector
    outward: Vector
    hinges: list[Hinge]

    def to_json(self) -> dict[str, Any]:
        return {
            "anchor": list(self.anchor),
            "basis": {"right": list(self.right), "up": list(self.up), "outward": list(self.outward)},
            "hinges": [{"point": list(point), "axis": list(axis)} for point, axis in self.hinges],
        }


def seeds_of(design: Design) -> list[Point]:
    """Return where a flood fill starts. Door seeds serve another type only if it has no others."""
    doors = [seed for seed in (design.left_door_seed_block, design.right_door_seed_block) if seed]
    if design.gate_type == GateType.DOUBLE_DOORS:
        return [*doors, *design.seed_blocks]
    return list(design.seed_blocks) or doors


def lattice_of(design: Design) -> Lattice:
    """Return the coordinates of a valid design."""
    anchor = design.anchor_point or design.left_door_seed_block or next(iter(seeds_of(design)), None)
    if anchor is None:
        raise DesignError({"anchor_point": "Give the anchor point or a seed block."})
    facing = HEADINGS[design.face_direction]
    left, right = design.left_door_seed_block, design.right_door_seed_block
    if design.geometry_definition_mode == Mode.PLANE_GRID:
        p1, p2 = design.reference_point1 or anchor, design.reference_point2 or anchor
        return Lattice.along(anchor, between(anchor, p1), facing, between(anchor, p2))
    if design.gate_type == GateType.DOUBLE_DOORS and left and right:
        return Lattice.along(anchor, between(left, right), facing)
    return Lattice.along(anchor, clockwise(facing), facing)


def hinges_of(design: Design, lattice: Lattice) -> list[Hinge]:
    if design.gate_type == GateType.DRAWBRIDGE:
        return [Hinge(lattice.origin, unit(lattice.line))]
    if design.gate_type == GateType.DOUBLE_DOORS:
        left = design.left_door_seed_block or lattice.origin
        right = design.right_door_seed_block or lattice.step(design.geometry_width - 1)
        return [Hinge(left, UP), Hinge(right, UP)]
    return []


def basis_of(design: Design) -> Basis:
    """Return the directions and hinges of a design that passes `validate`."""
    lattice = lattice_of(design)
    return Basis(lattice.origin, unit(lattice.line), UP, unit(lattice.normal), hinges_of(design, lattice))
