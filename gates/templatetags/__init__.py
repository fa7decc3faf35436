"""Template tags. `{% load ui %}` offers the shared components of every page."""
