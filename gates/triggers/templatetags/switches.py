"""`{% load switches %}`: the card on a gate's page, whose view is in a lower layer than the triggers."""

from typing import Any

from django import template

from gates.models import GateStructure
from gates.triggers.switch_views import list_context
from gates.triggers.switches import Switchboard

register = template.Library()


@register.inclusion_tag("triggers/_switches_card.html")
def switches_card(gate: GateStructure, editable: bool, pending: bool = False) -> dict[str, Any]:
    return {"gate": gate, "pending": pending, **list_context(Switchboard.of(gate), editable=editable)}
