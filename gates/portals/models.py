"""Portals, their instances, and what comes out of one that breaks."""

from datetime import timedelta

from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator
from django.db import models
from django.utils import timezone

from gates.blocks.volume import Point
from gates.inputs import read_point
from gates.models import World
from gates.models.fields import PointField, between


class Rank(models.TextChoices):
    E = "E"
    D = "D"
    C = "C"
    B = "B"
    A = "A"
    S = "S"

    @property
    def minutes(self) -> int:
        return 10 * (list(Rank).index(self) + 1)

    @property
    def lifetime(self) -> timedelta:
        return timedelta(minutes=self.minutes)


class PortalType(models.TextChoices):
    NORMAL = "NORMAL"
    RED = "RED"
    DOUBLE = "DOUBLE"


class Portal(models.Model):
    world = models.ForeignKey(World, models.CASCADE, related_name="portals")
    position = PointField()
    rank = models.CharField(max_length=1, choices=Rank)
    type = models.CharField(max_length=20, choices=PortalType, default=PortalType.NORMAL.value)
    created_at = models.DateTimeField(editable=False)
    expires_at = models.DateTimeField(editable=False)
    boss_defeated = models.BooleanField(default=False, editable=False)
    cleared = models.BooleanField(default=False, editable=False)
    # When it was cleared or broke.
    ended_at = models.DateTimeField(null=True, editable=False)

    class Meta:
        ordering = ["id"]
        indexes = [models.Index(fields=["ended_at", "expires_at"])]

    def __str__(self) -> str:
        return f"Rank {self.rank} portal at {self.coordinates}"

    @property
    def point(self) -> Point:
        point = read_point(self.position)
        if point is None:
            raise ValidationError({"position": "Give the portal's position, such as 100 64 -20."})
        return point

    @property
    def coordinates(self) -> str:
        return " ".join(map(str, self.point))

    @property
    def expired(self) -> bool:
        """Whether its time ran out. The deadline decides, not how soon the clock gets to it."""
        return not self.cleared and (self.ended_at is not None or self.expires_at <= timezone.now())

    def clean(self) -> None:
        height = self.point[1]
        if not self.world.min_y <= height <= self.world.max_y:
            limits = f"from {self.world.min_y} to {self.world.max_y}"
            raise ValidationError({"position": f"This is outside {self.world}. Give a y {limits}."})


class PortalInstance(models.Model):
    """An encounter behind a portal. Instances of one portal are linked; the plugin builds what is in them."""

    portal = models.ForeignKey(Portal, models.CASCADE, related_name="instances")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Instance {self.pk}"


class Wave(models.Model):
    """Monsters of one kind. A rank's waves come out in the order of their ids."""

    rank = models.CharField(max_length=1, choices=Rank)
    name = models.CharField(
        "monster",
        max_length=100,
        help_text="An entity id such as minecraft:zombie, or a name that your plugin knows.",
        validators=[
            RegexValidator(
                r"^[A-Za-z0-9_.:/-]+\Z", "Write the monster like minecraft:zombie, without spaces."
            )
        ],
    )
    count = models.IntegerField(validators=between(1, 1000))

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.count} {self.name}"


class PortalSettings(models.Model):
    """One row."""

    red_factor = models.FloatField(
        "RED factor",
        default=2.0,
        validators=between(1, 10),
        help_text="A RED portal lets out this many times the monsters, rounded up.",
    )

    class Meta:
        verbose_name_plural = "portal settings"

    def __str__(self) -> str:
        return "Portal settings"
