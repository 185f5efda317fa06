"""Tools for a layer's palettes."""

from collections.abc import Callable, Sequence
from types import UnionType
from typing import Any, ClassVar

import bpy
from bpy import props
from bpy.types import Context

from ..blender.bake import samples
from ..blender.data.palettes import new_blender_palette, read_blender_palette
from ..blender.edit import editing
from ..blender.edit.index_order import index_image_of
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.owners import Owner
from ..color.colors import WHITE, Palette
from ..color.histogram import Textures
from ..color.palette_tools import ORDERS, sort_order, sorted_palette
from ..color.ramp import Ramp
from ..derive.reordering import keeping_run
from ..errors import ColorwayError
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
from .base import (
    Action,
    Dialog,
    OpenFile,
    SaveFile,
    counted,
    field,
    hidden,
    only,
    registered,
    write_files,
)
from .index_operators import reorder, shown_palette

REDUCE = props.EnumProperty(
    name="If Too Many",
    description="What to do with more colors than the layer holds",
    items=[(id, id.title(), tip) for id, tip in WAYS.items()],
)
_LISTS = kinds.ColorList, kinds.Gradients


class OnParam(Action):
    """Works on one parameter of the current layer: `param`, or else the last of the right kind."""

    works_on: ClassVar[type | UnionType] = kinds.ColorList
    needs: ClassVar[Callable[..., object]] = staticmethod(where.need_layer)
    param: str = field(hidden(props.StringProperty))

    def target(self, context: Context) -> tuple[Owner, LayerNode, kinds.Param]:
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

    def value(self, context: Context) -> Any:
        _, layer, param = self.target(context)
        return layer.read().values[param.name] or ()

    def change(self, context: Context, value: Sequence[object] | Ramp) -> None:
        owner, layer, param = self.target(context)
        if (
            isinstance(value, Sequence)
            and isinstance(param, _LISTS)
            and not param.fewest <= len(value) <= param.most
        ):
            raise ColorwayError(f"{param.label} holds {param.fewest} to {param.most:,}")
        editing.set_values(owner, layer, {param.name: value})

    def seen(self, context: Context) -> Textures:
        """The texture as it reaches the layer."""
        stack, layer = where.need_stacked_layer(context)
        objects = where.objects_in_view(context, [stack.material])
        return samples.seen_textures([stack], objects, [stack.layers.index(layer)])

    def take(self, context: Context, palette: Palette, way: str = "merge") -> str:
        param = self.target(context)[2]
        fitted = reduced(palette, _most(param), way)
        self.change(context, fitted)
        return _taken(palette, fitted)


def _most(param: kinds.Param) -> int:
    assert isinstance(param, _LISTS)
    return param.most


def _taken(palette: Palette, fitted: Palette) -> str:
    note = f", reduced to {len(fitted)}" if len(fitted) < len(palette) else ""
    return counted(len(palette), "color") + note


@registered
class ResizePalette(OnParam):
    """Add a swatch at the end, or remove the last"""

    bl_idname, bl_label = "colorway.resize_palette", "Add or Remove Swatch"
    by: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        palette = self.value(context)
        self.change(
            context, (*palette, *(palette[-1:] or (WHITE,)) * self.by)[: len(palette) + self.by]
        )


@registered
class SortPalette(OnParam):
    """Put the swatches in order. An index texture follows, so that the picture stays"""

    bl_idname, bl_label = "colorway.sort_palette", "Sort"
    by: str = field(props.EnumProperty(name="By", items=[(k, k.title(), "") for k in ORDERS]))
    colors_only: bool = field(
        props.BoolProperty(
            name="Colors Only",
            description="Leave an Indexed Palette's indices, so that the picture changes",
            options={"SKIP_SAVE"},
        )
    )

    def run(self, context: Context) -> None:
        owner, layer, param = self.target(context)
        values = layer.read().values
        is_indexed = layer.method.id == "indexed" and param.name == "palette"
        if is_indexed and not self.colors_only and index_image_of(owner, layer):
            reorder(
                context, keeping_run(sort_order(shown_palette(layer), self.by), values["cycle"])
            )
            return
        order = sort_order(values[param.name], self.by)
        # Sorting the colors to look for takes their partners along, so that the look stays.
        names = [p.name for p in layer.method.own_params if isinstance(p, kinds.ColorList)]
        moved = names if param.is_key else [param.name]
        editing.set_values(owner, layer, {n: tuple(values[n][k] for k in order) for n in moved})


@registered
class PaletteFromTexture(OnParam, Dialog):
    """Fill the palette with the texture's main colors"""

    bl_idname, bl_label = "colorway.palette_from_texture", "From Texture"
    count: int = field(props.IntProperty(name="Colors", default=16, min=1, max=256))

    def run(self, context: Context) -> str:
        return self.take(
            context, sorted_palette(main_colors(self.seen(context), self.count), "lightness")
        )


@registered
class PastePalette(OnParam):
    """Fill the palette with the hex codes on the clipboard"""

    bl_idname, bl_label = "colorway.paste_palette", "Paste Hex Codes"
    reduce: str = field(REDUCE)

    def run(self, context: Context) -> str:
        return self.take(context, parse_hex_codes(context.window_manager.clipboard), self.reduce)


@registered
class LoadPalette(OnParam, OpenFile):
    """Fill the palette from a file. If the layer has none, add a Palettize layer"""

    bl_idname, bl_label = "colorway.load_palette", "Load Palette"
    needs = staticmethod(where.need_stack_or_layer)
    fields = only(READ_SUFFIXES)
    reduce: str = field(REDUCE)

    def run(self, context: Context) -> str:
        palette = read_palette(self.path)
        try:
            self.target(context)
        except ColorwayError:
            method = METHODS["palettize"]
            fitted = reduced(palette, _most(method.params["palette"]), self.reduce)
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

    def file_stem(self, context: Context) -> str:
        return "palette"

    def run(self, context: Context) -> str:
        data = encode_palette(self.value(context), self.path.suffix, self.path.stem)
        write_files({self.path: data})
        return f"Saved {self.path.name}"


def blender_palette_field() -> object:
    def names(self: object, context: Context, text: str) -> list[str]:
        return [palette.name for palette in bpy.data.palettes]

    return props.StringProperty(
        name="Palette", description="One of this file's palettes", search=names
    )


@registered
class PaletteFromBlender(OnParam, Dialog):
    """Fill the palette from one of Blender's own, as used for painting"""

    bl_idname, bl_label = "colorway.palette_from_blender", "From Blender Palette"
    palette: str = field(blender_palette_field())

    def run(self, context: Context) -> str:
        return self.take(context, read_blender_palette(self.palette))


@registered
class PaletteToBlender(OnParam):
    """Make one of Blender's own palettes, for painting or for another layer"""

    bl_idname, bl_label = "colorway.palette_to_blender", "To Blender Palette"

    def run(self, context: Context) -> str:
        return new_blender_palette(self.target(context)[1].label, self.value(context))
