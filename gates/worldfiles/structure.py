"""The files of the game's structure block (.nbt), which list their blocks one by one."""

import numpy as np

from gates.blocks.volume import Point
from gates.worldfiles import nbt
from gates.worldfiles.contents import Decoded, Schematic
from gates.worldfiles.errors import WorldFileError, damaged
from gates.worldfiles.palettes import outside_palette, read_palette
from gates.worldfiles.snbt import entity_snbt

_FIRST_FLATTENED_VERSION = 1451


def read_structure(root: nbt.Compound) -> Schematic:
    if nbt.field(root, "DataVersion", int, _FIRST_FLATTENED_VERSION) < _FIRST_FLATTENED_VERSION:
        raise WorldFileError(
            "This structure is from before Minecraft 1.13, when blocks had other names. "
            "Load it with a structure block in a current game and save it again."
        )
    size = nbt.point(root, "size")
    return Schematic("structure", size, None, lambda: _decode(root, size))


def _decode(root: nbt.Compound, size: Point) -> Decoded:
    # Of several palettes the game picks one at random; the first is as right as any.
    variants = nbt.items(root, "palettes")
    palette = read_palette(nbt.items({"palette": variants[0]} if variants else root, "palette"))
    # Entry 0 is for cells that are not listed: structure voids, where the world keeps whatever it has.
    cells = np.zeros(size, dtype=np.uint16)
    entities = {}
    for block in nbt.compounds(root, "blocks"):
        position, state = nbt.point(block, "pos"), nbt.field(block, "state", int)
        if not all(0 <= at < side for at, side in zip(position, size, strict=True)):
            raise damaged("a block lies outside its size")
        if not 0 <= state < len(palette):
            raise outside_palette()
        cells[position] = state + 1
        if "nbt" in block:
            entities[position] = entity_snbt(nbt.field(block, "nbt", dict))
    return cells, [None, *palette], entities
