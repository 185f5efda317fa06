"""Which objects make up one thing, such as a character's body and clothes."""

from bpy.types import Object


def root_of(obj: Object) -> Object:
    """The nearest rig above the object or deforming it; with none, its topmost parent."""
    while obj.type != "ARMATURE" and (above := obj.find_armature() or obj.parent):
        obj = above
    return obj
