"""Finding a texture's paints, the texels that belong to each, and repainting those."""
