"""Paints to Hue Zones or Mask Pair: a new material with all colorways of the old one."""

from collections.abc import Sequence

from bpy.types import Material, Object

from ...derive.convert_colorways import Conversion
from ...errors import ColorwayError
from ...stack.program import changed_finish_channels
from ..data.changes import edit
from ..material.colorways import Colorways, own_stacks
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from . import derived_materials, editing


def has_finishes(stack: Stack, layer: LayerNode) -> bool:
    """Whether the layers that `convert` replaces set one, which a new texture cannot hold."""
    replaced = stack.layers[: stack.layers.index(layer) + 1]
    return bool(changed_finish_channels(*own_stacks(stack.material, replaced).values()))


@edit()
def convert(
    stack: Stack, layer: LayerNode, objects: Sequence[Object], word: str, how: Conversion
) -> Material:
    """The layer and those above it become part of the new texture."""
    position, colorways = stack.layers.index(layer), Colorways.of(stack.material)
    stacks = own_stacks(stack.material, stack.layers[: position + 1])
    names = sorted(stacks, key=lambda name: not colorways or name != colorways.active_name)
    if any(stacks[name][:-1] != stacks[names[0]][:-1] for name in names):
        raise ColorwayError(
            f"The colorways differ above '{layer.label}', and cannot share one new texture; "
            "move that layer to the top first"
        )
    pixels = derived_materials.incoming_pixels(stack, position)
    texture, layers = how(pixels, [stacks[name][-1] for name in names])
    made: Material = derived_materials.prepare(
        stack, objects, word, (texture, layers[0]), position + 1
    )
    if colorways and colorways.entries:
        joint = Colorways.shared_by([stack.material, made])
        # The mask is the same in all, and is in the new layer already.
        values = {
            joint.number(name): {k: v for k, v in each.values.items() if k not in each.pictures}
            for name, each in zip(names, layers, strict=True)
        }
        editing.change_each(made, Stack(made).layers[0], lambda number, _: values[number])
    return made
