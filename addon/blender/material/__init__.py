"""The reading of a material: its shaders, its color, its layers and its colorways."""
