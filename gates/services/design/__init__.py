"""Making and changing a gate: its values, its capture and its animation."""
