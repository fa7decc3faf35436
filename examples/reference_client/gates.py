"""Making each gate's blocks follow what Gatesite says of it."""

import json
from collections import defaultdict
from dataclasses import dataclass

from .animation import Animation
from .api import Json, Refused
from .game import Cell, Player, World
from .ledger import Ledger
from .plugin import Module, Plugin

STEPS = {"OPENING": 1, "CLOSING": -1}
DAMAGE_PER_HIT = 10
PUSH_REACH = 3


@dataclass
class Gate:
    facts: Json  # The gate as the API shows it, kept current by events. `tick` is ours to advance.
    animation: Animation
    world: World
    ledger: Ledger
    redraw: bool = True  # Every cell needs a look, not just those that the next frame changes.

    @property
    def step(self) -> int:
        return STEPS.get(self.facts["state"], 0)

    def as_captured(self, animation: Animation) -> int:
        return animation.duration if self.facts["capturedOpen"] else 0

    def draw(self, animation: Animation, tick: int, *, broken: bool = False, moving: bool = False) -> None:
        changed, self.ledger.tick = animation.seek(tick), None if broken else tick
        if self.redraw:
            self.ledger.seal(self.world, animation.barriers, moving)
        for cell in animation.pose if self.redraw else changed:
            self.ledger.put(self.world, cell, None if broken else animation.block_at(cell))


class Gates(Module):
    def __init__(self, plugin: Plugin) -> None:
        super().__init__(plugin)
        self.gates: dict[int, Gate] = {}
        self.file = plugin.folder / "gates.json"
        saved = json.loads(self.file.read_text()) if self.file.exists() else {}
        self.ledgers = defaultdict(Ledger, {key: Ledger.from_json(data) for key, data in saved.items()})

    def on_save(self) -> None:
        draft = self.file.with_suffix(".tmp")
        draft.write_text(json.dumps({key: ledger.to_json() for key, ledger in self.ledgers.items()}))
        draft.replace(self.file)

    def on_sync(self, answer: Json) -> None:
        for gate_id in self.gates.keys() - {facts["id"] for facts in answer["gates"] if facts["animation"]}:
            self._let_go(gate_id)
        for facts in answer["gates"]:
            if document := facts.pop("animation"):
                self._follow(facts, Animation(document))

    def on_event(self, event: Json) -> None:
        gate, news = self.gates.get(event["gateId"]), event["data"]
        if event["type"] in ("gate.created", "gate.updated"):
            self._fetch(event["gateId"])
        elif gate and event["type"] == "gate.deleted":
            self._let_go(event["gateId"])
        elif gate and event["type"].startswith("gate."):
            if (news["state"], news["motionId"]) != (gate.facts["state"], gate.facts["motionId"]):
                gate.facts |= news
                gate.redraw = True
            self.game.regions[event["gateId"]] = news["regionInForce"]

    def _fetch(self, gate_id: int) -> None:
        try:
            facts, known = self.api.get(f"gates/{gate_id}"), self.gates.get(gate_id)
            same = known.animation if known and known.animation.id == facts["animationId"] else None
            self._follow(facts, same or Animation(self.api.get(f"gates/{gate_id}/animation")))
        except Refused as refusal:
            if refusal.status not in (404, 409):  # Deleted since, or without blocks.
                raise
            self._let_go(gate_id)

    def _follow(self, facts: Json, animation: Animation) -> None:
        ledger = self.ledgers[f"{facts['worldId']}/{facts['id']}"]
        self.gates[facts["id"]] = Gate(facts, animation, self.game.worlds[facts["worldId"]], ledger)
        self.game.regions[facts["id"]] = facts["regionInForce"]

    def _let_go(self, gate_id: int) -> None:
        """Stop moving a gate. Its ledger stays, since the gate can be restored."""
        self.game.regions.pop(gate_id, None)
        gate = self.gates.pop(gate_id, None)
        if gate is None or gate.ledger.animation_id != gate.animation.id or not (gate.step or gate.redraw):
            return
        if gate.world.is_loaded(gate.animation.low, gate.animation.high):
            gate.redraw = True  # Not left in mid-air.
            tick = {1: gate.animation.duration, 0: gate.facts["tick"], -1: 0}[gate.step]
            gate.draw(gate.animation, tick, broken=gate.facts["state"] == "BROKEN")

    def on_tick(self) -> None:
        for gate in self.gates.values():
            if gate.step or gate.redraw:
                with self.plugin.carrying_on():
                    self._advance(gate)

    def _advance(self, gate: Gate) -> None:
        facts, animation, step = gate.facts, gate.animation, gate.step
        # Time passes in unloaded chunks too. The blocks catch up when those load.
        facts["tick"] = min(max(facts["tick"] + step, 0), animation.duration)
        arrived = step and facts["tick"] == (animation.duration if step > 0 else 0)
        if arrived:
            facts["state"], gate.redraw = "OPEN" if step > 0 else "CLOSED", True
        if not gate.world.is_loaded(animation.low, animation.high):
            gate.redraw = True
        elif gate.ledger.animation_id == animation.id or self._change_over(gate):
            gate.draw(animation, facts["tick"], broken=facts["state"] == "BROKEN", moving=bool(gate.step))
            gate.redraw = False
            if gate.step:
                self._push(gate)
        if arrived:
            # If this is lost, Gatesite's clock ends the motion. If it is late, motionId makes it harmless.
            self.api.put(f"gates/{facts['id']}/state", isOpened=step > 0, motionId=facts["motionId"])

    def _change_over(self, gate: Gate) -> bool:
        """Put the build back as it was captured, with the version that moved it, and start on the new one."""
        if earlier_id := gate.ledger.animation_id:
            try:
                earlier = Animation(
                    self.api.get(f"gates/{gate.facts['id']}/animation", animationId=earlier_id)
                )
            except Refused as refusal:
                if refusal.status != 404:  # Lost with a restored backup: the blocks stay where they are.
                    raise
            else:
                if not gate.world.is_loaded(earlier.low, earlier.high):
                    return False
                # A build that stands so already is not touched: the builder may have changed it since.
                if gate.ledger.tick != gate.as_captured(earlier):
                    gate.draw(earlier, gate.as_captured(earlier))
                gate.ledger.seal(gate.world, earlier.barriers, False)
        gate.animation.seek(gate.as_captured(gate.animation))
        gate.ledger.adopt(gate.world, gate.animation)
        return True

    def _push(self, gate: Gate) -> None:
        reach = list(zip(gate.animation.low, gate.animation.high, strict=True))
        near = {
            player.uuid: player
            for player in self.game.players
            if player.world_id == gate.facts["worldId"]
            and all(
                a - PUSH_REACH <= p <= b + PUSH_REACH for p, (a, b) in zip(player.cell, reach, strict=True)
            )
        }
        if near:
            entities = [{"id": uuid, **player.box} for uuid, player in near.items()]
            where = {"tick": gate.facts["tick"], "motion": gate.facts["state"]}
            for hit in self.api.post(f"gates/{gate.facts['id']}/collisions", entities=entities, **where):
                if hit["push"]:
                    near[hit["id"]].move(hit["push"])

    def _gate_at(self, player: Player, cell: Cell) -> Gate | None:
        here = (gate for gate in self.gates.values() if gate.facts["worldId"] == player.world_id)
        return next((gate for gate in here if cell in gate.ledger.held), None)

    def on_use(self, player: Player, cell: Cell) -> None:
        if gate := self._gate_at(player, cell):
            action = "close" if gate.facts["state"] in ("OPEN", "OPENING") else "open"
            self.plugin.command(player, f"/gate {action} {gate.facts['slug']}")

    def on_break(self, player: Player, cell: Cell) -> bool:
        if gate := self._gate_at(player, cell):
            with self.plugin.carrying_on(player):
                self.api.post(f"gates/{gate.facts['id']}/damage", amount=DAMAGE_PER_HIT)
        return gate is not None
