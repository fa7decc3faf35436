"""Hits and explosions cost a gate health. The game is told what is left, and which lost blocks to replace."""

from collections.abc import Iterator
from math import ceil

from gates.datapack.account import FORGET_REPLACING, restock, set_replacing
from gates.datapack.siege import FORGET_HEALTH, set_health
from gates.link.handlers import GameEvent, on_connect, on_feed_event, on_game_event
from gates.link.models import Server
from gates.models import Event, GateStructure
from gates.services.play.runtime import damage_gate


@on_game_event("hit")
def _hit(event: GameEvent) -> None:
    gate = event.gate()
    damage_gate(gate.pk, amount=gate.hit_damage, actor=event.actor)


@on_game_event("blast")
def _blast(event: GameEvent) -> None:
    gate = event.gate()
    damage_gate(gate.pk, amount=gate.explosion_damage, actor=event.actor)


def _health_of(gate: GateStructure) -> str:
    # Rounded up, so that a gate which still stands never shows 0.
    return set_health(gate.pk, 0 if gate.is_invincible else ceil(gate.health_current), ceil(gate.health_max))


@on_feed_event(
    "gate.damaged", "gate.healed", "gate.destroyed", "gate.repaired", "gate.respawned", "gate.updated"
)
def _show_health(event: Event, server: Server) -> list[str]:
    return [_health_of(GateStructure.objects.get(pk=event.gate_id or 0))]


@on_connect
def _show_all_health(server: Server) -> Iterator[str]:
    yield FORGET_HEALTH
    yield from map(_health_of, GateStructure.objects.filter(world__in=server.worlds(), is_invincible=False))


@on_feed_event("gate.repaired")
def _give_new_blocks(event: Event, server: Server) -> list[str]:
    return [restock(event.gate_id or 0)]


@on_feed_event("gate.updated")
def _tell_replacing(event: Event, server: Server) -> list[str]:
    gate = GateStructure.objects.get(pk=event.gate_id or 0)
    return [set_replacing(gate.pk, replaces=gate.replaces_lost_blocks)]


@on_connect
def _tell_all_replacing(server: Server) -> Iterator[str]:
    yield FORGET_REPLACING
    gates = GateStructure.objects.filter(world__in=server.worlds(), replaces_lost_blocks=True)
    yield from (set_replacing(pk, replaces=True) for pk in gates.values_list("pk", flat=True))
