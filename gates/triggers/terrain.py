"""A world from above, as somebody would find it whose feet are at one height."""

from enum import StrEnum
from functools import lru_cache
from typing import Any

import numpy as np

from gates.blocks.catalogue import color_of, label_of
from gates.blocks.state import Block, id_of
from gates.blocks.view import WorldView
from gates.blocks.volume import UNKNOWN, Box, Indices, Point, Points, Volume
from gates.geometry import traits
from gates.scenes.looks import look_of

TILE = 64  # Columns on a side.
DEPTH = 8  # How far down the map shows what lies under open air.
_THIN = ("fire", "soul_fire", "web", "light", "nether_portal", "fence_gate", "tripwire")
_STURDY = ("cactus", "bamboo_stalk", "cake", "azalea", "bell", "pointed_dripstone")


class Ground(StrEnum):
    UNKNOWN = "unknown"
    DROP = "drop"
    WALKABLE = "walkable"
    SOLID = "solid"
    WATER = "water"
    LAVA = "lava"
    GATE = "gate"


GROUNDS = list(Ground)
_NUMBER = {ground: number for number, ground in enumerate(GROUNDS)}


@lru_cache(maxsize=traits.CACHED_STATES)
def _ground_of(state: str) -> Ground:
    """Return what a block is to somebody in it. DROP is whatever one passes through."""
    block = Block(state)
    kind = traits.kind_of(block)
    if kind in traits.LIQUIDS | traits.SUBMERGED:
        return Ground.LAVA if id_of(state) == "minecraft:lava" else Ground.WATER
    # What leans on a neighbour is thin: torches, carpets, signs, rails, and doors, which open.
    thin = kind in _THIN or (traits.supports_of(block) and kind not in _STURDY)
    return Ground.DROP if thin or traits.gives_way(block) else Ground.SOLID


def _grounds(volume: Volume) -> Indices:
    # The last entry answers for UNKNOWN, which is -1.
    table = [*(_NUMBER[_ground_of(block.state)] for block in volume.palette), _NUMBER[Ground.UNKNOWN]]
    return np.array(table, dtype=np.int32)[volume.cells]


def tile_box(tile_x: int, y: int, tile_z: int) -> Box:
    """Return the floor, feet and head of a tile."""
    return Box.of_size((tile_x * TILE, y - 1, tile_z * TILE), (TILE, 3, TILE))


def tile(view: WorldView, box: Box, gate_cells: Points) -> dict[str, Any]:
    """Return `cells`, which index `palette`, for the columns of a `tile_box`: z fastest, x slowest."""
    (x, floor, z), top = box.min, box.max
    volume = view.read(Box((x, floor + 1 - DEPTH, z), top))
    # Looked at in this order: the feet, the head, and then downward from the floor.
    order = [DEPTH, DEPTH + 1, *reversed(range(DEPTH))]
    grounds, cells = _grounds(volume)[:, order], volume.cells[:, order]
    grounds[:, 1][grounds[:, 1] != _NUMBER[Ground.SOLID]] = _NUMBER[Ground.DROP]
    first = (grounds != _NUMBER[Ground.DROP]).argmax(axis=1)
    ground, block = (np.take_along_axis(part, first[:, None], axis=1)[:, 0] for part in (grounds, cells))
    depth = np.maximum(first - 2, 0)
    ground[(first == 2) & (ground == _NUMBER[Ground.SOLID])] = _NUMBER[Ground.WALKABLE]
    below = (ground == _NUMBER[Ground.SOLID]) | (ground == _NUMBER[Ground.UNKNOWN])
    ground[(first > 2) & below] = _NUMBER[Ground.DROP]

    inside = gate_cells[((gate_cells >= box.min) & (gate_cells <= box.max)).all(axis=1)] - box.min
    ground[inside[:, 0], inside[:, 2]] = _NUMBER[Ground.GATE]
    rows = np.column_stack([ground.ravel(), block.ravel(), depth.ravel()])
    used, indices = np.unique(rows, axis=0, return_inverse=True)
    return {
        "palette": [
            _entry(GROUNDS[number], None if index == UNKNOWN else volume.palette[index].state, drop)
            for number, index, drop in used.tolist()
        ],
        "cells": indices.ravel().tolist(),
    }


def _entry(ground: Ground, state: str | None, depth: int) -> dict[str, Any]:
    if state is None or _ground_of(state) == Ground.DROP:
        return {"ground": ground, "block": "", "color": "", "depth": 0}
    color = look_of(state).top or color_of(state)
    return {"ground": ground, "block": label_of(state), "color": color, "depth": depth}


def busiest_floor(view: WorldView, focus: Box) -> Point:
    """Return the middle of a box, at the height where there is most room to stand."""
    x, y, z = ((low + high) // 2 for low, high in zip(focus.min, focus.max, strict=True))
    volume = view.read(Box((x - 16, focus.min[1] - 1, z - 16), (x + 16, focus.max[1] + 1, z + 16)))
    grounds = _grounds(volume)
    room = (grounds[:, :-1] == _NUMBER[Ground.SOLID]) & (grounds[:, 1:] == _NUMBER[Ground.DROP])
    return x, focus.min[1] + int(room.sum(axis=(0, 2)).argmax()) if room.any() else y, z
