"""Looking after gates: finding, restoring, cloning, exporting and importing them."""
