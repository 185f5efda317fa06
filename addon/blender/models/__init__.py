"""Model files: `loading` them, `export` with colorways, and Blender's own glTF export."""
