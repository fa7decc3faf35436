"""The promise to builders: a gate takes only cells that are free, and removes only what is its own."""

from dataclasses import dataclass, field
from typing import Self

from .animation import Animation
from .api import Json
from .game import LIQUIDS, Block, Cell, World

BARRIER = Block("minecraft:barrier")


@dataclass
class Ledger:
    """What one gate has in one world. It is saved with the world, so that a restart forgets nothing."""

    animation_id: str = ""
    tick: int | None = None  # Of the pose that stands in the world; None if broken.
    held: dict[Cell, tuple[Block, Block]] = field(default_factory=dict)  # Ours, and what it displaced.
    skipped: set[Cell] = field(default_factory=set)  # A builder's block stood there.

    def adopt(self, world: World, animation: Animation) -> None:
        """Take over the blocks of a build that stands in the animation's present pose."""
        self.animation_id, self.held = animation.id, {}
        for cell, scenery in animation.scenery.items():
            block = animation.block_at(cell)
            if block and block.id == world.get(cell).id and cell not in self.skipped:
                self.held[cell] = block, scenery

    def put(self, world: World, cell: Cell, block: Block | None) -> None:
        """Put a block of the gate in a cell if that harms nothing; with None, take the gate out of it."""
        found = world.get(cell)
        ours, displaced = self.held.pop(cell, (None, found))
        if ours is None or ours.id != found.id:
            if not found.gives_way:
                self.skipped.add(cell)
                return
            displaced = found
        self.skipped.discard(cell)
        world.set(cell, block or displaced)
        if block:
            self.held[cell] = block, displaced

    def seal(self, world: World, cells: list[Cell], sealed: bool) -> None:
        """Keep liquids out of the doorway while the gate moves, or let them be again."""
        for cell in cells:
            if not sealed:
                self.put(world, cell, None)
            elif world.get(cell).id in LIQUIDS:
                self.put(world, cell, BARRIER)

    def to_json(self) -> Json:
        held = [[cell, *blocks] for cell, blocks in self.held.items()]
        return {
            "animationId": self.animation_id,
            "tick": self.tick,
            "held": held,
            "skipped": list(self.skipped),
        }

    @classmethod
    def from_json(cls, data: Json) -> Self:
        held = {tuple(cell): (Block(*ours), Block(*displaced)) for cell, ours, displaced in data["held"]}
        return cls(data["animationId"], data["tick"], held, set(map(tuple, data["skipped"])))
