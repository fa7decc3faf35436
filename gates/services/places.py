"""Changing worlds. Domains, districts and streets are plain records."""

from gates.models import World
from gates.services.events import emit
from gates.services.records import save_record
from gates.services.values import Values
from gates.services.writes import write


@write
def save_world(world: World, values: Values) -> World:
    """Create or change a world. Animations name their world, so clients must hear of a change."""
    adding = world._state.adding
    save_record(world, values)
    if not adding:
        emit("world.updated", world_id=world.pk, name=world.name)
    return world
