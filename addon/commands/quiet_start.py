"""Import this before anything that needs bpy.

Blender prints as it starts, for one when $OCIO is set, and scripts read our output for paths.
"""

from ..blender.data.operators import quiet

with quiet():
    import bpy  # noqa: F401
