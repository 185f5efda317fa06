"""Colorways from a palette image with a key row."""

from collections.abc import Sequence
from pathlib import Path

from bpy.types import Material

from ...color.colors import Color, Palette, from_bytes, to_bytes
from ...color.pixels import Pixels
from ...files.images import read_image
from ...files.reading import about
from ...generate.key_rows import KeyedLooks, keyed_looks
from ...methods.registry import METHODS
from ...stack.params import Values
from ..bake.samples import whole_source
from ..data.changes import edit
from ..material import own_values
from ..material.colorways import Colorways, check_count
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack, check_images
from . import editing, generating


@edit()
def load(materials: Sequence[Material], path: Path) -> list[str]:
    """Returns the new colorways' names.

    They go into the materials' Indexed Palette or Palette Swap layers, or else into a new one.
    """
    stacks = [editing.editable_stack(material) for material in materials]
    for stack in stacks:
        check_images(stack)
    textures = [_colors_of(stack) for stack in stacks]
    image = read_image(path)
    with about(path):
        found = keyed_looks(image, textures)
    lists = filter(None, map(Colorways.of, materials))
    check_count((len({name for each in lists for name in each.names}) or 2) + len(found.looks))
    if bare := [stack.material for stack in stacks if not _palette_layer(stack)]:
        swap = METHODS["palette_swap"].layer({"from": found.keys, "to": found.keys})
        editing.add_layer(bare, swap, position=0)
    colorways = Colorways.shared_by(materials)
    if not colorways.entries:
        generating.start_list(colorways)
    layers = list(filter(None, map(_palette_layer, map(Stack, materials))))
    rows = zip(found.names(set(colorways.names)), found.looks, strict=True)
    return colorways.add_all(
        [(name, {layer: _values(layer, found, look) for layer in layers}) for name, look in rows]
    )


def _palette_layer(stack: Stack) -> LayerNode | None:
    return next((k for k in stack.layers if k.method.id in ("indexed", "palette_swap")), None)


def _colors_of(stack: Stack) -> Pixels:
    """An index texture's colors are those of its palette."""
    layer, source = _palette_layer(stack), whole_source(stack)
    if layer and layer.method.id == "indexed":
        return source.recolor(
            [layer.read().changed({"palette": _first_palette(layer), "offset": 0})]
        )
    return source.incoming([])


def _first_palette(layer: LayerNode) -> Palette:
    """That of the first colorway, which is the nearest there is to the sprite as it was drawn."""
    saved = min(layer.data.saved, key=lambda entry: entry.number, default=None)
    return tuple((layer.saved(saved.number) if saved else own_values.read(layer).values)["palette"])


def _values(layer: LayerNode, found: KeyedLooks, look: Palette) -> Values:
    if layer.method.id == "palette_swap":
        return {"from": found.keys, "to": look}
    new: dict[Color, Color] = dict(zip(found.keys, look, strict=True))
    palette = _first_palette(layer)
    pairs = zip(from_bytes(to_bytes(palette)), palette, strict=True)
    return {"palette": tuple(new.get(rounded, color) for rounded, color in pairs)}
