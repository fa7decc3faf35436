"""Searchable material pickers. Their values are namespaced keys, such as `minecraft:oak_planks`."""

from typing import Any

from django import forms
from django.urls import get_script_prefix

from gates.blocks.catalogue import color_of, label_of
from gates.blocks.state import StateError, parse_state


class MaterialSelect(forms.Select):
    """Holds only what is chosen; the browser asks the API for the other thousand blocks."""

    def get_context(self, name: str, value: Any, attrs: dict[str, Any] | None) -> dict[str, Any]:
        chosen = [(key, label_of(key)) for key in self.format_value(value) or () if key]
        self.choices = chosen if self.allow_multiple_selected else [("", ""), *chosen]
        source = {"data-materials-url": f"{get_script_prefix()}api/materials"}
        return super().get_context(name, value, {**(attrs or {}), **source})

    def create_option(self, name: str, value: Any, *args: Any, **kwargs: Any) -> dict[str, Any]:
        option = super().create_option(name, value, *args, **kwargs)
        option["attrs"]["data-color"] = color_of(value)
        return option


class MaterialSelectMultiple(MaterialSelect, forms.SelectMultiple):
    pass


def _material_key(text: str) -> str:
    try:
        return parse_state(text)[0]
    except StateError:
        raise forms.ValidationError("Choose a block from the list.", code="invalid") from None


class MaterialField(forms.CharField):
    """Cleans to a namespaced key, or "". Whether the block exists is for the services to say."""

    widget = MaterialSelect

    def to_python(self, value: Any) -> str:
        text = super().to_python(value)
        return _material_key(text) if text else ""


class MaterialListField(forms.Field):
    """Cleans to a list of distinct namespaced keys."""

    widget = MaterialSelectMultiple

    def to_python(self, value: Any) -> list[str]:
        return list(dict.fromkeys(_material_key(str(text)) for text in value or () if text))
