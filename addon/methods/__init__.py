"""The recolor methods, one a file, and what runs a stack of them."""
