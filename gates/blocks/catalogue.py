"""Every block of the game, with its properties, defaults and a colour."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from gates.blocks.state import id_of, parse_state

CATALOGUE_FILE = Path(__file__).parent / "data" / "blocks.json"
GREY = (140, 140, 140)


@dataclass(frozen=True)
class BlockType:
    id: str
    kind: str  # The game's block class without its namespace, such as "stair" or "wall_sign".
    properties: dict[str, list[str]]
    defaults: dict[str, str]
    has_block_entity: bool
    color: tuple[int, int, int]
    full_cube: bool
    transparent: bool


@cache
def catalogue() -> dict[str, BlockType]:
    """Return the block types by namespaced id."""
    return {
        block_id: BlockType(
            id=block_id,
            kind=entry["kind"].removeprefix("minecraft:"),
            properties=entry["properties"],
            defaults=entry["default_state"],
            has_block_entity=entry["has_block_entity"],
            color=tuple(entry["color"] or GREY),
            full_cube=entry["full_cube"],
            transparent=entry["transparent"],
        )
        for block_id, entry in json.loads(CATALOGUE_FILE.read_bytes()).items()
    }


def block_type(state: str) -> BlockType | None:
    """Return the type of a state or id, or None for a block of a mod or of another version."""
    return catalogue().get(id_of(state))


def is_legal(state: str) -> bool:
    """Tell whether the catalogue knows the id, and every property and value that is written."""
    block_id, properties = parse_state(state)
    known = catalogue().get(block_id)
    return known is not None and all(v in known.properties.get(k, ()) for k, v in properties.items())


def color_of(state: str) -> str:
    """Return the colour of a state or id as `#rrggbb`; grey if the catalogue lacks it."""
    known = block_type(state)
    return "#{:02x}{:02x}{:02x}".format(*(known.color if known else GREY))


def label_of(state: str) -> str:
    """Return a name for people, such as "Oak planks"."""
    return id_of(state).removeprefix("minecraft:").replace("_", " ").capitalize()
