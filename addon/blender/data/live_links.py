"""The way from a bake back to its live material, in a form that renders do not follow.

Blender evaluates all that a material's properties point to, and Cycles then prepares the live
material for nothing. It does not look into the slots of data that no object has. So a bake points
to an empty metaball, the lightest data with slots, whose one slot holds the live material. Like a
direct pointer, that survives renaming and comes along with appending and linking.
"""

import bpy
from bpy.types import ID, Material, MetaBall

from . import owned
from .links import group_of, within

KEY = "colorway_of"  # On a baked material or image.


def linked_live(bake: ID) -> Material | None:
    """Older bakes, and those of animated materials, point to it directly."""
    found = bake.get(KEY)
    if isinstance(found, MetaBall):
        found = next(iter(found.materials), None)
    return found if isinstance(found, Material) else None


def link_to(live: Material) -> Material | MetaBall:
    """What a bake should keep under `KEY`."""
    if _is_animated(live):  # Its values follow the frame only while Blender evaluates it.
        return live
    ours = (k for k in bpy.data.metaballs if owned.kind(k) == owned.LINK and not k.library)
    link = next((k for k in ours if live in k.materials[:]), None)
    if link is None:
        link = owned.mark(bpy.data.metaballs.new(".Colorway Link"), owned.LINK)
        link.materials.append(live)
    return link


def _is_animated(material: Material) -> bool:
    tree = material.node_tree
    groups = map(group_of, within(tree.nodes)) if tree else ()
    return any(block and block.animation_data for block in (material, tree, *groups))
