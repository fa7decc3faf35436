"""`{% load viewer %}`: the 3D preview, and the data that it shows."""

from collections.abc import Iterable
from typing import Any

import orjson
from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from gates.blocks.volume import Point, as_point

register = template.Library()


@register.inclusion_tag("components/viewer.html")
def viewer(key: str = "", picking: bool = False, autoplay: bool = False, size: str = "") -> dict[str, Any]:
    """Draw the preview. Pages with the same `key` share a camera; `size` may be "tall"."""
    return {"key": key, "picking": picking, "autoplay": autoplay, "size": size}


@register.simple_tag
def viewer_scene(scene: dict[str, Any] | None) -> SafeString:
    """Hand the page's preview a scene from `make_scene`. It may stand in any fragment."""
    if scene is None:
        return SafeString()
    url = reverse("world-scene", args=[scene["worldId"]]) if scene["worldId"] else None
    text = orjson.dumps(scene | {"worldUrl": url}, option=orjson.OPT_SERIALIZE_NUMPY).decode()
    # Not a script element, since htmx drops those from fragments. Only these two characters can end text.
    inert = mark_safe(text.replace("<", "\\u003c").replace("&", "\\u0026"))
    return format_html("<div hidden data-viewer-scene>{}</div>", inert)


@register.filter
def positions_json(positions: Iterable[Point]) -> str:
    return orjson.dumps([as_point(position) for position in positions]).decode()
