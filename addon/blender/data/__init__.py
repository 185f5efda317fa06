"""Blender's own data: images, links, meshes, and the data-blocks and properties that we add."""
