"""Anvil regions (.mca) from Minecraft 1.18 on: a table of 32 x 32 chunks, each compressed by itself."""

import re
import struct
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import IO

import numpy as np

from gates.blocks.state import AIR
from gates.blocks.volume import SECTION, Box, Point, Volume
from gates.worldfiles import nbt
from gates.worldfiles.compression import inflate, past_limit, unpack_lz4
from gates.worldfiles.contents import WorldFile, as_xyz
from gates.worldfiles.errors import WorldFileError, cut_short, damaged
from gates.worldfiles.limits import MAX_CHUNK_BYTES, MAX_REGION_BYTES, SPACE
from gates.worldfiles.palettes import read_palette, unpack_padded
from gates.worldfiles.sections import compact, key_of
from gates.worldfiles.snbt import entity_snbt

SECTOR = 4096
REGION_SIDE = 32

_GZIP, _ZLIB, _PLAIN, _LZ4, EXTERNAL = 1, 2, 3, 4, 128
_CUBE = (SECTION, SECTION, SECTION)
_UNIFORM = np.zeros(_CUBE, dtype=np.uint16)
# The highest section of the game's own dimensions, by their lowest. Editors leave empty sections out.
_TOP_SECTION = {-4: 19, 0: 15}
_REGION_NAME = re.compile(r"r\.(-?[0-9]{1,6})\.(-?[0-9]{1,6})\.mca$")
_OUTDATED = (
    "Open the world in a current game and choose Optimize World, or save the build with a current WorldEdit."
)


class OutdatedChunkError(WorldFileError):
    """The chunk has not been saved since Minecraft 1.18."""


@dataclass(frozen=True)
class Region:
    name: str
    file: IO[bytes]
    read_beside: Callable[[str], bytes | None]  # Returns a file of the same folder, if it is there.


def chunk_offsets(header: bytes) -> dict[int, int]:
    """Return where each chunk starts, by its slot."""
    sectors = np.frombuffer(header, ">u4", min(len(header), SECTOR) // 4) >> 8
    return {slot: int(sectors[slot]) * SECTOR for slot in np.flatnonzero(sectors).tolist()}


def read_payload(file: IO[bytes], offset: int) -> tuple[int, bytes]:
    """Return a chunk's compression byte and its compressed data."""
    file.seek(offset)
    if len(head := file.read(5)) < 5:
        raise cut_short()
    length, compression = struct.unpack(">IB", head)
    if offset < 2 * SECTOR or length == 0:
        raise damaged("its table of chunks points at no chunk")
    if length > MAX_CHUNK_BYTES:
        raise damaged("a chunk has an impossible length")
    if len(payload := file.read(length - 1)) < length - 1:
        raise cut_short()
    return compression, payload


def decompress(compression: int, payload: bytes) -> bytes | bytearray:
    method = compression & ~EXTERNAL
    if method in (_GZIP, _ZLIB):
        return inflate(payload, MAX_CHUNK_BYTES)
    if method == _LZ4:
        return unpack_lz4(payload, MAX_CHUNK_BYTES)
    if method == _PLAIN:
        return payload
    raise WorldFileError(
        f"A chunk uses an unknown compression ({method}). Save the build with WorldEdit and upload that."
    )


def read_chunk(data: bytes | bytearray) -> tuple[Box, list[Volume]]:
    """Return a chunk's place and its sections, of which there are none until the game has finished it."""
    chunk = nbt.parse(bytes(data))  # Strings are cut from bytes faster than from a bytearray.
    if "Level" in chunk:
        raise OutdatedChunkError(f"This region is from before Minecraft 1.18. {_OUTDATED}")
    if "Status" not in chunk and ("Entities" in chunk or "Sections" in chunk):
        raise WorldFileError(
            "This file is from a world's entities or poi folder and holds no blocks. "
            "Upload the file of the same name from the region folder."
        )
    x, z = nbt.field(chunk, "xPos", int), nbt.field(chunk, "zPos", int)
    # The sections just above and below the world hold only light.
    states = {
        nbt.field(section, "Y", int): nbt.field(section, "block_states", dict)
        for section in nbt.compounds(chunk, "sections")
        if "block_states" in section
    }
    bottom = min([nbt.field(chunk, "yPos", int, min(states, default=0)), *states])
    top = max([_TOP_SECTION.get(bottom, bottom), *states])
    column = Box(Box.of_section((x, bottom, z)).min, Box.of_section((x, top, z)).max)
    if SPACE.overlap(column) != column:
        raise damaged("a chunk lies outside any world")
    if nbt.field(chunk, "Status", str).removeprefix("minecraft:") != "full":
        return column, []
    entities: dict[Point, dict[Point, str]] = defaultdict(dict)
    for entity in nbt.compounds(chunk, "block_entities"):
        position = nbt.xyz(entity)
        entities[key_of(position)][position] = entity_snbt(entity)
    return column, [_section((x, y, z), states.get(y), entities[x, y, z]) for y in range(bottom, top + 1)]


def _section(key: Point, states: nbt.Compound | None, entities: dict[Point, str]) -> Volume:
    palette = [AIR] if states is None else read_palette(nbt.items(states, "palette"))
    origin = key[0] * SECTION, key[1] * SECTION, key[2] * SECTION
    cells = _UNIFORM
    if states is not None and len(palette) != 1:
        cells = as_xyz(unpack_padded(nbt.integers(states, "data", 8), SECTION**3, len(palette)), _CUBE)
    elif not entities:
        return Volume(origin, np.zeros(_CUBE, dtype=np.int32), palette)  # Most of a world is sky.
    return compact(origin, cells, palette, entities)


def read_regions(regions: Iterable[Region], chunk_count: int) -> WorldFile:
    contents = WorldFile("anvil")
    contents.sections = _Import(contents, chunk_count).sections(regions)
    return contents


class _Import:
    """Reads every chunk of some regions, and keeps count of those that stay unknown."""

    def __init__(self, contents: WorldFile, chunk_count: int) -> None:
        self.contents = contents
        self.chunk_count = chunk_count
        self.seen: set[tuple[int, int]] = set()
        self.done = self.unfinished = self.outdated = 0
        self.missing: list[str] = []

    def sections(self, regions: Iterable[Region]) -> Iterator[Volume]:
        for region in regions:
            try:
                yield from self._region(region)
            except WorldFileError as error:
                raise type(error)(f"{region.name}: {error}") from None
        notes = self._notes()
        self.contents.notes += notes
        if not self.seen:
            raise WorldFileError(
                " ".join(["No chunk in the file has blocks that can be read.", *notes])
                if notes
                else "The region is empty. Upload the one that holds your build: F3 in the game names it."
            )

    def _region(self, region: Region) -> Iterator[Volume]:
        region.file.seek(0)
        room = MAX_REGION_BYTES
        for slot, offset in chunk_offsets(region.file.read(SECTOR)).items():
            self.contents.on_progress(self.done / self.chunk_count)
            self.done += 1
            compression, payload = read_payload(region.file, offset)
            if compression & EXTERNAL:
                name = _external_name(region.name, slot)
                if (beside := region.read_beside(name)) is None:
                    self.missing.append(name)
                    continue
                payload = beside
            data = decompress(compression, payload)
            if (room := room - len(data)) < 0:
                raise past_limit(MAX_REGION_BYTES)
            try:
                column, sections = read_chunk(data)
            except OutdatedChunkError:
                # Ordinary in an upgraded world: a chunk is converted only when a player comes near.
                self.outdated += 1
                continue
            self.contents.corners += column.min, column.max
            if not sections:
                self.unfinished += 1
            elif column.min[::2] in self.seen:
                raise damaged("two chunks claim the same place")
            else:
                self.seen.add(column.min[::2])
                yield from sections

    def _notes(self) -> list[str]:
        notes = []
        if self.missing:
            names = ", ".join(self.missing[:5]) + (" and more" if len(self.missing) > 5 else "")
            notes.append(
                f"{_left_unknown(len(self.missing))}: the game keeps a large chunk in a separate file, "
                f"which is missing ({names}). Zip the region together with its .mcc files and upload that."
            )
        if self.outdated:
            notes.append(f"{_left_unknown(self.outdated)}: last saved before Minecraft 1.18. {_OUTDATED}")
        if self.unfinished:
            notes.append(
                f"{_left_unknown(self.unfinished)}: not fully generated yet, as is usual at the edge of "
                "the explored world."
            )
        return notes


def _left_unknown(count: int) -> str:
    return "1 chunk is unknown" if count == 1 else f"{count:,} chunks are unknown"


def _external_name(region_name: str, slot: int) -> str:
    """Only the region's name says where a chunk without data lies."""
    if not (match := _REGION_NAME.search(region_name)):
        return "c.X.Z.mcc"
    z, x = divmod(slot, REGION_SIDE)
    return f"c.{int(match[1]) * REGION_SIDE + x}.{int(match[2]) * REGION_SIDE + z}.mcc"
