"""What the readers return."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from gates.blocks.state import Block
from gates.blocks.volume import SECTION, Box, Point, Volume, as_point
from gates.worldfiles.errors import WorldFileError, too_large
from gates.worldfiles.limits import MAX_CELLS, check_inside_space
from gates.worldfiles.palettes import Cells
from gates.worldfiles.sections import split

# Cells as [x, y, z], their palette (None is unknown), and SNBT by position from the minimum corner.
Decoded = tuple[Cells, Sequence[Block | None], dict[Point, str]]


@dataclass
class WorldFile:
    """A recognised file. Its blocks are decoded as `sections` is read, which may still raise."""

    format: str
    # False if neither the file nor the caller gave a position; the sections then start at 0, 0, 0.
    placed: bool = True
    sections: Iterator[Volume] = field(default_factory=lambda: iter(()))
    on_progress: Callable[[float], None] = lambda _share: None  # Told how much is done, from 0 to 1.
    # These two are complete once `sections` is exhausted. The bounds may take in unknown cells.
    corners: list[Point] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def bounds(self) -> Box:
        return Box.around(self.corners)


@dataclass(frozen=True)
class Schematic:
    """A box of blocks whose size and position have been read, but not yet its cells."""

    format: str
    size: Point
    position: Point | None
    decode: Callable[[], Decoded]

    def __post_init__(self) -> None:
        if min(self.size) < 1:
            raise WorldFileError("The schematic is empty. Select the build, copy it and save it again.")
        if math.prod(self.size) > MAX_CELLS:
            raise too_large("The volume {} x {} x {} is too large".format(*self.size), f"{MAX_CELLS:,} cells")

    def place(self, origin: Point | None) -> WorldFile:
        """Put the minimum corner at `origin`, or else where the file says."""
        corner = origin or self.position
        box = Box.of_size(corner or (0, 0, 0), self.size)
        check_inside_space(box)
        contents = WorldFile(self.format, placed=corner is not None, corners=[box.min, box.max])
        contents.sections = self._sections(box, contents)
        return contents

    def _sections(self, box: Box, contents: WorldFile) -> Iterator[Volume]:
        cells, palette, entities = self.decode()
        placed = {moved(position, box.min): snbt for position, snbt in entities.items()}
        total = math.prod(b // SECTION - a // SECTION + 1 for a, b in zip(box.min, box.max, strict=True))
        for done, section in enumerate(split(box.min, cells, palette, placed)):
            contents.on_progress(done / total)
            yield section


def moved(point: Point, by: Point, sign: int = 1) -> Point:
    return as_point([at + sign * step for at, step in zip(point, by, strict=True)])


def as_xyz(cells: Cells, size: Point) -> Cells:
    """Shape a flat array in the files' order, where x runs fastest and y slowest."""
    width, height, length = size
    return cells.reshape(height, length, width).transpose(2, 0, 1)
