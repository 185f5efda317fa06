"""Finding a texture's paints, unmixing a color into them, and repainting it."""
