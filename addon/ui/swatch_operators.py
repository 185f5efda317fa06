"""Steering found colors, picking texels, and limits."""

from collections.abc import Sequence
from typing import cast

import bpy
from bpy import props
from bpy.types import Context, Event, ImagePaint, SpaceImageEditor, UnifiedPaintSettings

from ..blender.edit import derived_materials, editing, eyedropper, limit_masks, swatches
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.owners import Owner
from ..blender.material.reading import Reading
from ..blender.material.stack import Stack
from ..errors import ColorwayError
from ..stack import params as kinds
from . import context as where
from .base import Action, OpenFile, Status, field, hidden, only_images, redraw, registered
from .image_fields import image_field, named_pixels
from .pointer import MISSED, Pointer


def need_swatches(context: Context) -> tuple[Owner, LayerNode]:
    owner, layer = where.need_layer(context)
    return owner, _with_swatches(layer)


def need_stacked_swatches(context: Context) -> tuple[Stack, LayerNode]:
    stack, layer = where.need_stacked_layer(context)
    return stack, _with_swatches(layer)


def _with_swatches(layer: LayerNode) -> LayerNode:
    if "swaps" not in layer.method.params:
        raise ColorwayError("Select a Paint Regions layer")
    return layer


@registered
class ChangeColorCount(Action):
    """Find one paint more or fewer. More brings back a swatch as Fewer found it"""

    bl_idname, bl_label = "colorway.change_color_count", "More or Fewer Colors"
    needs = staticmethod(need_stacked_swatches)
    by: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        stack, layer = need_stacked_swatches(context)
        count = len(layer.settings.swaps) + self.by
        if count < 1:
            raise ColorwayError("One swatch is the fewest")
        objects = where.objects_in_view(context, where.chosen_materials(context))
        swatches.find_again(stack, layer, objects, count)


@registered
class RemoveSwatch(Action):
    """Remove the swatch. Its paint stays as it is in the texture"""

    bl_idname, bl_label = "colorway.remove_swatch", "Remove"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, min=0))

    def run(self, context: Context) -> None:
        swatches.remove_swatch(*need_swatches(context), self.index)


@registered
class MergeSwatch(Action):
    """Treat the paint as a shade of this one"""

    bl_idname, bl_label = "colorway.merge_swatch", "Merge"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, min=0))
    into: int = field(hidden(props.IntProperty, min=0))

    def run(self, context: Context) -> None:
        if self.index == self.into:
            raise ColorwayError("A swatch cannot be merged into itself")
        swatches.merge_swatch(*need_swatches(context), self.index, self.into)


@registered
class ResetSwatch(Action):
    """Give the paint its own color back, in this colorway"""

    bl_idname, bl_label = "colorway.reset_swatch", "Reset"
    needs = staticmethod(need_swatches)
    index: int = field(hidden(props.IntProperty, default=-1))  # −1 for all.

    def run(self, context: Context) -> None:
        swatches.reset_swatches(*need_swatches(context), self.index)


@registered
class PickColor(Action):
    """Click on the model or the image to take the texture's own color there, without lighting"""

    bl_idname, bl_label = "colorway.pick_color", "Pick from Texture"
    needs = staticmethod(where.need_stacked_layer)
    param: str = field(hidden(props.StringProperty, default="swaps"))
    uv: Sequence[float] = field(
        hidden(props.FloatVectorProperty, size=2)
    )  # For scripts, in place of a click.

    def run(self, context: Context) -> None:
        self._stack, self._layer = where.need_stacked_layer(context)
        self._take(self._stack, (self.uv[0], self.uv[1]))

    def invoke(self, context: Context, event: Event) -> Status:
        self._stack, self._layer = where.need_stacked_layer(context)
        assert context.window and context.workspace
        context.window.cursor_modal_set("EYEDROPPER")
        context.workspace.status_text_set("Click on the model or the image. Esc cancels")
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        if event.type in (
            "MIDDLEMOUSE",
            "WHEELUPMOUSE",
            "WHEELDOWNMOUSE",
            "TRACKPADPAN",
            "TRACKPADZOOM",
        ):
            return {"PASS_THROUGH"}
        if event.value != "PRESS" or event.type not in ("LEFTMOUSE", "RIGHTMOUSE", "ESC"):
            return {"RUNNING_MODAL"}
        self.cancel(context)
        if event.type != "LEFTMOUSE":
            return {"CANCELLED"}
        return self.attempt(context, lambda: self._take(*self._under(context, event)))

    def cancel(self, context: Context) -> None:
        assert context.window and context.workspace
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        redraw(context)

    def _under(self, context: Context, event: Event) -> tuple[Stack, eyedropper.Place]:
        if (pointer := Pointer.of(context, event)) is None:
            raise ColorwayError(MISSED)
        return pointer.place(context, self._stack)

    def _take(self, stack: Stack, place: eyedropper.Place) -> None:
        layer, material = self._layer, self._stack.material
        ids = [each.data.id for each in stack.layers]
        color = eyedropper.texel_color(
            stack, ids.index(layer.data.id) if layer.data.id in ids else 0, place
        )
        param = layer.method.params.get(self.param)
        if isinstance(param, kinds.Swaps):
            objects = where.wearers(bpy.context, where.layer_materials(bpy.context))
            swatches.add_swatch(self._stack, layer, objects, Reading(stack).velvet_color or color)
        elif isinstance(param, kinds.ColorSocket):
            editing.set_values(material, layer, {self.param: color})
        else:
            raise ColorwayError(f"'{layer.label}' has no color called '{self.param}'")


@registered
class LimitToFaces(Action):
    """Make the layer act only on the faces that are selected in Edit Mode"""

    bl_idname, bl_label = "colorway.limit_to_faces", "Selected Faces"
    needs = staticmethod(where.need_stacked_layer)

    def run(self, context: Context) -> str | None:
        stack, layer = where.need_stacked_layer(context)
        if limit_masks.limit_to_faces(stack, layer, where.layer_objects(context)):
            return "Other faces share some of these texels, and change with them"
        return None


@registered
class PaintLimit(Action):
    """Paint white where the layer should act"""

    bl_idname, bl_label = "colorway.paint_limit", "Paint"
    needs = staticmethod(where.need_stacked_layer)

    def run(self, context: Context) -> str:
        painting = context.tool_settings.image_paint
        assert painting
        image = limit_masks.paintable_limit(*where.need_stacked_layer(context))
        if isinstance(space := context.space_data, SpaceImageEditor):
            space.image, space.ui_mode = image, "PAINT"
        elif context.active_object and context.active_object.type == "MESH":
            # A single image: with the material's own slots, a stroke could land on the source.
            painting.mode, painting.canvas = "IMAGE", image
            bpy.ops.object.mode_set(mode="TEXTURE_PAINT")
        _paint_white(context, painting)
        return "Paint white where the layer should act"


def _paint_white(context: Context, painting: ImagePaint) -> None:
    """Blender's brush starts black, which would leave no mark on a new mask. X swaps the two."""
    # Blender 5 moved these settings from the scene to each paint mode.
    holder = painting if bpy.app.version >= (5, 0) else context.tool_settings
    unified = cast(UnifiedPaintSettings, holder.path_resolve("unified_paint_settings"))
    colors = unified if unified.use_unified_color else painting.brush
    if colors:
        colors.color, colors.secondary_color = (1, 1, 1), (0, 0, 0)


@registered
class MatchExample(OpenFile):
    """Choose a recolored copy of this texture, and get the layer that makes the same change"""

    bl_idname, bl_label = "colorway.match_example", "Match Example"
    needs = staticmethod(where.need_editable)
    fields = only_images()
    before: str = field(
        image_field("Original", "The image that the example was made from. Empty for this texture")
    )

    def run(self, context: Context) -> str:
        from ..derive.example import match_example
        from ..files.images import read_image

        stack = where.need_editable(context)
        if (before := named_pixels(self.before)) is None:
            before = derived_materials.incoming_pixels(stack, len(stack.layers))
        layer = match_example(before, read_image(self.path))
        editing.add_layer([stack.material], layer)
        return f"Added a {layer.method.label} layer"
