"""The Django admin."""

from gates.admin import sources

__all__ = ["sources"]
