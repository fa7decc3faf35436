"""`{% load wizard %}`"""

import orjson
from django import template

register = template.Library()


@register.filter
def as_json(value: object) -> str:
    """Write a value as JSON, for an attribute. The template escapes it."""
    return orjson.dumps(value).decode()
