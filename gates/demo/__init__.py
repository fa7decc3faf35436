"""A generated castle with working gates, for a first look at Gatesite."""
