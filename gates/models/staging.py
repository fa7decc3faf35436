"""Gates that are to appear together, or not at all."""

from django.db import models
from django.utils import timezone


class Staging(models.Model):
    """An import of gates that is under way. Its gates are hidden until it is published, and then it goes."""

    # The worlds, places and materials that it has added, to take them back if it fails. Each entry is a
    # model's label, the first id, and the id after the last.
    added = models.JSONField(default=list)
    # Shows that its process is alive. Null once it is given up.
    alive_at = models.DateTimeField(null=True, default=timezone.now)

    class Meta:
        verbose_name = "running gate import"
        ordering = ["id"]

    def __str__(self) -> str:
        return f"Gate import {self.pk}"
