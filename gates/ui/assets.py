"""Tags for what `npm run build` makes: bundles and icons."""

import json
from functools import cache
from pathlib import Path

from django import template
from django.contrib.staticfiles import finders
from django.core.exceptions import ImproperlyConfigured
from django.templatetags.static import static
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

register = template.Library()

HTMX_CONFIG = {
    # The content security policy forbids eval, inline scripts and styles, and copying `style` attributes.
    "allowEval": False,
    "allowScriptTags": False,
    "includeIndicatorStyles": False,
    "attributesToSettle": [],
    "defaultSettleDelay": 0,
    # A stored copy of a page would bring back dead pickers and canvases, and stale gate states.
    "historyCacheSize": 0,
    "refreshOnHistoryMiss": True,
    "responseHandling": [
        {"code": "204", "swap": False},
        {"code": "[23]..", "swap": True},
        {"code": "400|409|412|413|422", "swap": True},
        {"code": "...", "swap": False, "error": True},
    ],
}

# Our own drawings, on Tabler's 24 x 24 grid.
GATE_ICONS = {
    "gate-sliding": "M3 21V4h18v17M8 4v13M12 4v13M16 4v13M3 8.5h18M3 13h18",
    "gate-trap": "M2 7h4v14M22 7h-4v14M9 7h6v3H9zM12 13v7M9.5 17.5L12 20l2.5-2.5",
    "gate-drawbridge": "M3 18V3h5v15zM8 18l13-7M8 5l10 7.5M11 21q1.5-1.5 3 0t3 0t3 0",
    "gate-double-doors": "M4 21V11a8 8 0 0 1 16 0v10M12 3v18M2 21h20M9 13v2M15 13v2",
}


@cache
def _icons() -> dict[str, str]:
    path = finders.find("dist/icons.json")
    if not isinstance(path, str):
        raise ImproperlyConfigured("The browser files are not built. Run `npm install` and `npm run build`.")
    ours = {name: f'<path d="{outline}"/>' for name, outline in GATE_ICONS.items()}
    return {**json.loads(Path(path).read_bytes()), **ours}


@register.simple_tag
def icon(name: str, classes: str = "") -> SafeString:
    """Draw a Tabler outline icon, or one of `GATE_ICONS`. Screen readers skip it."""
    if name not in _icons():
        raise template.TemplateSyntaxError(f"Tabler has no outline icon named {name!r}.")
    return format_html(
        '<svg class="icon {}" viewBox="0 0 24 24" fill="none" stroke="currentColor" stroke-linecap="round" '
        'stroke-linejoin="round" aria-hidden="true">{}</svg>',
        classes,
        mark_safe(_icons()[name]),
    )


@register.simple_tag
def bundle(name: str) -> SafeString:
    """Load what was built from `static/src/<name>.js`, with its styles if it has any."""
    script = format_html('<script type="module" src="{}"></script>', static(f"dist/{name}.js"))
    if not finders.find(f"dist/{name}.css"):
        return script
    return format_html('<link rel="stylesheet" href="{}">{}', static(f"dist/{name}.css"), script)


@register.simple_tag
def htmx_config() -> str:
    return json.dumps(HTMX_CONFIG)
