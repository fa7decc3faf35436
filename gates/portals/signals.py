"""The hook for custom logic."""

from django.dispatch import Signal

# Sent with `portal` and `waves` once the break is committed, in the one process that broke the portal.
portal_broken = Signal()
