"""Showing portals, and letting out the monsters of one that breaks."""

from typing import NamedTuple

from .api import Json
from .game import Cell
from .plugin import Module, Plugin


class Monster(NamedTuple):
    name: str
    world_id: int
    cell: Cell


class Portals(Module):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin)
        self.standing: dict[int, tuple[int, Cell]] = {}  # The world and the block, by id.
        self.monsters: list[Monster] = []
        self.last_break = 0  # The id of its event, which comes again if a later module fails.

    def on_sync(self, answer: Json) -> None:
        self.standing = {p["id"]: (p["worldId"], tuple(p["position"])) for p in self.api.get("portals")}

    def on_event(self, event: Json) -> None:
        if not event["type"].startswith("portal."):
            return
        portal, world_id = event["data"], event["worldId"]
        cell = tuple(portal["position"])
        if event["type"] == "portal.spawned":
            self.standing[portal["portalId"]] = world_id, cell
        elif event["type"] in ("portal.cleared", "portal.removed", "portal.broken"):
            self.standing.pop(portal["portalId"], None)
        if event["type"] == "portal.broken" and event["id"] != self.last_break:
            self.last_break = event["id"]
            for wave in portal["waves"]:
                self.monsters += [Monster(wave["name"], world_id, cell)] * wave["count"]
            for player in self.game.players:
                if player.world_id == world_id:
                    player.chat.append(f"A rank {portal['rank']} portal has broken!")

    def boss_killed(self, portal_id: int) -> None:
        """Call it when the boss of a portal's instance dies. Here that also wins the portal."""
        self.api.post(f"portals/{portal_id}/boss-defeated")
        self.api.post(f"portals/{portal_id}/clear")
