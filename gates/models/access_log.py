"""The part of a gate's history that tells of its access list."""

from django.db import models
from django.utils import timezone


class AccessChange(models.Model):
    """A line of an access list was added, changed or removed. The record outlives the line and its gate."""

    gate_id = models.BigIntegerField(db_index=True)
    gate_name = models.CharField(max_length=255)
    # Gives it a place among the gates' versions, which times cannot: the clocks of processes may disagree.
    follows = models.BigIntegerField("newest history record at the time")
    before = models.JSONField(null=True)
    after = models.JSONField(null=True)
    actor = models.CharField(max_length=300)
    door = models.CharField(max_length=20)
    changed_at = models.DateTimeField(default=timezone.now)

    class Meta:
        verbose_name = "change of an access list"
        verbose_name_plural = "changes of access lists"
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Access list of {self.gate_name}"
