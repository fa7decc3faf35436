"""Tags that draw plain Django forms. Not a form renderer, which would restyle the Django admin too."""

from typing import Any

from django import forms, template

register = template.Library()


def _look_of(widget: forms.Widget) -> tuple[str, str]:
    """Return the layout that a widget needs, and its Tabler class."""
    if isinstance(widget, forms.CheckboxInput):
        return "checkbox", "form-check-input"
    if isinstance(widget, forms.RadioSelect):  # Lists of checkboxes are a kind of it.
        return "choices", "form-check-input"
    if isinstance(widget, forms.Select):
        return "input", "form-select"
    return "input", "form-range" if getattr(widget, "input_type", "") == "range" else "form-control"


@register.inclusion_tag("components/field.html")
def field(
    bound: forms.BoundField,
    label: str = "",
    suffix: str = "",
    inline: bool = False,
    wrapper: str = "mb-3",
    **attributes: object,
) -> dict[str, Any]:
    """Draw a field with its label, errors and help. Other keywords become attributes: `hx_get` is hx-get."""
    widget = bound.field.widget
    kind, look = _look_of(widget)
    widget.attrs.update({name.replace("_", "-"): value for name, value in attributes.items()})
    classes = [look, *widget.attrs.get("class", "").split(), *(["is-invalid"] if bound.errors else [])]
    widget.attrs["class"] = " ".join(dict.fromkeys(classes))
    return {
        "field": bound,
        "kind": kind,
        "label": label or bound.label,
        "suffix": suffix,
        "inline": inline,
        "class": wrapper,
    }


@register.inclusion_tag("components/form_errors.html")
def form_errors(form: forms.BaseForm) -> dict[str, Any]:
    """Show the errors that have no visible field to stand beside."""
    return {"form": form}


@register.inclusion_tag("components/form_fields.html")
def form_fields(form: forms.BaseForm) -> dict[str, Any]:
    """Draw a whole form, apart from its buttons."""
    return {"form": form}
