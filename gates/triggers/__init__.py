"""Warps, doors, stairs and spawn points: what happens when a player steps on a block."""
