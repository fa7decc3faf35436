"""How commands place, recognise and make room for the blocks of one gate."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from gates.blocks.catalogue import block_type
from gates.blocks.state import Block, format_state, id_of, parse_state
from gates.datapack.block_data import data_for_command
from gates.datapack.commands import INNER, Function, PackGate
from gates.datapack.drops import drop_of, made_of_several
from gates.geometry.traits import RENAMED, type_of

FREE = f"{INNER}:free"
# What flows, falls or grows into a cell by itself. A flower or a crop gives way only where the capture
# recorded one: elsewhere a player has planted it, and the pack could not put it back.
WILD = (
    "air cave_air void_air water lava bubble_column snow short_grass tall_grass seagrass tall_seagrass "
    "kelp kelp_plant vine cave_vines cave_vines_plant"
)
WILD_IDS = [f"minecraft:{name}" for name in WILD.split()]
# Renamed in 1.21.9, so the server may know either.
CHAINS = ["minecraft:iron_chain", "minecraft:chain"]
# What a block may turn into while it stands.
COPPER_AGES = ("", "exposed_", "weathered_", "oxidized_")
SOILS = ["minecraft:dirt", "minecraft:grass_block", "minecraft:mycelium"]
CALL_COST = 8  # Of placing a block through its function, at most.


def spellings(block: Block) -> list[str]:
    """Return the state as servers know it, without properties that its block no longer has."""
    block_id, properties = parse_state(block.state)
    block_id = RENAMED.get(block_id, block_id)
    if known := type_of(block_id):
        properties = {k: v for k, v in properties.items() if v in known.properties.get(k, ())}
    return [format_state(name, properties) for name in (CHAINS if block_id in CHAINS else [block_id])]


def _kin(block_id: str) -> list[str]:
    """Return the ids under which a block that the gate has placed may be found later."""
    for family in CHAINS, SOILS:
        if block_id in family:
            return family
    name = block_id.removeprefix("minecraft:")
    age = max(number for number, prefix in enumerate(COPPER_AGES) if name.startswith(prefix))
    base = name.removeprefix(COPPER_AGES[age]).replace("copper_block", "copper")
    older = (f"minecraft:{prefix}{base}" for prefix in COPPER_AGES[age + 1 :])
    return [block_id, *filter(block_type, older)]


class Palette:
    """Each list is indexed like the animation's palette."""

    def __init__(self, gate: PackGate) -> None:
        self.gate = gate
        self.states = [spellings(block) for block in gate.animation.palette]
        self.data = [data_for_command(block.entity) for block in gate.animation.palette]
        self.tags: dict[str, list[str]] = {}
        ids = [id_of(states[0]) for states in self.states]
        self.kin = [_kin(name) for name in ids]
        self.drops = [drop_of(states[0], kin) for states, kin in zip(self.states, self.kin, strict=True)]
        self.own = [self._any_of(f"own/{index}", kin) for index, kin in enumerate(self.kin)]
        for index, states in enumerate(self.states):
            self.own[index] += made_of_several(states[0])[0]  # Or one slab could be swapped for two.
        self.free = [f"#{FREE}"] * len(ids)
        for index in set(gate.animation.footprint.scenery.tolist()):
            if ids[index] not in WILD_IDS:
                self.free[index] = self._any_of(f"free/{index}", [f"#{FREE}", ids[index]])

    def _any_of(self, name: str, ids: list[str]) -> str:
        if len(ids) == 1:
            return ids[0]
        self.tags[self.gate.inner(name)] = ids
        return f"#{self.gate.inner(name)}"

    def families(self) -> NDArray[np.intp]:
        """Return a number for each block. Blocks with the same number cannot be told apart in the world."""
        return np.unique([ids[-1] for ids in self.kin], return_inverse=True)[1]

    def has_function(self, index: int) -> bool:
        """Data is written once, not in each frame; and a spelling that fails must fail alone."""
        return bool(self.data[index]) or len(self.states[index]) > 1

    def place(self, index: int) -> str:
        """Return the command that puts a block where it runs."""
        if self.has_function(index):
            return self.gate.call(f"block/{index}")
        return f"setblock ~ ~ ~ {self.states[index][0]} strict"

    def functions(self) -> Iterator[Function]:
        # The game drops a function that names a block it lacks. If it drops this one, the gate stays
        # still, and does not stop halfway at a missing frame.
        named = [f"setblock ~ ~ ~ {states[0]} strict" for states in self.states if len(states) == 1]
        yield self.gate.inner("known"), [*self.gate.put(ready=1), "return 1", *dict.fromkeys(named)]
        for index in filter(self.has_function, range(len(self.states))):
            name = self.gate.inner(f"block/{index}")
            choices = [state + self.data[index] for state in self.states[index]]
            for number, choice in enumerate(choices):
                yield f"{name}_{number}", [f"setblock ~ ~ ~ {choice} strict"]
            lines = [f"function {name}_{number}" for number in range(len(choices))]
            if self.data[index]:
                # Should the server refuse the data, the block still arrives.
                lines.append(
                    f"execute if block ~ ~ ~ #{FREE} run setblock ~ ~ ~ {self.states[index][0]} strict"
                )
            yield name, lines
