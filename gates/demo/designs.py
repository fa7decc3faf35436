"""The gates of the demo's castle, as values for `create_gate`."""

from typing import Any

from gates.blocks.volume import Point


def _grid(p0: Point, p1: Point, p2: Point, size: Point) -> dict[str, Any]:
    return {
        "geometry_definition_mode": "PLANE_GRID",
        "anchor_point": list(p0),
        "reference_point1": list(p1),
        "reference_point2": list(p2),
        "geometry_width": size[0],
        "geometry_height": size[1],
        "geometry_depth": size[2],
    }


PORTCULLIS = {
    "name": "Main portcullis",
    "is_invincible": False,
    "gate_type": "SLIDING",
    "face_direction": "north",
    **_grid((-2, 65, -20), (2, 65, -20), (-2, 65, -19), (5, 6, 1)),
}
DRAWBRIDGE = {
    "name": "Great drawbridge",
    "gate_type": "DRAWBRIDGE",
    "face_direction": "north",
    "captured_open": True,
    **_grid((-2, 64, -22), (2, 64, -22), (-2, 64, -23), (5, 1, 9)),
}
DIAGONAL_BRIDGE = {
    "name": "Corner bridge",
    "gate_type": "DRAWBRIDGE",
    "face_direction": "north-east",
    **_grid((19, 64, -14), (22, 64, -11), (18, 64, -13), (4, 8, 1)),
}
DOUBLE_DOORS = {
    "name": "Doors of the keep",
    "is_invincible": False,
    "gate_type": "DOUBLE_DOORS",
    "face_direction": "north",
    "geometry_definition_mode": "FLOOD_FILL",
    "left_door_seed_block": [-3, 65, 8],
    "right_door_seed_block": [2, 65, 8],
    "scan_material_whitelist": ["minecraft:dark_oak_planks", "minecraft:spruce_planks"],
}
TRAP = {
    "name": "Courtyard trap",
    "gate_type": "TRAP",
    "face_direction": "north",
    "travel_blocks": 4,
    **_grid((-2, 64, -7), (2, 64, -7), (-2, 64, -6), (5, 1, 4)),
}
GATES = (DRAWBRIDGE, PORTCULLIS, DIAGONAL_BRIDGE, DOUBLE_DOORS, TRAP)

# Built but not created: it is the visitor's to try.
EAST_GATE = {
    "name": "East gate",
    "gate_type": "SLIDING",
    "face_direction": "east",
    **_grid((27, 65, 7), (27, 65, 11), (26, 65, 7), (5, 5, 1)),
}
