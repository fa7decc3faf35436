"""Minecraft's files: bytes in, sections of blocks out. Start at `reader.read_world_file`."""
