"""The domain: worlds, places and the gates in them."""
