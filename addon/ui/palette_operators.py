"""Tools for a layer's palettes."""

from typing import Any, ClassVar

import bpy
from bpy import props

from ..blender.bake import samples
from ..blender.data import images
from ..blender.data.palettes import new_blender_palette, read_blender_palette
from ..blender.edit import editing
from ..blender.material.layer_nodes import LayerNode
from ..color.colors import WHITE, Palette
from ..color.palette_tools import ORDERS, sort_order, sorted_palette
from ..errors import ColorwayError
from ..files.output import Outputs
from ..files.palettes import (
    READ_SUFFIXES,
    WRITE_SUFFIXES,
    encode_palette,
    parse_hex_codes,
    read_palette,
)
from ..methods.registry import METHODS
from ..paints.finding import main_colors
from ..paints.reducing import WAYS, reduced
from ..stack import params as kinds
from . import context as where
from .base import Action, Dialog, OpenFile, SaveFile, counted, hidden, only, registered

REDUCE = props.EnumProperty(
    name="If Too Many",
    description="What to do with more colors than the layer holds",
    items=[(id, id.title(), tip) for id, tip in WAYS.items()],
)


class OnParam(Action):
    """Works on one parameter of the current layer: `param`, or else the last of the right kind."""

    works_on: Any = kinds.ColorList
    needs: ClassVar[Any] = staticmethod(where.need_layer)
    fields = {"param": hidden(props.StringProperty)}

    def target(self, context: Any) -> tuple[Any, LayerNode, Any]:
        owner, layer = where.need_layer(context)
        values = layer.read().values
        params = (p for p in layer.method.own_params if isinstance(p, self.works_on))
        fitting = [
            p
            for p in params
            if p.name == self.param
            or (not self.param and p.required and not p.is_key and p.shown(values))
        ]
        if not fitting:
            raise ColorwayError(f"'{layer.label}' has nothing for {self.bl_label} to work on")
        return owner, layer, fitting[0]

    def value(self, context: Any) -> Any:
        _, layer, param = self.target(context)
        return layer.read().values[param.name] or ()

    def change(self, context: Any, value: Any) -> None:
        owner, layer, param = self.target(context)
        if hasattr(param, "most") and not param.fewest <= len(value) <= param.most:
            raise ColorwayError(f"{param.label} holds {param.fewest} to {param.most:,}")
        editing.set_values(owner, layer, {param.name: value})

    def seen(self, context: Any) -> Any:
        """The texture as it reaches the layer."""
        stack, layer = where.need_stacked_layer(context)
        objects = where.objects_in_view(context, [stack.material])
        return samples.seen_textures([stack], objects, [stack.layers.index(layer)])

    def take(self, context: Any, palette: Palette, way: str = "merge") -> str:
        fitted = reduced(palette, self.target(context)[2].most, way)
        self.change(context, fitted)
        return _taken(palette, fitted)


def _taken(palette: Palette, fitted: Palette) -> str:
    note = f", reduced to {len(fitted)}" if len(fitted) < len(palette) else ""
    return counted(len(palette), "color") + note


@registered
class ResizePalette(OnParam):
    """Add a swatch at the end, or remove the last"""

    bl_idname, bl_label = "colorway.resize_palette", "Add or Remove Swatch"
    fields = {"by": hidden(props.IntProperty, default=1)}

    def run(self, context: Any) -> None:
        palette = self.value(context)
        self.change(
            context, (*palette, *(palette[-1:] or (WHITE,)) * self.by)[: len(palette) + self.by]
        )


@registered
class SortPalette(OnParam):
    """Put the swatches in order"""

    bl_idname, bl_label = "colorway.sort_palette", "Sort"
    fields = {"by": props.EnumProperty(name="By", items=[(k, k.title(), "") for k in ORDERS])}

    def run(self, context: Any) -> None:
        owner, layer, param = self.target(context)
        values = layer.read().values
        order = sort_order(values[param.name], self.by)
        # Sorting the colors to look for takes their partners along, so that the look stays.
        names = [p.name for p in layer.method.own_params if isinstance(p, kinds.ColorList)]
        moved = names if param.is_key else [param.name]
        editing.set_values(owner, layer, {n: tuple(values[n][k] for k in order) for n in moved})


@registered
class PaletteFromTexture(OnParam, Dialog):
    """Fill the palette with the texture's main colors"""

    bl_idname, bl_label = "colorway.palette_from_texture", "From Texture"
    fields = {"count": props.IntProperty(name="Colors", default=16, min=1, max=256)}

    def run(self, context: Any) -> str:
        return self.take(
            context, sorted_palette(main_colors(self.seen(context), self.count), "lightness")
        )


@registered
class PastePalette(OnParam):
    """Fill the palette with the hex codes on the clipboard"""

    bl_idname, bl_label = "colorway.paste_palette", "Paste Hex Codes"
    fields = {"reduce": REDUCE}

    def run(self, context: Any) -> str:
        return self.take(context, parse_hex_codes(context.window_manager.clipboard), self.reduce)


@registered
class LoadPalette(OnParam, OpenFile):
    """Fill the palette from a file. If the layer has none, add a Palettize layer"""

    bl_idname, bl_label = "colorway.load_palette", "Load Palette"
    needs = staticmethod(lambda context: where.current_stack(context) or where.need_layer(context))
    fields = {**only(READ_SUFFIXES), "reduce": REDUCE}

    def run(self, context: Any) -> str:
        palette = read_palette(self.path)
        try:
            self.target(context)
        except ColorwayError:
            method = METHODS["palettize"]
            fitted = reduced(palette, method.params["palette"].most, self.reduce)  # type: ignore[attr-defined]
            editing.add_layer(
                [where.need_editable(context).material], method.layer({"palette": fitted})
            )
            return _taken(palette, fitted)
        return self.take(context, palette, self.reduce)


@registered
class SavePalette(OnParam, SaveFile):
    """Save the palette as .gpl, .hex, .ase, .pal or .png"""

    bl_idname, bl_label = "colorway.save_palette", "Save Palette"
    suffixes = WRITE_SUFFIXES
    fields = only(WRITE_SUFFIXES)

    def file_stem(self, context: Any) -> str:
        return "palette"

    def run(self, context: Any) -> str:
        with Outputs(images.files_in_use()) as outputs:
            outputs.write(
                self.path, encode_palette(self.value(context), self.path.suffix, self.path.stem)
            )
        return f"Saved {self.path.name}"


def blender_palette_field() -> Any:
    def names(self: Any, context: Any, text: str) -> list[str]:
        return [palette.name for palette in bpy.data.palettes]

    return props.StringProperty(
        name="Palette", description="One of this file's palettes", search=names
    )


@registered
class PaletteFromBlender(OnParam, Dialog):
    """Fill the palette from one of Blender's own, as used for painting"""

    bl_idname, bl_label = "colorway.palette_from_blender", "From Blender Palette"
    fields = {"palette": blender_palette_field()}

    def run(self, context: Any) -> str:
        return self.take(context, read_blender_palette(self.palette))


@registered
class PaletteToBlender(OnParam):
    """Make one of Blender's own palettes, for painting or for another layer"""

    bl_idname, bl_label = "colorway.palette_to_blender", "To Blender Palette"

    def run(self, context: Any) -> str:
        return new_blender_palette(self.target(context)[1].label, self.value(context))
