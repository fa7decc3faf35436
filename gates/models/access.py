"""Who may open and close a gate."""

import re
from datetime import datetime
from typing import ClassVar
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models

from gates.inputs import read_text
from gates.models.gate import GateStructure
from gates.models.places import District, Domain, Street

# Bedrock players who join through a bridge get a sign before their name.
PLAYER_NAME = re.compile(r"[.*]?\w{1,16}", re.ASCII)


def read_player(value: object) -> str:
    """Return a player's UUID in lower case with dashes, or a player's name."""
    text = read_text(value)
    if re.fullmatch(r"[0-9a-f]{32}", text.lower().replace("-", "")):
        return str(UUID(text))
    if not text or PLAYER_NAME.fullmatch(text):
        return text
    raise ValidationError("Give the player's UUID, or a name of up to 16 letters, digits and underscores.")


class PlayerField(models.CharField[str, str]):
    def to_python(self, value: object) -> str:
        return read_player(value)


class AccessGrant(models.Model):
    """A line of a gate's access list. With an expiry it is a guest pass."""

    gate = models.ForeignKey(GateStructure, models.CASCADE, related_name="grants")
    player = PlayerField(max_length=36)
    can_open = models.BooleanField("may open", default=True)
    can_close = models.BooleanField("may close", default=True)
    expires_at = models.DateTimeField("expires", null=True, blank=True)

    class Meta:
        verbose_name = "grant"
        ordering = ["id"]

    def __str__(self) -> str:
        return self.player

    def has_expired(self, now: datetime) -> bool:
        return self.expires_at is not None and self.expires_at <= now

    def clean(self) -> None:
        if not (self.can_open or self.can_close):
            raise ValidationError({"can_open": "Allow opening, closing or both."})


class Membership(models.Model):
    """A player who belongs to a place, and so may open and close every gate in it."""

    player = PlayerField(max_length=36)

    # The foreign key to the place, which subclasses add.
    place_field: ClassVar[str]

    class Meta:
        abstract = True
        ordering = ["id"]

    def __str__(self) -> str:
        return self.player

    def clean(self) -> None:
        others = type(self)._default_manager.filter(**{self.place_field: getattr(self, self.place_field)})
        if others.filter(player__iexact=self.player).exclude(pk=self.pk).exists():
            raise ValidationError({"player": "This player is on the list already. Give another one."})


class DomainOwner(Membership):
    domain = models.ForeignKey(Domain, models.CASCADE, related_name="owners")

    place_field = "domain"


class DistrictMember(Membership):
    district = models.ForeignKey(District, models.CASCADE, related_name="members")

    place_field = "district"


class StreetMember(Membership):
    street = models.ForeignKey(Street, models.CASCADE, related_name="members")

    place_field = "street"
