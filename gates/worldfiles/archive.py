"""A zipped world. Entries are read into memory one at a time; nothing is unpacked to disk."""

import io
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath
from typing import IO

from gates.worldfiles.anvil import SECTOR, Region, chunk_offsets, read_regions
from gates.worldfiles.compression import past_limit
from gates.worldfiles.contents import WorldFile
from gates.worldfiles.errors import LimitError, WorldFileError, too_large
from gates.worldfiles.layouts import choose_region_folder
from gates.worldfiles.limits import (
    MAX_CHUNK_BYTES,
    MAX_CHUNKS,
    MAX_FILE_BYTES,
    MAX_ZIP_BYTES,
    MAX_ZIP_ENTRIES,
    MIB,
)

_MAX_DIRECTORY_BYTES = 8 * MIB
_ENCRYPTED = 0x1


def read_archive(file: IO[bytes], dimension: str, world_name: str) -> WorldFile:
    with _zip_errors():
        archive = zipfile.ZipFile(_SmallReads(file))
    if len(archive.infolist()) > MAX_ZIP_ENTRIES:
        raise _too_many_entries()
    entries = {
        path: entry
        for entry in archive.infolist()
        if entry.filename.endswith((".mca", ".mcc"))
        # macOS adds a "._" twin of every file.
        and not (path := PurePosixPath(entry.filename.replace("\\", "/"))).name.startswith("._")
    }
    folders = {path.parent for path in entries if path.suffix == ".mca"}
    if folders == {PurePosixPath("region")} and "level.dat" not in archive.namelist():
        # Every dimension has a folder of this name, so by itself it is taken to be the right one.
        folder = PurePosixPath("region")
    else:
        folder = choose_region_folder(folders, dimension, world_name)
    files = {path.name: entry for path, entry in sorted(entries.items()) if path.parent == folder}
    _check_entries(files)
    counts = {
        name: len(chunk_offsets(_read(archive, entry, SECTOR)))
        for name, entry in files.items()
        if name.endswith(".mca")
    }
    if sum(counts.values()) > MAX_CHUNKS:
        raise too_large("The world has too many chunks", f"{MAX_CHUNKS:,}")

    def read_file(name: str) -> bytes | None:
        return _read(archive, files[name], files[name].file_size) if name in files else None

    regions = (Region(name, io.BytesIO(read_file(name) or b""), read_file) for name in counts if counts[name])
    contents = read_regions(regions, sum(counts.values()))
    if sum(other.name == "region" for other in folders) > 1:
        contents.notes.append(f"Of the zip's several dimensions, {str(folder)[:200]!r} was read.")
    return contents


def _check_entries(files: dict[str, zipfile.ZipInfo]) -> None:
    """Check the declared sizes. They can be trusted, because zipfile reads no further."""
    if sum(entry.file_size for entry in files.values()) > MAX_ZIP_BYTES:
        raise past_limit(MAX_ZIP_BYTES)
    for name, entry in files.items():
        if entry.file_size > (limit := MAX_CHUNK_BYTES if name.endswith(".mcc") else MAX_FILE_BYTES):
            raise past_limit(limit)
        # zipfile decompresses the other methods without a bound.
        if entry.flag_bits & _ENCRYPTED or entry.compress_type not in (
            zipfile.ZIP_STORED,
            zipfile.ZIP_DEFLATED,
        ):
            raise WorldFileError(
                "The zip has a password or an unusual compression. "
                "Zip the world again with the default settings."
            )


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, size: int) -> bytes:
    data = io.BytesIO()
    with _zip_errors(), archive.open(entry) as member:
        while part := member.read(min(MIB, size - data.tell())):
            data.write(part)
    return data.getvalue()


@contextmanager
def _zip_errors() -> Iterator[None]:
    try:
        yield
    except (
        zipfile.BadZipFile,
        zlib.error,
        struct.error,
        EOFError,
        OSError,
        ValueError,
        OverflowError,
        RuntimeError,
    ):
        raise WorldFileError(
            "The zip is truncated or damaged. Zip the world again and upload all of it."
        ) from None


def _too_many_entries() -> LimitError:
    return too_large("The zip has too many entries", f"{MAX_ZIP_ENTRIES:,}")


class _SmallReads:
    """Refuses a huge directory before it is parsed: zipfile fetches it in one read, whatever its size."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > _MAX_DIRECTORY_BYTES:
            raise _too_many_entries()
        return self._file.read(size)
