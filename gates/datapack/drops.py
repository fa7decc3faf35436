"""What a block leaves when it is mined or blown up. A pack cannot ask the game before the block is gone."""

import re
from typing import NamedTuple

from gates.blocks.catalogue import block_type
from gates.blocks.state import parse_state

# Besides the block itself, which Silk Touch gives: the item, and the most of it with any tool.
_INSTEAD = {
    "stone": ("cobblestone", 1),
    "deepslate": ("cobbled_deepslate", 1),
    **dict.fromkeys(("grass_block", "podzol", "mycelium", "dirt_path", "farmland"), ("dirt", 1)),
    **dict.fromkeys(("crimson_nylium", "warped_nylium"), ("netherrack", 1)),
    "gravel": ("flint", 1),
    "cobweb": ("string", 1),
    "bookshelf": ("book", 3),
    "clay": ("clay_ball", 4),
    "snow_block": ("snowball", 4),
    "glowstone": ("glowstone_dust", 4),
    "sea_lantern": ("prismarine_crystals", 5),
    "melon": ("melon_slice", 9),
    "amethyst_cluster": ("amethyst_shard", 16),
    "gilded_blackstone": ("gold_nugget", 5),
    "coal_ore": ("coal", 4),
    "iron_ore": ("raw_iron", 4),
    "gold_ore": ("raw_gold", 4),
    "copper_ore": ("raw_copper", 20),
    "diamond_ore": ("diamond", 4),
    "emerald_ore": ("emerald", 4),
    "lapis_ore": ("lapis_lazuli", 36),
    "redstone_ore": ("redstone", 8),
    "nether_quartz_ore": ("quartz", 4),
    "nether_gold_ore": ("gold_nugget", 24),
}
# The properties that say how many items a block is made of.
_COUNTS = "candles", "pickles", "eggs", "flower_amount", "segment_amount", "layers"
_ON_A_WALL = re.compile(r"wall_(?=torch|sign|hanging_sign|banner|head|skull|fan)")


class Drop(NamedTuple):
    items: tuple[str, ...]  # Any of these. Some may be no item of the game.
    most: int


def made_of_several(state: str) -> tuple[str, int]:
    """Return how many items a block is made of, after the test for that, such as "[candles=3]"."""
    properties = parse_state(state)[1]
    if properties.get("type") == "double":
        return "[type=double]", 2
    for name in _COUNTS:
        if (count := properties.get(name, "")).isdecimal() and count != "1":
            return f"[{name}={count}]", int(count)
    return "", 1


def drop_of(state: str, kin: list[str]) -> Drop:
    """`kin` are the ids under which the block may be found, as after copper has aged."""
    items, most = set(), made_of_several(state)[1]
    for block_id in kin:
        items.add(_ON_A_WALL.sub("", block_id) if block_type(block_id) else block_id)
        if instead := _INSTEAD.get(block_id.removeprefix("minecraft:").removeprefix("deepslate_")):
            items.add(f"minecraft:{instead[0]}")
            most = max(most, instead[1])
    return Drop(tuple(sorted(items)), most)
