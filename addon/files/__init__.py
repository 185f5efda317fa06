"""File formats: recipes, images, palettes and layered art."""
