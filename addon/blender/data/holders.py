"""Keeps a live material with its bake, but out of renders.

Blender evaluates every data-block that a worn material points to, and Cycles compiles each such
material and loads its textures. It passes over texts, though. So a bake points to a holder: an
empty text, which in turn points to the live material.
"""

import bpy
from bpy.types import ID, Material, Text

from . import owned
from .saved import material_data


def held(block: ID | None) -> Material | None:
    """The material in a holder. Older bakes point to the material itself."""
    if isinstance(block, Text):
        block = block.get("colorway_of")
    return block if isinstance(block, Material) else None


class Holders(dict[Material, Text]):
    """The holder of each material, which is made when it is first asked for."""

    def __init__(self) -> None:
        ours = (k for k in bpy.data.texts if owned.kind(k) == owned.HOLDER and not k.library)
        super().__init__((material, k) for k in ours if (material := held(k)))

    def __missing__(self, material: Material) -> Text:
        # The dot keeps it out of Blender's lists.
        holder = self[material] = owned.mark(bpy.data.texts.new(".Colorway"), owned.HOLDER)
        holder["colorway_of"], holder.use_fake_user = material, False
        return holder


def keep_animated() -> None:
    """Keyframes and drivers play only where Blender evaluates, so their bakes point to them too."""
    groups = (group for group in bpy.data.node_groups if group.type == "SHADER")
    in_groups = any(group.animation_data for group in groups)
    bakes = (k for k in bpy.data.materials if owned.kind(k) == owned.BAKED and not k.library)
    for data in map(material_data, bakes):
        live = None if data.animated else data.live
        if live and (in_groups or _is_animated(live)):
            data.animated = live


def _is_animated(material: Material) -> bool:
    tree = material.node_tree
    return bool(material.animation_data or (tree and tree.animation_data))
