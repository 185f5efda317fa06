"""The recolor methods, one in each file, and their registry."""
