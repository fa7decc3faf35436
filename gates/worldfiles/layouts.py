"""Which folder of a server holds the regions of a dimension."""

from collections.abc import Iterable
from pathlib import PurePosixPath

from gates.worldfiles.errors import WorldFileError

OVERWORLD = "minecraft:overworld"
OLD_FOLDERS = {"DIM-1": "minecraft:the_nether", "DIM1": "minecraft:the_end"}
_VANILLA = {OVERWORLD, *OLD_FOLDERS.values()}


def choose_region_folder(folders: Iterable[PurePosixPath], dimension: str, world_name: str) -> PurePosixPath:
    """Pick among folders that hold .mca files. The world's name decides between several worlds."""
    found = {folder: _describe(folder) for folder in folders if folder.name not in ("entities", "poi")}
    if not found:
        raise WorldFileError(
            "There are no region files (.mca) in it. Choose the folder of a Java Edition world, which "
            "holds level.dat. A schematic is uploaded by itself, not zipped."
        )
    ranks = {}
    for folder, (key, world) in found.items():
        # Paper names an extra world's dimension after its folder, which is laid out like any other world.
        named_world = dimension.startswith("minecraft:") and dimension not in _VANILLA
        exact = key == dimension or (named_world and dimension == f"minecraft:{world}")
        if exact or not key or (named_world and key == OVERWORLD):
            ranks[folder] = (
                not exact,
                key not in (dimension, OVERWORLD),
                "dimensions" not in folder.parts,  # An upgrade can leave the old folders behind.
                world != world_name.lower(),
                not world.startswith("world"),
                len(folder.parts),
            )
    if not ranks:
        keys = ", ".join(sorted({key for key, _ in found.values()}))
        raise WorldFileError(
            f"It holds no regions of the dimension {dimension}, only of {keys[:200]}. "
            "Change this world's dimension, or choose the folder that has it."
        )
    best = sorted(folder for folder, rank in ranks.items() if rank == min(ranks.values()))
    if len(best) > 1:
        raise WorldFileError(
            f"It holds several worlds, such as {str(best[0])[:80]!r} and {str(best[1])[:80]!r}. "
            "Choose only one."
        )
    return best[0]


def _describe(folder: PurePosixPath) -> tuple[str, str]:
    """Return a folder's dimension, or "" if its path does not tell, and its world's folder in lower case."""
    if folder.name != "region":
        return "", ""
    parents = ("", *folder.parts[:-1])
    if "dimensions" in parents[:-2]:
        at = max(index for index, part in enumerate(parents[:-2]) if part == "dimensions")
        return f"{parents[at + 1]}:{'/'.join(parents[at + 2 :])}", parents[at - 1].lower()
    if parents[-1] in OLD_FOLDERS:
        return OLD_FOLDERS[parents[-1]], parents[-2].lower()
    return OVERWORLD, parents[-1].lower()
