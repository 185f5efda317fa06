"""Tools for a layer's ramps and gradient atlas, and lookup textures as images."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

import numpy as np
from bpy import props
from bpy.types import Context

from .. import limits
from ..blender.data import images
from ..blender.data.palettes import new_blender_palette, read_blender_palette
from ..blender.data.saved import RampStore
from ..blender.edit import editing, gradient_choice
from ..color.colors import to_bytes
from ..color.palette_tools import ramp_from_textures, ramp_to_palette
from ..color.ramp import Ramp
from ..errors import ColorwayError
from ..files.images import encode_image, format_for
from ..files.palettes import IMAGE_SUFFIXES, READ_SUFFIXES, parse_hex_codes, read_ramps
from ..files.palettes.ramp_textures import encode_ramps
from ..methods.registry import METHODS
from ..stack import params as kinds
from . import context as where
from .base import Dialog, OpenFile, SaveFile, counted, field, hidden, only, registered, write_files
from .palette_operators import OnParam, blender_palette_field


class OnRamp(OnParam):
    """Works on the ramp that the widget shows."""

    works_on = kinds.Gradient | kinds.Gradients

    def store(self, context: Context) -> RampStore:
        _, layer, param = self.target(context)
        store: RampStore = getattr(layer.settings, param.name)
        return store

    def ramps(self, context: Context) -> list[Ramp]:
        value = self.value(context)
        return [value] if isinstance(value, Ramp) else list(value)

    def ramp(self, context: Context) -> Ramp:
        return self.ramps(context)[self.store(context).shown]

    def change_ramps(self, context: Context, ramps: list[Ramp]) -> None:
        is_one = isinstance(self.target(context)[2], kinds.Gradient)
        self.change(context, ramps[0] if is_one else tuple(ramps))

    def change_ramp(self, context: Context, ramp: Ramp) -> None:
        ramps, shown = self.ramps(context), self.store(context).shown
        ramps[shown] = replace(ramp, name=ramps[shown].name)
        self.change_ramps(context, ramps)


TOOLS = {
    "reverse": ("Reverse", "Flip the ramp end for end"),
    "even": ("Space Evenly", "Spread the stops evenly"),
    "texture": ("From Texture", "Fill the ramp with the texture's own colors, dark to light"),
    "paste": ("Paste Hex Codes", "Fill the ramp with the hex codes on the clipboard"),
}


@registered
class EditRamp(OnRamp):
    """Change the ramp"""

    bl_idname, bl_label = "colorway.edit_ramp", "Edit Ramp"
    tool: str = field(props.EnumProperty(name="Tool", items=[(k, *v) for k, v in TOOLS.items()]))

    @classmethod
    def description(cls, context: Context, fields: Self) -> str:
        return TOOLS[fields.tool][1]

    def run(self, context: Context) -> None:
        tools: dict[str, Callable[[], Ramp]] = {
            "reverse": self.ramp(context).reversed,
            "even": self.ramp(context).evenly_spaced,
            "texture": lambda: ramp_from_textures(self.seen(context)),
            "paste": lambda: Ramp.even(
                parse_hex_codes(context.window_manager.clipboard)[: limits.RAMP_STOPS]
            ),
        }
        self.change_ramp(context, tools[self.tool]())


@registered
class RampFromPalette(OnRamp, Dialog):
    """Fill the ramp with the colors of one of Blender's palettes"""

    bl_idname, bl_label = "colorway.ramp_from_palette", "From Blender Palette"
    palette: str = field(blender_palette_field())

    def run(self, context: Context) -> None:
        self.change_ramp(
            context, Ramp.even(read_blender_palette(self.palette)[: limits.RAMP_STOPS])
        )


@registered
class RampToPalette(OnRamp, Dialog):
    """Make one of Blender's palettes from evenly spaced colors of the ramp"""

    bl_idname, bl_label = "colorway.ramp_to_palette", "To Blender Palette"
    count: int = field(props.IntProperty(name="Colors", default=8, min=2, max=256))

    def run(self, context: Context) -> str:
        ramp = self.ramp(context)
        return new_blender_palette(ramp.name or "Ramp", ramp_to_palette(ramp, self.count))


@registered
class LoadRamp(OnRamp, OpenFile):
    """Load a gradient or palette file. If the layer has no ramp, add a Gradient Map"""

    bl_idname, bl_label = "colorway.load_ramp", "Load Gradient"
    needs = staticmethod(where.need_stack_or_layer)
    fields = only(READ_SUFFIXES)
    whole: bool = field(
        props.BoolProperty(
            name="Replace All",
            description="Swap the whole atlas for the file's gradients",
            options={"SKIP_SAVE"},
        )
    )

    def run(self, context: Context) -> str | None:
        ramps = read_ramps(self.path, self.whole)
        try:
            self.target(context)
        except ColorwayError:
            layer = METHODS["gradient"].layer({"ramp": ramps[0]})
            editing.add_layer([where.need_editable(context).material], layer)
            return None
        if self.whole:
            is_image = self.path.suffix.lower() in IMAGE_SUFFIXES
            self.change_ramps(context, _like(ramps, self.ramps(context)) if is_image else [*ramps])
            return f"Loaded {counted(len(ramps), 'gradient')}"
        self.change_ramp(context, ramps[0])
        return None


def _like(loaded: Sequence[Ramp], old: Sequence[Ramp]) -> list[Ramp]:
    """An image holds no names, nor how two ends are blended, so those stay as they were."""
    ramps = []
    for number, ramp in enumerate(loaded):
        before = old[min(number, len(old) - 1)]
        name = before.name if len(loaded) == len(old) else ramp.name
        blend = before if len(ramp.stops) == 2 else ramp
        ramps.append(replace(ramp, name=name, space=blend.space, hue_path=blend.hue_path))
    return ramps


@registered
class ResizeRamps(OnRamp):
    """Add a copy of this gradient at the end, or remove it"""

    bl_idname, bl_label = "colorway.resize_ramps", "Add or Remove Gradient"
    by: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        ramps, store = self.ramps(context), self.store(context)
        if self.by > 0:
            ramps.append(replace(ramps[store.shown], name=f"Gradient {len(ramps)}"))
        else:
            del ramps[store.shown]
        self.change_ramps(context, ramps)
        if self.by > 0:
            store.active = len(ramps) - 1


@registered
class AssignGradient(OnRamp):
    """Give this gradient to the selected objects, or to their selected faces in Edit Mode"""

    bl_idname, bl_label = "colorway.assign_gradient", "Assign to Selected"

    def run(self, context: Context) -> None:
        (owner, layer, _), index = self.target(context), self.store(context).shown
        source = layer.read().values.get("index_from")
        if source == "layer":
            editing.set_values(owner, layer, {"index": index})
        elif source in ("object", "face"):
            gradient_choice.assign_gradient(where.need_objects(context), layer, index)
        else:
            raise ColorwayError("Set Index From to Layer, Object or Face first")


class OnLookup(OnParam):
    works_on = kinds.Gradient | kinds.Gradients | kinds.ColorList
    compact: bool = field(
        props.BoolProperty(
            name="Two Colors Each",
            description="Only each gradient's ends, side by side: 128 of them fill 16 × 16 texels",
            options={"SKIP_SAVE"},
        )
    )

    def encoded(self, context: Context, format: str) -> bytes:
        _, layer, param = self.target(context)
        values = layer.read().values
        value = values[param.name]
        if isinstance(param, kinds.ColorList):
            return encode_image(to_bytes(value)[None], format)
        ramps = [value] if isinstance(value, Ramp) else value
        return encode_ramps(ramps, None if self.compact else values["resolution"], format)


@registered
class MakeLookup(OnLookup):
    """Make an image of the palette, or with a row for each ramp, to look at in the Image Editor"""

    bl_idname, bl_label = "colorway.make_lookup", "Make Texture"

    def run(self, context: Context) -> str:
        _, layer, param = self.target(context)
        name = f"{layer.label} {param.label}"
        image = images.packed_image(name, self.encoded(context, "png"), "png")
        where.show_image(context, image)
        return f"Made image '{image.name}'"


@registered
class SaveLookup(OnLookup, SaveFile):
    """Save the palette, or a row for each ramp, as an image"""

    bl_idname, bl_label = "colorway.save_lookup", "Save Texture"
    suffixes = (".png", ".tga", ".webp")
    fields = only(suffixes)

    def run(self, context: Context) -> str:
        data = self.encoded(context, format_for(self.path, np.empty(0, np.uint8)))
        write_files({self.path: data})
        return f"Saved {self.path.name}"
