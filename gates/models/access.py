"""Who may open and close a gate."""

import re
from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import models

from gates.inputs import read_text
from gates.models.gate import GateStructure


class PlayerField(models.CharField[str, str]):
    """A player's UUID with dashes, or a player's name."""

    def to_python(self, value: object) -> str:
        text = read_text(value)
        try:
            return str(UUID(text))
        except ValueError:
            # Bedrock players who join through a bridge get a sign before their name.
            if not text or re.fullmatch(r"[.*]?\w{1,16}", text, re.ASCII):
                return text
        raise ValidationError(
            "Give the player's UUID, or a name of up to 16 letters, digits and underscores."
        )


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
