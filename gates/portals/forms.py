"""The forms of the portals' pages. The services judge what is typed."""

from typing import Any

from django import forms

from gates.models import World
from gates.portals.models import PortalSettings, PortalType, Rank


class SpawnForm(forms.Form):
    world = forms.ModelChoiceField(World.objects.all(), empty_label=None)
    position = forms.CharField(
        help_text="Type x y z, or paste what F3+C copies in the game.",
        widget=forms.TextInput({"placeholder": "100 64 -20", "autocomplete": "off"}),
    )
    rank = forms.ChoiceField(choices=[(rank.value, f"{rank}: {rank.minutes} minutes") for rank in Rank])
    type = forms.ChoiceField(
        widget=forms.RadioSelect,
        initial=PortalType.NORMAL.value,
        choices=[
            (PortalType.NORMAL.value, "Normal: one instance"),
            (PortalType.RED.value, "Red: more monsters if it breaks"),
            (PortalType.DOUBLE.value, "Double: two linked instances"),
        ],
    )


class WavesForm(forms.Form):
    red_factor = forms.CharField(
        label="RED factor",
        help_text=PortalSettings._meta.get_field("red_factor").help_text,
        widget=forms.TextInput({"inputmode": "decimal"}),
    )

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for rank in Rank:
            self.fields[rank.value] = forms.CharField(
                label=f"Rank {rank}",
                required=False,
                strip=False,  # Errors name lines by their numbers.
                widget=forms.Textarea({"rows": 5, "spellcheck": "false"}),
            )
