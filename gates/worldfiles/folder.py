"""A server's world folder, read while the game may be writing it. Nothing here writes or locks."""

import os
import re
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path, PurePosixPath
from time import sleep
from typing import IO, NamedTuple, Self

from gates.blocks.volume import SECTION, Volume
from gates.worldfiles import anvil
from gates.worldfiles.errors import WorldFileError
from gates.worldfiles.layouts import OLD_FOLDERS, OVERWORLD, choose_region_folder
from gates.worldfiles.limits import MAX_CHUNK_BYTES

_ATTEMPTS = 3
_PAUSE_SECONDS = 0.03
_LARGEST_CACHED_PAYLOAD = 256 * 1024


class Chunk(NamedTuple):
    saved_at: float  # Seconds since 1970.
    sections: list[Volume]


def confine(root: Path, path: Path) -> Path:
    """Return a path with every symbolic link followed, if that is still below the root."""
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(os.path.realpath(root)):
        raise WorldFileError(f"The folder lies outside {root}, or leads out of it. Choose a folder below it.")
    return real


@dataclass(frozen=True)
class RegionFolder:
    root: Path
    path: Path

    @classmethod
    def find(cls, root: Path, world_folder: str, dimension: str, world_name: str) -> Self:
        """Locate a dimension's regions, given a world's folder as a path below the root."""
        try:
            base = confine(root, root / world_folder)
            if not base.is_dir():
                raise WorldFileError(f"There is no folder {str(base)!r}. Check its spelling.")
            # Paper kept the nether and the end beside the world's folder.
            worlds = [base, *(base.parent / f"{base.name}{end}" for end in ("_nether", "_the_end"))]
            places = [
                base,
                base / "region",
                *(
                    base.joinpath("dimensions", *re.split("[:/]", key), "region")
                    for key in (dimension, OVERWORLD)
                ),
                *(world / old / "region" for world in worlds for old in OLD_FOLDERS),
            ]
            found = {PurePosixPath(place.as_posix()): place for place in places if _has_regions(place)}
        except (OSError, ValueError):
            raise WorldFileError("The folder cannot be read. Check its name and its permissions.") from None
        return cls(root, confine(root, found[choose_region_folder(found, dimension, world_name)]))

    def last_saved(self) -> float | None:
        """Return when the game last wrote any region."""
        try:
            return max((region.lstat().st_mtime for region in self.path.glob("r.*.mca")), default=None)
        except OSError:
            return None

    def chunk(self, x: int, z: int) -> Chunk | None:
        """Return a chunk as last saved, or None if it is absent, unfinished or unreadable."""
        for attempt in range(_ATTEMPTS):
            sleep(attempt * _PAUSE_SECONDS)
            try:
                return self._read(x, z)
            except (OSError, anvil.OutdatedChunkError):
                break
            except WorldFileError:
                # Perhaps the game was writing just then.
                continue
        return None

    def _read(self, x: int, z: int) -> Chunk | None:
        (region_x, column), (region_z, row) = divmod(x, anvil.REGION_SIDE), divmod(z, anvil.REGION_SIDE)
        slot = column + anvil.REGION_SIDE * row
        with self._open(f"r.{region_x}.{region_z}.mca") as file:
            header = file.read(2 * anvil.SECTOR)
            sector = int.from_bytes(header[4 * slot : 4 * slot + 3])
            if not sector:
                return None
            compression, payload = anvil.read_payload(file, sector * anvil.SECTOR)
            written = os.fstat(file.fileno()).st_mtime
        if compression & anvil.EXTERNAL:
            with self._open(f"c.{x}.{z}.mcc") as file:
                payload = file.read(MAX_CHUNK_BYTES)
        decode = _decode_cached if len(payload) <= _LARGEST_CACHED_PAYLOAD else _decode
        if not (sections := decode(compression, payload)):
            return None
        if sections[0].origin[::2] != (x * SECTION, z * SECTION):
            raise WorldFileError("The game has given these sectors to another chunk.")
        # The table has whole seconds; the file's own time tells where in that second the save fell.
        stamp = int.from_bytes(header[anvil.SECTOR + 4 * slot :][:4])
        return Chunk(min(max(written, stamp), stamp + 1) if stamp else written, sections)

    @contextmanager
    def _open(self, name: str) -> Iterator[IO[bytes]]:
        try:
            path = confine(self.root, self.path / name)
        except WorldFileError:
            raise PermissionError(name) from None
        # Opening a pipe or a device could wait for ever.
        if not stat.S_ISREG(path.stat().st_mode):
            raise PermissionError(name)
        with path.open("rb") as file:
            yield file


def _has_regions(place: Path) -> bool:
    if not place.is_dir():
        return False
    # Unlike a glob, this stops at the first of what may be thousands.
    with os.scandir(place) as entries:
        return any(entry.name.endswith(".mca") for entry in entries)


def _decode(compression: int, payload: bytes) -> list[Volume]:
    return anvil.read_chunk(anvil.decompress(compression, payload))[1]


# Keyed by the bytes themselves, which are read afresh each time, so it cannot outlive a save.
_decode_cached = lru_cache(maxsize=48)(_decode)
