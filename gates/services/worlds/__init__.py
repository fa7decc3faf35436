"""Getting blocks into a world, and reading them back."""
