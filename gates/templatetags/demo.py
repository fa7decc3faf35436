"""The demo's invitation to make a first gate."""

from django import template

from gates.demo.designs import EAST_GATE
from gates.demo.install import CASTLE_WORLD
from gates.models import World

register = template.Library()


@register.simple_tag
def untried_demo() -> World | None:
    """Return the demo's castle, as long as no gate stands in the gateway that is left for the visitor."""
    corner = dict(zip("xyz", EAST_GATE["anchor_point"], strict=True))
    within = {f"capture__min_{axis}__lte": at for axis, at in corner.items()}
    within |= {f"capture__max_{axis}__gte": at for axis, at in corner.items()}
    castle = World.objects.filter(name=CASTLE_WORLD).first()
    return None if castle is None or castle.gates.filter(**within).exists() else castle
