"""What an admin decides about a gate's blocks and motion. Names match the fields of the gate model."""

from dataclasses import dataclass
from enum import StrEnum

from gates.blocks.volume import Point

MAX_CELLS = 20_000
MAX_SIDE = 256
MAX_TRAVEL = 384
MAX_DURATION_TICKS = 1_200
MAX_CHANGES = 500_000
MAX_ANGLE_DEGREES = 180
MAX_SEEDS = 256
MAX_REACH = MAX_SIDE + MAX_TRAVEL  # From the anchor or a hinge to any block.
MAX_UPLOAD_CELLS = 2_000_000
TICKS_PER_SECOND = 20


class GateType(StrEnum):
    SLIDING = "SLIDING"
    TRAP = "TRAP"
    DRAWBRIDGE = "DRAWBRIDGE"
    DOUBLE_DOORS = "DOUBLE_DOORS"


class Mode(StrEnum):
    PLANE_GRID = "PLANE_GRID"
    FLOOD_FILL = "FLOOD_FILL"


class Motion(StrEnum):
    VERTICAL = "VERTICAL"
    LATERAL = "LATERAL"
    ROTATION = "ROTATION"


class OpenDirection(StrEnum):
    UP = "UP"
    DOWN = "DOWN"
    RIGHT = "RIGHT"
    LEFT = "LEFT"
    OUTWARD = "OUTWARD"
    INWARD = "INWARD"


class Facing(StrEnum):
    """Clockwise from north."""

    NORTH = "north"
    NORTH_EAST = "north-east"
    EAST = "east"
    SOUTH_EAST = "south-east"
    SOUTH = "south"
    SOUTH_WEST = "south-west"
    WEST = "west"
    NORTH_WEST = "north-west"


class TileEntityPolicy(StrEnum):
    NONE = "NONE"
    DECORATIVE_ONLY = "DECORATIVE_ONLY"
    ALL = "ALL"


@dataclass(frozen=True)
class TypeRules:
    """What a type of gate allows and recommends."""

    motions: tuple[Motion, ...]  # The first is the default.
    mode: Mode
    duration_ticks: int


TYPE_RULES = {
    GateType.SLIDING: TypeRules((Motion.VERTICAL, Motion.LATERAL), Mode.PLANE_GRID, 60),
    GateType.TRAP: TypeRules((Motion.VERTICAL,), Mode.PLANE_GRID, 20),
    GateType.DRAWBRIDGE: TypeRules((Motion.ROTATION,), Mode.PLANE_GRID, 80),
    GateType.DOUBLE_DOORS: TypeRules((Motion.ROTATION,), Mode.FLOOD_FILL, 40),
}

OPEN_DIRECTIONS = {
    Motion.VERTICAL: (OpenDirection.UP, OpenDirection.DOWN),
    Motion.LATERAL: (OpenDirection.RIGHT, OpenDirection.LEFT),
    Motion.ROTATION: (OpenDirection.OUTWARD, OpenDirection.INWARD),
}


def default_open_direction(gate_type: GateType, motion: Motion) -> OpenDirection:
    return OpenDirection.DOWN if gate_type == GateType.TRAP else OPEN_DIRECTIONS[motion][0]


@dataclass(frozen=True)
class Design:
    gate_type: GateType = GateType.SLIDING
    geometry_definition_mode: Mode = Mode.PLANE_GRID
    motion_type: Motion = Motion.VERTICAL
    face_direction: Facing = Facing.NORTH

    anchor_point: Point | None = None
    reference_point1: Point | None = None
    reference_point2: Point | None = None
    geometry_width: int = 0
    geometry_height: int = 0
    geometry_depth: int = 0

    seed_blocks: tuple[Point, ...] = ()
    left_door_seed_block: Point | None = None
    right_door_seed_block: Point | None = None
    scan_max_blocks: int = 500
    scan_max_radius: int = 20
    scan_plane_constraint: bool = False
    scan_gate_plane: bool = False
    scan_material_whitelist: tuple[str, ...] = ()  # Namespaced ids.
    scan_material_blacklist: tuple[str, ...] = ()

    fallback_material: str | None = None  # A namespaced id; stone if None.
    tile_entity_policy: TileEntityPolicy = TileEntityPolicy.DECORATIVE_ONLY
    captured_open: bool = False

    open_direction: OpenDirection | None = None  # None: the default for the type and motion.
    travel_blocks: int | None = None  # None: the height or width of the selection.
    rotation_max_angle_degrees: int = 90
    hinge_axis: tuple[float, float, float] | None = None
    mirror_rotation: bool = True
    animation_duration_ticks: int = 60
    animation_tick_rate: int = 1


class DesignError(ValueError):
    """Fields of a design do not fit together. `errors` maps a field's name to what to change."""

    def __init__(self, errors: dict[str, str]) -> None:
        super().__init__(" ".join(errors.values()))
        self.errors = errors
