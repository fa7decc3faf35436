"""One form a step. They only draw the controls: every rule and message comes from the services."""

from typing import Any, ClassVar

from django import forms
from django.forms.utils import ErrorDict

from gates.geometry import selection
from gates.geometry.design import KINDS, Facing, Motion, OpenDirection, TileEntityPolicy, kind_named
from gates.services.values import Errors
from gates.views.dimensions import dimension_field, key_field
from gates.widgets import MaterialField, MaterialListField
from wizard import grants
from wizard.entries import PLACES, Entries, has_selection
from wizard.places import choices_of
from wizard.sides import Side, sides_of

MODES = {code: mode.label for code, mode in selection.MODES.items()}
FACINGS = {"": "Automatic"} | {facing: facing.capitalize() for facing in Facing}
_CLICK_TARGETS = {"gate": "The gate", "mark": "", "seed": "Another seed", "material": "Another material"}


def _text(label: str, help_text: str = "", *, required: bool = False, **attrs: str) -> forms.Field:
    return forms.CharField(label=label, help_text=help_text, required=required, widget=forms.TextInput(attrs))


def _number(label: str, help_text: str = "", inputmode: str = "numeric") -> forms.Field:
    # Not type="number": a browser would hold back a typo, and the draft is to keep whatever was typed.
    return _text(label, help_text, inputmode=inputmode)


def _point(label: str, help_text: str = "") -> forms.Field:
    return _text(label, help_text, placeholder="x y z", spellcheck="false")


def _tick(label: str, help_text: str = "") -> forms.Field:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


def _choice(label: str, choices: Any, help_text: str = "", widget: Any = forms.RadioSelect) -> forms.Field:
    return forms.ChoiceField(label=label, choices=choices, help_text=help_text, widget=widget, required=False)


def _place(label: str) -> forms.Field:
    return forms.CharField(label=label, widget=forms.Select, required=label != "Street")


class StepForm(forms.Form):
    title: ClassVar[str]
    use_required_attribute = False

    def __init__(self, entries: Entries, errors: Errors | None = None) -> None:
        super().__init__(self.shown(entries))
        self.found = errors or {}
        for name, words in kind_named(entries["gate_type"]).wording.items():
            if name in self.fields:
                self.fields[name].label, self.fields[name].help_text = words

    @classmethod
    def names(cls, entries: Entries) -> list[str]:
        """Return the entries that this step shows."""
        return list(cls.base_fields)

    @classmethod
    def shown(cls, entries: Entries) -> Entries:
        """Return what this step's controls hold."""
        return entries

    def full_clean(self) -> None:
        found = {name: self.error_class(texts) for name, texts in self.found.items() if name in self.fields}
        self._errors = ErrorDict(found)


class BasicsForm(StepForm):
    title = "Basics"

    name = _text("Name", required=True, placeholder="Main gate")
    world = _place("World")
    domain = _place("Domain")
    district = _place("District")
    street = _place("Street")
    new_world = _text("Name of the new world", "As your server calls it. Most are called world.")
    new_dimension = dimension_field()
    new_dimension_key = key_field()
    new_domain = _text("Name of the new domain", "The town, kingdom or faction that owns the gate.")
    new_district = _text("Name of the new district", "A part of the domain, such as the castle.")
    new_street = _text("Name of the new street")
    icon_material_ref = MaterialField(label="Icon", required=False, help_text="Stands for the gate in menus.")
    health_max = _number("Maximum health", inputmode="decimal")
    respawn_rate_seconds = _number("Respawn delay")
    is_invincible = _tick("Invincible", "The gate takes no damage.")
    can_respawn = _tick("Can respawn", "A destroyed gate comes back after the delay.")

    def __init__(self, entries: Entries, errors: Errors | None = None) -> None:
        super().__init__(entries, errors)
        for place in PLACES:
            self.fields[place].widget.choices = choices_of(entries, place)

    def places(self) -> list[tuple[forms.BoundField, forms.BoundField, bool]]:
        """Return each select, its field for a new name, and whether that field starts unfolded."""
        rows, lacking = [], True
        for place in PLACES:
            select, new = self[place], self[f"new_{place}"]
            # An empty list means nothing while the choice above it is still to be made.
            lacking = select.field.required and len(select.field.widget.choices) == 1 and lacking
            rows.append((select, new, bool(lacking or new.value())))
            lacking = lacking or bool(select.value())
        return rows


class TypeForm(StepForm):
    title = "Type"

    gate_type = _choice("Gate type", lambda: {code: kind.label for code, kind in KINDS.items()})
    face_direction = _choice("Facing", FACINGS)
    motion_type = _choice(
        "Motion",
        {
            Motion.VERTICAL: "Vertical: up or down",
            Motion.LATERAL: "Lateral: to one side",
            Motion.ROTATION: "Rotation: about a hinge",
        },
    )
    geometry_definition_mode = _choice("Selection mode", MODES)

    @classmethod
    def shown(cls, entries: Entries) -> Entries:
        # A facing that nobody chose shows as automatic, so that choosing it is a change.
        return entries if entries["facing_chosen"] else entries | {"face_direction": ""}


class GeometryForm(StepForm):
    title = "Geometry"

    geometry_definition_mode = _choice("Selection mode", MODES)
    captured_open = _choice(
        "Is the gate open right now?",
        {"false": "No, it is closed", "true": "Yes, it is open"},
        "As it stands in the world data. If it is open, select its blocks where they are; "
        "the closed pose is worked out.",
    )
    click_target = _choice("A click picks", _CLICK_TARGETS)
    whole_gate = _tick(
        "One click selects a whole gate", "Untick it to pick corners or seeds on a gate yourself."
    )
    anchor_point = _point("Corner (p0)")
    reference_point1 = _point("Along the width (p1)")
    reference_point2 = _point("Toward the depth (p2)")
    geometry_width = _number("Width")
    geometry_height = _number("Height")
    geometry_depth = _number("Depth")
    left_door_seed_block = _point("Left hinge", "As seen from inside.")
    right_door_seed_block = _point("Right hinge")
    seed_blocks = forms.CharField(
        label="Seed blocks",
        required=False,
        help_text="One a line. Optional for doors.",
        widget=forms.Textarea({"rows": 2, "placeholder": "x y z", "spellcheck": "false"}),
    )
    face_direction = _choice("Facing", FACINGS, widget=forms.Select)
    scan_material_whitelist = MaterialListField(
        label="Material whitelist", required=False, help_text="Only these belong to the gate. Empty: all do."
    )
    scan_material_blacklist = MaterialListField(
        label="Material blacklist", required=False, help_text="These stay behind, like the wall of an arch."
    )
    scan_max_blocks = _number("Most blocks")
    scan_max_radius = _number("Scan radius")
    scan_plane_constraint = _tick("Stay on the seed's level", "For a flat gate, such as the cover of a pit.")
    scan_gate_plane = _tick(
        "Stay in the gate's plane", "For an upright gate on a floor of the same material."
    )
    fill_anchor = _point(
        "Anchor", "Optional: a drawbridge turns about this block's row. Empty: the first seed."
    )

    def __init__(self, entries: Entries, errors: Errors | None = None) -> None:
        super().__init__(entries, errors)
        targets = _CLICK_TARGETS | {"mark": kind_named(entries["gate_type"]).mark}
        self.fields["click_target"].widget.choices = targets

    @classmethod
    def shown(cls, entries: Entries) -> Entries:
        return entries if has_selection(entries) else TypeForm.shown(entries)


class AnimationForm(StepForm):
    title = "Animation"

    duration_seconds = _number("Duration", inputmode="decimal")
    animation_duration_ticks = _number("In ticks")
    animation_tick_rate = _number("Tick rate")
    open_direction = _choice("Opens", {way: way.capitalize() for way in OpenDirection})
    travel_blocks = _number("Travel", "Empty: the gate's own height, or its width if it moves sideways.")
    rotation_max_angle_degrees = _number("Rotation angle")
    mirror_rotation = _tick("Mirror the leaves", "Both swing to the same side of the wall.")
    chains = _tick(
        "Move its chains",
        "They follow the deck as it turns. A raised bridge without any gets two.",
    )
    fill_doorway = _tick(
        "Fill the doorway",
        "For a gate that is open right now. It closes all the way, whatever the travel, and the blocks that "
        "it lacks come out of the lintel.",
    )
    retracts = _tick(
        "Vanish into the wall", "It never stands up through a wall-walk or a roof when it is open."
    )
    leaf_material = MaterialField(
        label="Material for an empty gateway",
        required=False,
        help_text="Makes a gate where none was built. Blocks that you add in the air take it too.",
    )

    def ways(self) -> list[tuple[Any, Side | None]]:
        """Return the directions' radio buttons, each with its side if it leads to one."""
        sides = sides_of(dict(self.data))
        return [(radio, sides.get(radio.data["value"])) for radio in self["open_direction"]]


class OptionsForm(StepForm):
    title = "Options"

    auto_close_seconds = _number("Close by itself after", "Empty: the gate stays open.")
    fallback_material_ref = MaterialField(
        label="Fallback material",
        required=False,
        help_text="Takes the place of blocks that cannot travel, such as chests. Empty: stone.",
    )
    tile_entity_policy = _choice(
        "Tile entity policy",
        {
            TileEntityPolicy.DECORATIVE_ONLY: "Decorative only: signs, banners, heads",
            TileEntityPolicy.NONE: "None: all become the fallback",
            TileEntityPolicy.ALL: "All: not supported yet",
        },
        widget=forms.Select,
    )
    region_closed_id = _text("WorldGuard region while closed", spellcheck="false")
    region_opened_id = _text("WorldGuard region while open", spellcheck="false")

    def __init__(self, entries: Entries, errors: Errors | None = None) -> None:
        super().__init__(entries, errors)
        for row in entries["grants"]:
            columns = {
                "player": _text(
                    "Player", placeholder="Name or UUID", spellcheck="false", list="seen-players"
                ),
                "can_open": _tick("May open"),
                "can_close": _tick("May close"),
                # A date picker sends nothing while it is half filled in, which would be a pass for ever.
                "expires_at": _text("Expires (UTC)", "Like 2030-01-31 18:00. Empty: never."),
            }
            self.fields.update({grants.entry_name(row, column): field for column, field in columns.items()})

    @classmethod
    def names(cls, entries: Entries) -> list[str]:
        return [*cls.base_fields, *grants.entry_names(entries)]

    def grant_rows(self) -> list[dict[str, Any]]:
        return [
            {"key": row} | {column: self[grants.entry_name(row, column)] for column in grants.BLANK_ROW}
            for row in self.data["grants"]
        ]


class ReviewForm(StepForm):
    title = "Review"

    is_active = _tick("Activate now", "Only an active gate opens and closes.")


STEPS: dict[int, type[StepForm]] = dict(
    enumerate((BasicsForm, TypeForm, GeometryForm, AnimationForm, OptionsForm, ReviewForm), start=1)
)
BASICS, TYPE, GEOMETRY, ANIMATION, OPTIONS, REVIEW = STEPS

# Every control by its entry's name. One that stands in two steps has the same label and choices in both.
CONTROLS = {name: field for form in STEPS.values() for name, field in form.base_fields.items()}
