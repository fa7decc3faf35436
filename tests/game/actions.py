"""What players do in the game, other than typing commands."""

import math
import re

from tests.game import nbt
from tests.game.blocks import AIR, cells_between, parts, with_property
from tests.game.entities import INTERACTION, Entity, uuid_ints
from tests.game.predicates import criterion_met
from tests.game.reader import namespaced
from tests.game.source import cell_of, rotation_towards

BLAST_PROOF = re.compile(r"minecraft:(bedrock|barrier|water|lava|(crying_)?obsidian|netherite_block)")
TNT = "minecraft:tnt"


def middle(cell):
    return tuple(part + 0.5 for part in cell)


def met_at(entity, eyes, aim):
    """Return how much of the way from the eyes to a point inside an entity lies before it."""
    (x, y, z), (width, height) = entity.position, entity.size
    sides = (x - width / 2, x + width / 2), (y, y + height), (z - width / 2, z + width / 2)
    return max(
        (min(max(start, low), high) - start) / (end - start or 1)
        for start, end, (low, high) in zip(eyes, aim, sides, strict=True)
    )


class Actions:
    """A part of `Game`."""

    def power(self, cell, on, dimension=None):
        """Switch a lever, button or plate, as an arrow or a cow would."""
        blocks = self.dimensions[dimension or self.dimension].blocks
        properties = parts(blocks.get(cell, AIR))[1]
        if "powered" in properties:
            blocks[cell] = with_property(blocks[cell], "powered", str(on).lower())
        elif "power" in properties:
            blocks[cell] = with_property(blocks[cell], "power", str(int(on)))

    def use(self, player, cell):
        """Right-click a block. Most blocks do nothing under a bare hand, and tell no advancement."""
        name, properties, _data = parts(self.dimensions[player.dimension].blocks.get(cell, AIR))
        player.rotation = rotation_towards(player.eyes_at(player.position), middle(cell))
        if name == "minecraft:lever":
            self.power(cell, properties["powered"] == "false", player.dimension)
        elif name.endswith("_button"):
            if properties["powered"] == "false":
                self.power(cell, True, player.dimension)
                self.pressed[player.dimension, cell] = self.game_time + (20 if "stone_" in name else 30)
        elif "open" not in properties or "iron" in name:
            return
        for trigger in "default_block_use", "any_block_use":
            self.notice(player, trigger, position=middle(cell))

    def step_on(self, player, cell):
        player.move((cell[0] + 0.5, cell[1], cell[2] + 0.5))
        self.power(cell, True, player.dimension)
        self.pressed.setdefault((player.dimension, cell), self.game_time + 20)

    def step_off(self, player, position):
        """The plate comes up at its next look, within 20 ticks."""
        player.move(position)

    def release_switches(self):
        for (dimension, cell), due in list(self.pressed.items()):
            if due > self.game_time:
                continue
            is_plate = "pressure_plate" in self.dimensions[dimension].blocks.get(cell, AIR)
            if is_plate and any(cell_of(entity.position) == cell for entity in self.entities):
                self.pressed[dimension, cell] += 20
            else:
                del self.pressed[dimension, cell]
                self.power(cell, False, dimension)

    def right_click(self, player, target):
        """Return whether there was anything to click. A cell stands for the interaction entity in it."""
        return self._touch(player, target, "interaction", "player_interacted_with_entity")

    def hit(self, player, target):
        return self._touch(player, target, "attack", "player_hurt_entity")

    def _touch(self, player, target, key, trigger):
        aim = middle(cell_of(target.position) if isinstance(target, Entity) else target)
        if not isinstance(target, Entity):
            boxes = (e for e in self.entities if e.type == INTERACTION and e.dimension == player.dimension)
            if not (around := [box for box in boxes if box.touches(aim, aim)]):
                return False
            target = min(around[::-1], key=lambda box: met_at(box, player.eyes_at(player.position), aim))
        player.rotation = rotation_towards(player.eyes_at(player.position), aim)
        if target.type == INTERACTION:
            target.nbt[key] = {"player": uuid_ints(player.uuid), "timestamp": nbt.Long(self.game_time)}
        self.notice(player, trigger, other=target)
        return True

    def mine(self, player, cell):
        """Break a block, which drops itself. A waterlogged one leaves water."""
        blocks = self.dimensions[player.dimension].blocks
        name, properties, _data = parts(blocks.pop(cell))
        if properties.get("waterlogged") == "true":
            blocks[cell] = "minecraft:water[level=0]"
        if player.gamemode != "creative":
            self.drop(middle(cell), name, dimension=player.dimension)

    def drop(self, position, item, count=1, dimension=None, **data):
        """Add an item, by default as a broken block leaves it. Nobody picks it up, and it never ages."""
        data = {"Item": {"id": item, "count": count}, "PickupDelay": nbt.Short(10)} | data
        return self.spawn(*position, type="item", dimension=dimension or self.dimension, nbt=data)

    def light_tnt(self, *position, fuse=80):
        return self.spawn(*position, type=TNT, nbt={"fuse": nbt.Short(fuse)})

    def burn_fuses(self):
        for tnt in [entity for entity in self.entities if entity.type == TNT]:
            tnt.nbt["fuse"] = nbt.Short(tnt.nbt.get("fuse", 80) - 1)
            if tnt.nbt["fuse"] <= 0:
                self.entities.remove(tnt)
                self.explode(*tnt.position, dimension=tnt.dimension)

    def explode(self, *position, radius=2, dimension=None):
        """Turn a ball of blocks into dropped items, and return their cells. No entity is hurt or pushed."""
        dimension = dimension or self.dimension
        blocks = self.dimensions[dimension].blocks
        corners = (cell_of([part + step for part in position]) for step in (-radius, radius))
        near = (cell for cell in cells_between(*corners) if math.dist(middle(cell), position) <= radius)
        lost = [cell for cell in near if cell in blocks and not BLAST_PROOF.fullmatch(parts(blocks[cell])[0])]
        stacks = {}
        for cell in lost:  # Like drops are put into stacks of 16, each where its first block stood.
            name = parts(blocks.pop(cell))[0]
            if name in stacks and stacks[name]["count"] < 16:
                stacks[name]["count"] += 1
            else:
                stacks[name] = self.drop(middle(cell), name, dimension=dimension).nbt["Item"]
        return lost

    def trigger(self, player, objective, value=None):
        """Type `/trigger`, and return whether the game took it."""
        line = f"trigger {objective}" + ("" if value is None else f" set {value}")
        return self.command(line, player).result is not None

    def mount(self, rider, vehicle):
        rider.dismount()
        x, y, z = vehicle.position
        rider.move((x, y + vehicle.size[1] / 2, z))
        rider.vehicle = vehicle
        vehicle.passengers.append(rider)

    def notice(self, player, trigger, position=None, other=None):
        """Grant the advancements that wait for this. Any one criterion is taken to be enough."""
        for name, advancement in self.packs.resources.get("advancement", {}).items():
            if name not in player.advancements and any(
                namespaced(criterion["trigger"]) == namespaced(trigger)
                and criterion_met(
                    criterion.get("conditions", {}),
                    self.source(player).but(position=position or player.position),
                    other,
                )
                for criterion in advancement["criteria"].values()
            ):
                self.grant(player, name)

    def grant(self, player, name):
        player.advancements.add(name)
        if reward := self.packs.resources["advancement"][name].get("rewards", {}).get("function"):
            self.run(namespaced(reward), player)
