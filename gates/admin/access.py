"""The admin for access."""
