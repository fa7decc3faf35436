"""The features of the plugin, in the order in which they hear of things."""

from .commands import GateCommands
from .gates import Gates

MODULES = [Gates, GateCommands]
