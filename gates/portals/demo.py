"""The demo's portal."""

from gates.demo.install import CASTLE_WORLD
from gates.models import World
from gates.portals.models import Portal, Rank
from gates.portals.services import active_portals, spawn_portal
from gates.services.writes import SERVER, write

MEADOW = (10, 64, -36)


@write
def install() -> Portal | None:
    """Spawn a portal before the demo's castle, unless one is active there or that world is gone."""
    world = World.objects.filter(name_key=World(name=CASTLE_WORLD).key()).first()
    if world is None or active_portals(world.pk).exists():
        return None
    return spawn_portal({"world": world, "position": MEADOW, "rank": Rank.S}, actor=SERVER)
