"""The feed that tells clients what has happened."""

from django.db import models


class Feed(models.Model):
    """One row. Every write locks it first, and events take their ids from it."""

    last_event_id = models.BigIntegerField(default=0)
    pruned_through = models.BigIntegerField(default=0)

    def __str__(self) -> str:
        return f"Events {self.pruned_through + 1} to {self.last_event_id}"


class Event(models.Model):
    id = models.BigIntegerField(primary_key=True)
    type = models.CharField(max_length=50)
    # No foreign keys: the news of a deletion outlives what was deleted.
    world_id = models.BigIntegerField(null=True)
    gate_id = models.BigIntegerField(null=True, db_index=True)
    at = models.DateTimeField(db_index=True)
    data = models.JSONField()

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return f"{self.id} {self.type}"
