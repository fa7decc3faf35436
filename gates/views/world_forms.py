"""The forms of the world pages. They collect text; the services judge it."""

from django import forms

from gates.blocks.volume import Point
from gates.inputs import read_point
from gates.models import World

WORLD_FIELDS = ["name", "dimension_key", "server", "min_y", "max_y"]


class PointField(forms.Field):
    widget = forms.TextInput(attrs={"placeholder": "x y z", "autocomplete": "off"})

    def to_python(self, value: object) -> Point | None:
        return read_point(value)


# Not a ModelForm, which would validate a second time, outside the write lock.
WorldForm: type[forms.Form] = type("WorldForm", (forms.Form,), forms.fields_for_model(World, WORLD_FIELDS))


class UploadForm(forms.Form):
    file = forms.FileField(
        allow_empty_file=True,  # The reader has a more helpful word for that.
        help_text="A .schem, .litematic, structure .nbt, region .mca or zipped world.",
    )
    origin = PointField(
        label="Position",
        required=False,
        help_text="Optional: the corner with the lowest x, y and z. Leave it empty to use the file's own.",
    )


class MoveForm(forms.Form):
    origin = PointField(
        label="Lowest corner",
        help_text="The block with the lowest x, y and z. You can paste a line of the F3 screen.",
    )


class LinkForm(forms.Form):
    folder = forms.CharField(
        label="World folder",
        help_text="The folder that holds level.dat.",
        widget=forms.TextInput(attrs={"placeholder": "world"}),
    )
