"""Animations in, a data pack out: gates that move on a server without a plugin."""

from gates.datapack.archive import write_pack
from gates.datapack.commands import PackGate

__all__ = ["PackGate", "write_pack"]
