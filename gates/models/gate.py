"""A gate: its design, and its state right now."""

from enum import StrEnum
from typing import Any

from django.core.exceptions import ValidationError
from django.db import models
from django.dispatch import receiver
from simple_history.models import HistoricalRecords
from simple_history.signals import pre_create_historical_record

from gates.geometry.design import (
    MAX_ANGLE_DEGREES,
    MAX_CELLS,
    MAX_DURATION_TICKS,
    MAX_SIDE,
    MAX_TRAVEL,
    Facing,
    Motion,
    OpenDirection,
    TileEntityPolicy,
)
from gates.models.fields import (
    CellListField,
    Named,
    PointField,
    PointListField,
    VectorField,
    between,
    choices_of,
    gate_type_choices,
    selection_mode_choices,
)
from gates.models.materials import MaterialKeyField, MaterialListField, MinecraftMaterialRef
from gates.models.places import District, Domain, Street, World

MAX_HEALTH = 1_000_000_000
MAX_DELAY_SECONDS = 365 * 24 * 60 * 60
# The design check names the real limit of a size; this one only keeps the number storable.
_SIZE = between(0, 1_000_000_000)
# A day in the game has 24,000 ticks.
_TIME_OF_DAY = between(0, 23_999)

# What changes as a gate is played with. None of it counts as an edit, or enters the history.
RUNTIME_FIELDS = [
    "state",
    "is_opened",
    "is_destroyed",
    "is_locked",
    "health_current",
    "motion_id",
    "motion_started_at",
    "motion_start_tick",
    "state_since",
    "due_at",
    "in_game",
]


class State(StrEnum):
    CLOSED = "CLOSED"
    OPENING = "OPENING"
    OPEN = "OPEN"
    CLOSING = "CLOSING"
    JAMMED = "JAMMED"
    BROKEN = "BROKEN"


class CaptureStatus(StrEnum):
    PENDING = "PENDING"
    CAPTURED = "CAPTURED"
    STALE = "STALE"


class Sounds(StrEnum):
    AUTO = "AUTO"
    NONE = "NONE"


class Authored(models.Model):
    """Who made a change, and through which door."""

    history_actor = models.CharField(max_length=300, blank=True)
    history_door = models.CharField(max_length=20, blank=True)

    class Meta:
        abstract = True


class GateStructure(Named):
    slug = models.SlugField(max_length=64, unique=True, editable=False)
    world = models.ForeignKey(World, models.PROTECT, related_name="gates", blank=True)
    domain = models.ForeignKey(Domain, models.PROTECT, related_name="gates")
    district = models.ForeignKey(District, models.PROTECT, related_name="gates")
    street = models.ForeignKey(Street, models.PROTECT, related_name="gates", null=True, blank=True)
    icon_material_ref = models.ForeignKey(
        MinecraftMaterialRef, models.PROTECT, related_name="+", null=True, blank=True, verbose_name="icon"
    )
    created_at = models.DateTimeField(auto_now_add=True)
    updated_at = models.DateTimeField(auto_now=True)
    revision = models.PositiveIntegerField(default=1, editable=False)

    is_active = models.BooleanField("active", default=False)
    is_invincible = models.BooleanField("invincible", default=True)
    can_respawn = models.BooleanField(default=True)
    health_max = models.FloatField("maximum health", default=500.0, validators=between(0.001, MAX_HEALTH))
    hit_damage = models.FloatField(
        "damage of a hit",
        default=5.0,
        validators=between(0, MAX_HEALTH),
        help_text="Whatever the weapon. A player lands at most two hits a second.",
    )
    explosion_damage = models.FloatField(
        "damage of an explosion",
        default=100.0,
        validators=between(0, MAX_HEALTH),
        help_text="TNT within 3 blocks, or any other blast that takes blocks from the gate.",
    )
    replaces_lost_blocks = models.BooleanField(
        "replace blocks that vanish without a drop",
        default=False,
        help_text="As after a creeper or a fire. Players can then copy the gate's blocks with a piston. "
        "Otherwise such holes stay until you press Repair.",
    )
    respawn_rate_seconds = models.IntegerField(
        "respawn delay in seconds", default=300, validators=between(0, MAX_DELAY_SECONDS)
    )
    auto_close_seconds = models.IntegerField(
        "auto-close delay in seconds",
        null=True,
        blank=True,
        validators=between(0, MAX_DELAY_SECONDS),
        help_text="Empty or 0: the gate stays open.",
    )
    click_to_use = models.BooleanField(
        "click to use", default=False, help_text="A right click on the gate opens or closes it."
    )
    open_from = models.IntegerField(
        "opens at",
        null=True,
        blank=True,
        validators=_TIME_OF_DAY,
        help_text="Game time: 0 is sunrise, 6000 noon, 12000 sunset. Empty: it never opens by the clock.",
    )
    open_until = models.IntegerField(
        "closes at",
        null=True,
        blank=True,
        validators=_TIME_OF_DAY,
        help_text="Game time: 12000 is sunset, 18000 midnight. Empty: it never closes by the clock.",
    )
    sounds = models.CharField(
        max_length=20,
        choices=[("AUTO", "To suit its type and material"), ("NONE", "None")],
        default=Sounds.AUTO.value,
    )
    region_closed_id = models.CharField("region while closed", max_length=255, blank=True, default="")
    region_opened_id = models.CharField("region while open", max_length=255, blank=True, default="")

    gate_type = models.CharField(max_length=50, choices=gate_type_choices, default="SLIDING")
    face_direction = models.CharField("facing", max_length=20, choices=choices_of(Facing), default="north")
    geometry_definition_mode = models.CharField(
        "selection mode", max_length=50, choices=selection_mode_choices, default="PLANE_GRID"
    )
    captured_open = models.BooleanField(default=False)

    anchor_point = PointField("anchor point (p0)")
    reference_point1 = PointField("reference point 1 (p1)")
    reference_point2 = PointField("reference point 2 (p2)")
    geometry_width = models.IntegerField("width", default=0, validators=_SIZE)
    geometry_height = models.IntegerField("height", default=0, validators=_SIZE)
    geometry_depth = models.IntegerField("depth", default=0, validators=_SIZE)

    seed_blocks = PointListField()
    left_door_seed_block = PointField("left hinge")
    right_door_seed_block = PointField("right hinge")
    scan_max_blocks = models.IntegerField("most blocks", default=500, validators=between(1, MAX_CELLS))
    scan_max_radius = models.IntegerField("scan radius", default=20, validators=between(0, 3 * MAX_SIDE))
    scan_material_whitelist = MaterialListField("material whitelist")
    scan_material_blacklist = MaterialListField("material blacklist")
    scan_plane_constraint = models.BooleanField("scan one level only", default=False)
    scan_gate_plane = models.BooleanField("scan the gate's plane only", default=False)

    added_blocks = CellListField(help_text="Points put into the selection. Air takes the leaf's material.")
    removed_blocks = CellListField(help_text="Points taken out of the selection.")
    fill_doorway = models.BooleanField(
        "fill the doorway", default=False, help_text="The closed gate covers its whole doorway."
    )
    leaf_material = MaterialKeyField(
        help_text="What fills a doorway that has no leaf, and added cells of air: minecraft:iron_bars, say."
    )

    fallback_material_ref = models.ForeignKey(
        MinecraftMaterialRef,
        models.PROTECT,
        related_name="+",
        null=True,
        blank=True,
        verbose_name="fallback material",
    )
    tile_entity_policy = models.CharField(
        max_length=50, choices=choices_of(TileEntityPolicy), default="DECORATIVE_ONLY"
    )

    motion_type = models.CharField("motion", max_length=50, choices=choices_of(Motion), default="VERTICAL")
    open_direction = models.CharField(max_length=20, choices=choices_of(OpenDirection), blank=True)
    travel_blocks = models.IntegerField(
        "travel in blocks", null=True, blank=True, validators=between(1, MAX_TRAVEL)
    )
    rotation_max_angle_degrees = models.IntegerField(
        "angle", default=90, validators=between(1, MAX_ANGLE_DEGREES)
    )
    hinge_axis = VectorField()
    mirror_rotation = models.BooleanField(default=True)
    retracts = models.BooleanField(
        default=False, help_text="A sliding leaf vanishes where it leaves the doorway and its slot."
    )
    chains = models.BooleanField(default=False, help_text="A drawbridge's chains follow its deck.")
    animation_duration_ticks = models.IntegerField(
        "duration in ticks", default=60, validators=between(1, MAX_DURATION_TICKS)
    )
    animation_tick_rate = models.IntegerField(
        "tick rate", default=1, validators=between(1, MAX_DURATION_TICKS)
    )

    capture = models.ForeignKey(
        "GateCapture", models.PROTECT, related_name="gates", null=True, editable=False
    )
    capture_status = models.CharField(
        max_length=20, choices=choices_of(CaptureStatus), default="PENDING", editable=False
    )
    needed_box = models.JSONField(null=True, editable=False)

    state = models.CharField(max_length=20, choices=choices_of(State), default="CLOSED", editable=False)
    # Where the gate last came to rest.
    is_opened = models.BooleanField("opened", default=False)
    is_destroyed = models.BooleanField("destroyed", default=False)
    is_locked = models.BooleanField("locked", default=False)
    health_current = models.FloatField("health", default=500.0, validators=between(0, MAX_HEALTH))
    motion_id = models.PositiveBigIntegerField(default=0, editable=False)
    motion_started_at = models.DateTimeField(null=True, editable=False)
    motion_start_tick = models.IntegerField(default=0, editable=False)
    state_since = models.DateTimeField(null=True, editable=False)
    # When the clock next has to settle, close or respawn this gate.
    due_at = models.DateTimeField(null=True, editable=False, db_index=True)
    # What a linked game last reported: see `gates.link.reports`.
    in_game = models.JSONField(null=True, editable=False)

    history = HistoricalRecords(bases=[Authored], excluded_fields=RUNTIME_FIELDS)

    named_within = "domain"
    # Who makes the change that is saved next, through which door, and why.
    author = ("", "")
    _change_reason = ""

    class Meta:
        verbose_name = "gate"
        ordering = ["id"]
        indexes = [
            models.Index(fields=["gate_type"], name="idx_gate_type"),
            models.Index(fields=["is_active"], name="idx_is_active"),
            models.Index(fields=["is_opened"], name="idx_is_opened"),
        ]
        constraints = [models.UniqueConstraint(fields=["name_key", "domain"], name="idx_name_domain")]

    def get_absolute_url(self) -> str:
        return f"/gates/{self.pk}/"

    @property
    def animation_id(self) -> str | None:
        return self.capture.animation_id if self.capture else None

    @property
    def block_count(self) -> int:
        return self.capture.block_count if self.capture else 0

    @property
    def is_jammed(self) -> bool:
        return self.state == State.JAMMED

    @property
    def region_in_force(self) -> str:
        """The WorldGuard region that applies now. A broken gate keeps nobody out, so it counts as open."""
        return self.region_opened_id if self.is_opened or self.is_destroyed else self.region_closed_id

    def clean(self) -> None:
        if self.district_id and self.domain_id and self.district.domain_id != self.domain_id:
            raise ValidationError(
                {"district": "This district is in another domain. Choose one of this domain."}
            )
        if self.street and self.street.district_id != self.district_id:
            raise ValidationError(
                {"street": "This street is in another district. Choose one of this district."}
            )
        if self.open_from is not None and self.open_from == self.open_until:
            raise ValidationError({"open_until": "It cannot open and close at once. Give another time."})
        if self.pk and (member := self.memberships.exclude(group__world_id=self.world_id).first()):
            raise ValidationError(
                {"world": f"It is in the group {member.group} of its world. Take it out of that first."}
            )
        super().clean()


@receiver(pre_create_historical_record)
def _name_author(instance: models.Model, history_instance: Authored, **kwargs: Any) -> None:
    if isinstance(instance, GateStructure):
        history_instance.history_actor, history_instance.history_door = instance.author
