"""The project: settings, URLs, sign-in and the `gatesite` command."""

__version__ = "1.0.0"
