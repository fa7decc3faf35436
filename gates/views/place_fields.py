"""A select of worlds, domains, districts or streets."""

from typing import Any

from django import forms
from django.db.models.functions import Lower

from gates.models import District, Domain, Street, World

Place = World | Domain | District | Street


class PlaceField(forms.ModelChoiceField[Any]):
    """Names each place after its parent, since many domains may have a district called Castle."""

    def __init__(self, model: type[Place], **options: Any) -> None:
        parents = [model.named_within] if model.named_within else []
        names = [*(f"{parent}__name" for parent in parents), "name"]
        places = model._default_manager.select_related(*parents).order_by(*map(Lower, names))
        super().__init__(places, **{"empty_label": None, **options})

    def label_from_instance(self, obj: Place) -> str:
        return f"{getattr(obj, obj.named_within)} / {obj}" if obj.named_within else str(obj)
