"""A gate that somebody is still describing."""

import uuid
from collections.abc import Collection
from typing import Any, Self

from django.conf import settings
from django.db import models
from django.urls import reverse

from gates.models import GateStructure
from wizard.entries import blank_entries, entries_of
from wizard.grants import with_whole_rows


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
    # Set while a fit waits for a server. If that request is refused or overtaken, the next one makes the fit.
    has_unfinished_fit = models.BooleanField(default=False, editable=False)
    updated_at = models.DateTimeField(auto_now=True)

    awaits_fit = False  # Not stored: the request that changes a selection also fits it.

    class Meta:
        ordering = ["-updated_at"]

    def __str__(self) -> str:
        return str(self.entries.get("name", "")).strip()[:255] or "Unnamed gate"

    def get_absolute_url(self) -> str:
        return self.url_of(self.step)

    @classmethod
    def from_db(cls, db: str | None, field_names: Collection[str], values: Collection[Any]) -> Self:
        """Lay the stored entries over the defaults: the draft may be older than some of the controls."""
        draft = super().from_db(db, field_names, values)
        if {"entries", "original", "seen_revision"} <= set(field_names):
            # An edited gate got the model's default when the field was added, which the wizard's may not be.
            defaults = entries_of(GateStructure()) if draft.is_edit else blank_entries()
            draft.entries = with_whole_rows(defaults | draft.entries)
            if draft.is_edit:
                draft.original = with_whole_rows(defaults | draft.original)
        return draft

    def url_of(self, step: int) -> str:
        return reverse("wizard-step", args=[self.key, step])

    @property
    def is_edit(self) -> bool:
        return self.seen_revision is not None
