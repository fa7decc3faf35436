"""Where the blocks of a world come from."""
