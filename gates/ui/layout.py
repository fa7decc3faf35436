"""Page headers, empty states, pagination and the copy button."""

from typing import Any

from django import template
from django.core.paginator import Page
from django.template.loader import render_to_string
from django.utils.html import format_html
from django.utils.safestring import SafeString

from gates.ui.assets import icon

register = template.Library()


@register.simple_block_tag
def page_header(
    content: str, title: str, subtitle: str = "", back_url: str = "", back_label: str = "Back"
) -> SafeString:
    """Draw the page's heading. The tag's content is its buttons."""
    return render_to_string(
        "components/page_header.html",
        {"actions": content, "title": title, "subtitle": subtitle}
        | {"back_url": back_url, "back_label": back_label},
    )


@register.simple_block_tag
def empty_state(content: str, icon_name: str, title: str, text: str = "") -> SafeString:
    """Say why there is nothing to show. The tag's content is the buttons that change that."""
    return render_to_string(
        "components/empty_state.html",
        {"actions": content, "icon_name": icon_name, "title": title, "text": text},
    )


@register.inclusion_tag("components/pagination.html", takes_context=True)
def pagination(context: template.Context, page: "Page[Any]", parameter: str = "page") -> dict[str, Any]:
    """Link to the other pages of a list, keeping its filters."""
    query = context["request"].GET.copy()

    def href(number: int) -> str:
        query[parameter] = str(number)
        return f"?{query.urlencode()}"

    numbers = page.paginator.get_elided_page_range(page.number, on_each_side=1, on_ends=1)
    links: list[tuple[object, str]] = [(n, href(n) if isinstance(n, int) else "") for n in numbers]
    if page.has_previous():
        links.insert(0, ("Previous", href(page.number - 1)))
    if page.has_next():
        links.append(("Next", href(page.number + 1)))
    return {"page": page, "links": links}


@register.simple_tag
def copy_button(text: str, label: str = "Copy", classes: str = "btn-sm") -> SafeString:
    return format_html(
        '<button type="button" class="btn {}" data-copy="{}">{}{}</button>',
        classes,
        text,
        icon("copy"),
        label,
    )
