"""Gates in play: states, damage, access, and what plugins and data packs are given."""
