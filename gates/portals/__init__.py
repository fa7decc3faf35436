"""Timed, ranked portals that let monsters out unless they are cleared in time."""
