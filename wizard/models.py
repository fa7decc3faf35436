"""A gate that somebody is still describing."""

import uuid

from django.conf import settings
from django.db import models
from django.urls import reverse

from gates.models import GateStructure


class Draft(models.Model):
    """What an admin has entered so far, exactly as typed. The services judge it only when it is read."""

    # Chosen before the row exists, so that merely opening the wizard stores nothing.
    key = models.UUIDField(unique=True, default=uuid.uuid4, editable=False)
    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="drafts")
    # The gate that is being edited, or the one that a finished draft has made.
    gate = models.ForeignKey(GateStructure, models.CASCADE, related_name="drafts", null=True, blank=True)
    format = models.PositiveSmallIntegerField(default=1)
    entries = models.JSONField(default=dict)
    # For an edit: the gate's entries and revision when it began. Only what differs from them is saved.
    original = models.JSONField(default=dict, blank=True)
    seen_revision = models.PositiveIntegerField(null=True, blank=True)
    step = models.PositiveSmallIntegerField(default=1)
    # The page that wrote last and the number of its request, to drop one that was overtaken on its way.
    last_page = models.CharField(max_length=36, blank=True)
    last_turn = models.PositiveIntegerField(default=0)
    # A finished draft stays for a while, so that a second click on Create finds the first one's gate.
    is_finished = models.BooleanField("finished", default=False)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return str(self.entries.get("name", "")).strip()[:255] or "Unnamed gate"

    def get_absolute_url(self) -> str:
        return self.url_of(self.step)

    def url_of(self, step: int) -> str:
        return reverse("wizard-step", args=[self.key, step])

    @property
    def is_edit(self) -> bool:
        return self.seen_revision is not None
