"""Tell a file's format from its content, and hand it to the reader for that format."""

import io
from typing import IO

from gates.blocks.volume import Point
from gates.worldfiles import nbt
from gates.worldfiles.anvil import SECTOR, Region, chunk_offsets, read_regions
from gates.worldfiles.archive import read_archive
from gates.worldfiles.compression import GZIP_MAGIC, inflate, past_limit
from gates.worldfiles.contents import Schematic, WorldFile
from gates.worldfiles.errors import WorldFileError, cut_short, too_large
from gates.worldfiles.layouts import OVERWORLD
from gates.worldfiles.limits import MAX_FILE_BYTES, MAX_NBT_BYTES, MIB
from gates.worldfiles.litematica import read_litematica
from gates.worldfiles.sponge import read_sponge
from gates.worldfiles.structure import read_structure

_NBT_MAGIC = bytes([nbt.COMPOUND, 0])  # The root's name is short.
_BEDROCK_MARK = b"\x03\x0e\x00format_version"
_ACCEPTED = (
    "Upload a WorldEdit schematic (.schem), a Litematica file (.litematic), a structure (.nbt), "
    "a region (.mca) or a zipped world."
)


def check_file_size(size: int) -> None:
    if size == 0:
        raise WorldFileError(f"The file is empty. {_ACCEPTED}")
    if size > MAX_FILE_BYTES:
        raise too_large("The file is too large", f"{MAX_FILE_BYTES // MIB} MiB")


def read_world_file(
    file: IO[bytes],
    *,
    name: str = "region",
    origin: Point | None = None,
    dimension: str = OVERWORLD,
    world_name: str = "",
) -> WorldFile:
    """Recognise a seekable file, which must stay open until the result's sections have been read.

    `origin` places a schematic; regions come at their own coordinates. `dimension` and `world_name` pick
    the folder within a zip. `name` is used in messages only.
    """
    size = file.seek(0, io.SEEK_END)
    check_file_size(size)
    file.seek(0)
    head = file.read(SECTOR)
    file.seek(0)
    if head.startswith(b"PK"):
        return read_archive(file, dimension, world_name)
    if head.startswith((GZIP_MAGIC, _NBT_MAGIC)):
        if size > MAX_NBT_BYTES:
            raise past_limit(MAX_NBT_BYTES)
        data = inflate(file.read(), MAX_NBT_BYTES) if head.startswith(GZIP_MAGIC) else file.read()
        return _read_schematic(data).place(origin)
    # A region has no signature, but within the size limit each entry of its table starts with a zero.
    if not any(head[::4]):
        if size < 2 * SECTOR:
            raise cut_short()
        return read_regions([Region(name, file, lambda _name: None)], len(chunk_offsets(head)))
    raise _foreign()


def _foreign() -> WorldFileError:
    return WorldFileError(f"This is not a Minecraft file of a known format. {_ACCEPTED}")


def _read_schematic(data: bytes) -> Schematic:
    if not data.startswith(_NBT_MAGIC):
        raise _foreign()
    if _BEDROCK_MARK in data[:32]:
        raise WorldFileError(
            f"This structure is from Bedrock Edition; only Java Edition is read. {_ACCEPTED}"
        )
    root = nbt.parse(data)
    root = nbt.field(root, "Schematic", dict, root)
    if "Regions" in root:
        return read_litematica(root)
    if "size" in root and "blocks" in root:
        return read_structure(root)
    if "Materials" in root or ("Blocks" in root and not isinstance(root["Blocks"], dict)):
        raise WorldFileError(
            "This is a legacy MCEdit schematic from before Minecraft 1.13, whose numeric ids cannot give "
            "exact block states. Load it with a current WorldEdit and save it again as a .schem."
        )
    if "Width" in root:
        return read_sponge(root)
    if "Data" in root:
        raise WorldFileError(
            "This looks like level.dat, which holds no blocks. Zip the world's whole folder."
        )
    raise _foreign()
