"""What a gate sounds like, by its type and its main material. All are sounds of the game since 1.21.5."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from gates.blocks.catalogue import catalogue
from gates.blocks.state import id_of
from gates.datapack.access import LISTENER
from gates.datapack.hooks import Hooks
from gates.datapack.watching import Sphere
from gates.geometry import Animation

EARSHOT = 24  # Blocks beyond the gate's path.
FULL_VOLUME_REACH = 16  # A sound carries this many blocks for each unit of volume.
PITCH = 0.6  # The game's sounds are those of small things.
REFUSAL = f"execute at @s run playsound minecraft:block.chest.locked block {LISTENER}"
METALS = {"iron", "copper", "gold", "netherite", "chain", "anvil"}


class Voice(NamedTuple):
    start: str
    motion: str
    rest: str


_WOOD_THUD, _METAL_THUD = "entity.zombie.attack_wooden_door", "entity.zombie.attack_iron_door"
_GRINDING = Voice("block.piston.extend", "block.grindstone.use", "block.deepslate.place")
# By the `sound` of a gate's type, then by material.
VOICES = {
    "portcullis": {
        "wood": Voice("block.fence_gate.open", "block.chain.step", _WOOD_THUD),
        "metal": Voice("block.chain.place", "block.chain.step", "block.anvil.land"),
        "stone": _GRINDING,
    },
    "drawbridge": {
        "wood": Voice("block.wooden_door.open", "block.chain.place", _WOOD_THUD),
        "metal": Voice("block.iron_door.open", "block.chain.place", _METAL_THUD),
        "stone": _GRINDING._replace(motion="block.chain.place"),
    },
    "door": {
        "wood": Voice("block.wooden_door.open", "block.wood.step", "block.wooden_door.close"),
        "metal": Voice("block.iron_door.open", "block.metal.step", "block.iron_door.close"),
        "stone": _GRINDING._replace(start="block.stone.place"),
    },
    "trap": {
        "wood": Voice("block.wooden_trapdoor.open", "block.wood.step", "block.wooden_trapdoor.close"),
        "metal": Voice("block.iron_trapdoor.open", "block.metal.step", "block.iron_trapdoor.close"),
        "stone": _GRINDING._replace(start="block.piston.contract"),
    },
}


@cache
def _woods() -> set[str]:
    """Return a word for each kind of tree, such as "oak"."""
    return {_words(name)[-2] for name in catalogue() if name.endswith("_planks")}


def _words(block_id: str) -> list[str]:
    return block_id.partition(":")[2].split("_")


def material_of(animation: Animation) -> str:
    """Return what most of the gate's blocks are: "wood", "metal" or "stone"."""
    counts = dict.fromkeys(("wood", "metal", "stone"), 0)
    for block, count in zip(animation.palette, np.bincount(animation.closed[:, 3]).tolist(), strict=False):
        words = set(_words(id_of(block.state)))
        counts["wood" if words & _woods() else "metal" if words & METALS else "stone"] += count
    return max(counts, key=counts.__getitem__)


def with_sounds(hooks: Hooks, sound: str, animation: Animation) -> Hooks:
    heard = Sphere.around(animation.bounds, EARSHOT)
    place = f"{heard.select('@a')} {heard.position} {heard.radius / FULL_VOLUME_REACH:.1f} {PITCH}"
    voice = VOICES[sound][material_of(animation)]
    start, motion, rest = ([f"playsound minecraft:{name} block {place}"] for name in voice)
    return replace(
        hooks, started=start, moving=motion, opened=[*hooks.opened, *rest], closed=[*hooks.closed, *rest]
    )
