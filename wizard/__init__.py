"""The six steps from a build to a gate."""
