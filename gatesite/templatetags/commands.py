import os

from django import template

from gatesite.environment import CHECKOUT

register = template.Library()


@register.simple_tag
def command(arguments: str) -> str:
    """Spell a command as it is typed in this installation: a clone has no `gatesite` on its path."""
    if not CHECKOUT:
        return f"gatesite {arguments}"
    python = r".venv\Scripts\python" if os.name == "nt" else ".venv/bin/python"
    return f"{python} manage.py {arguments}"
