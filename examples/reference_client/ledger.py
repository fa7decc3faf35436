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
    home: dict[Cell, Block] = field(default_factory=dict)  # The pose that was captured, and its tick.
    home_tick: int = 0

    def adopt(self, world: World, animation: Animation, home_tick: int) -> None:
        """Take over the blocks of a build that stands as it was captured."""
        animation.seek(home_tick)
        home = {cell: block for cell in animation.pose if (block := animation.block_at(cell))}
        # A builder's block that a new capture takes in is the gate's from now on.
        self.skipped = {
            cell
            for cell in self.skipped & home.keys() & self.home.keys()
            if home[cell].id == self.home[cell].id
        }
        self.held = {
            cell: (block, animation.scenery[cell])
            for cell, block in home.items()
            if block.id == world.get(cell).id and cell not in self.skipped
        }
        self.animation_id, self.home, self.home_tick, self.tick = animation.id, home, home_tick, home_tick

    def go_home(self, world: World) -> bool:
        """Put the build back as it was captured. Return False, and do nothing, while a chunk is unloaded."""
        cells = [*self.held, *self.home]
        if not all(world.is_loaded(cell, cell) for cell in cells):
            return False
        for cell in cells:
            # A build that stands so already is not touched: the builder may have changed it since.
            if self.tick != self.home_tick or cell not in self.home:
                self.put(world, cell, self.home.get(cell))
        self.tick = self.home_tick
        return True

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
            "home": list(self.home.items()),
            "homeTick": self.home_tick,
        }

    @classmethod
    def from_json(cls, data: Json) -> Self:
        held = {tuple(cell): (Block(*ours), Block(*displaced)) for cell, ours, displaced in data["held"]}
        skipped = {tuple(cell) for cell in data["skipped"]}
        home = {tuple(cell): Block(*block) for cell, block in data["home"]}
        return cls(data["animationId"], data["tick"], held, skipped, home, data["homeTick"])
