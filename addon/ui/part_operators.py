"""Making and changing parts, and selecting and naming swatches."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import ClassVar

from bpy import props
from bpy.types import Context, Object, OperatorProperties
from mathutils import Vector

from ..blender.data.saved import live_of
from ..blender.data.uv_faces import mesh_of
from ..blender.edit import editing, eyedropper, parts
from ..blender.material import own_values
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.stack import Stack
from ..errors import ColorwayError
from ..parts import REACH, off_surface
from ..stack.finishes import as_followed
from ..stack.shown_colors import shown_colors
from ..stack.swatches import Swatch, Swatches
from . import context as where
from .base import Action, counted, field, hidden, registered
from .swatch_operators import need_stacked_swatches

_MODES = [
    ("select", "Select", "Select the part's swatch, or make one"),
    ("add", "Add", "Add this place to the part"),
    ("remove", "Take Away", "Take this place out of the part"),
]


def selected_part(layer: LayerNode) -> Swatch | None:
    selected = parts.selected_swatch(layer)
    return next((k for k in layer.read().values["swaps"] if k.id == selected and k.is_part), None)


class OnSwatch(Action):
    needs: ClassVar[Callable[..., object]] = staticmethod(need_stacked_swatches)
    index: int = field(hidden(props.IntProperty, default=-1, min=-1))  # −1 for the selected one.

    def swatch(self, context: Context) -> tuple[Stack, Swatch]:
        stack, layer = need_stacked_swatches(context)
        swatches: Swatches = layer.read().values["swaps"]
        if self.index >= len(swatches):
            raise ColorwayError(f"The layer has no swatch {self.index}")
        wanted = parts.selected_swatch(layer) if self.index < 0 else swatches[self.index].id
        if (found := next((k for k in swatches if k.id == wanted), None)) is None:
            raise ColorwayError("Select a swatch first")
        return stack, found

    def part(self, context: Context) -> tuple[Stack, Swatch]:
        stack, swatch = self.swatch(context)
        if not swatch.is_part:
            raise ColorwayError(f"'{swatch.name}' is a paint; select a part, or click one")
        return stack, swatch


@registered
class SelectSwatch(OnSwatch):
    """Select the swatch, to see its settings"""

    bl_idname, bl_label = "colorway.select_swatch", "Select Swatch"
    bl_options = {"UNDO"}

    def run(self, context: Context) -> None:
        stack, swatch = self.swatch(context)
        parts.select_swatch(stack, swatch.id)


@registered
class RenameSwatch(OnSwatch):
    """Give the swatch another name"""

    bl_idname, bl_label = "colorway.rename_swatch", "Rename Swatch"
    name: str = field(props.StringProperty(name="Name", options={"SKIP_SAVE"}))

    def run(self, context: Context) -> None:
        stack, swatch = self.swatch(context)
        parts.rename(stack, swatch.id, self.name)


@registered
class FollowPaint(OnSwatch):
    """Let the part follow its paint, or keep its color whatever the paint becomes"""

    bl_idname, bl_label = "colorway.follow_paint", "Follow Paint"
    needs = staticmethod(where.need_layer_nodes)
    follow: bool = field(hidden(props.BoolProperty, default=True))

    @classmethod
    def description(cls, context: Context, properties: OperatorProperties) -> str:
        if properties.path_resolve("follow"):
            return "The part has a color of its own. Click to let it follow its paint again"
        return "The part follows its paint. Click to keep its color, whatever the paint becomes"

    def run(self, context: Context) -> None:
        stack, part = self.part(context)
        if self.follow:
            parts.follow_paint(stack, part.id)
        else:
            _keep_color(*need_stacked_swatches(context), part)


def _keep_color(stack: Stack, layer: LayerNode, part: Swatch) -> None:
    swatches: Swatches = own_values.read(layer).values["swaps"]
    color = shown_colors(swatches)[part.id]
    finish = as_followed(part, swatches).finish
    kept = tuple(
        replace(k, new=color).with_finish(finish) if k.id == part.id else k for k in swatches
    )
    editing.set_values(stack.material, layer, {"swaps": kept})


@registered
class KeyframeSwatch(OnSwatch):
    """Insert a keyframe for the color. A part then no longer follows its paint"""

    bl_idname, bl_label = "colorway.keyframe_swatch", "Insert Keyframe"

    def run(self, context: Context) -> None:
        (stack, layer), swatch = need_stacked_swatches(context), self.swatch(context)[1]
        if swatch.is_part and swatch.new is None:
            _keep_color(stack, layer, swatch)
        layer.socket(f"swaps_{swatch.id}").keyframe_insert("default_value")


@registered
class PickPart(OnSwatch):
    """What a click does with Click Parts, at a point on the model or a UV of its texture"""

    bl_idname, bl_label = "colorway.pick_part", "Pick Part"
    point: Sequence[float] = field(hidden(props.FloatVectorProperty, size=3))  # In world space.
    uv: Sequence[float] = field(hidden(props.FloatVectorProperty, size=2))
    mode: parts.Mode = field(hidden(props.EnumProperty, items=_MODES))

    def run(self, context: Context) -> None:
        stack, objects = need_stacked_swatches(context)[0], where.layer_objects(context)
        has_point, has_uv = map(self.properties.is_property_set, ("point", "uv"))
        if has_point == has_uv:
            raise ColorwayError("Give either a point on the model or a uv")
        place: eyedropper.Place = self.uv[0], self.uv[1]
        if has_point:
            stack, place = _nearest(context, objects, Vector(self.point))
        part = None if self.mode == "select" else self.part(context)[1].id
        parts.click(stack, objects, place, self.mode, part)


def _nearest(
    context: Context, objects: Sequence[Object], point: Vector
) -> tuple[Stack, eyedropper.Hit]:
    depsgraph, meshes = context.evaluated_depsgraph_get(), [k for k in objects if k.type == "MESH"]
    reach, best = REACH * max((max(obj.dimensions) for obj in meshes), default=0), None
    for obj in meshes:
        local = obj.matrix_world.inverted_safe() @ point
        is_found, found, _, face = obj.closest_point_on_mesh(local, depsgraph=depsgraph)
        if is_found and (gap := (obj.matrix_world @ found - point).length) <= reach:
            reach, best = gap, eyedropper.Hit(obj, face, found)
    if best is None:
        raise off_surface(point[:])
    return _stack_at(context, best), best


def _stack_at(context: Context, hit: eyedropper.Hit) -> Stack:
    mesh = mesh_of(hit.obj.evaluated_get(context.evaluated_depsgraph_get()))
    slots = hit.obj.material_slots[mesh.polygons[hit.face].material_index :][:1]
    if not slots or not slots[0].material:
        raise ColorwayError("That face has no material")
    return Stack(live_of(slots[0].material))


@registered
class ResizePart(OnSwatch):
    """Make the part take more of what is around it, or less"""

    bl_idname, bl_label = "colorway.resize_part", "Grow or Shrink Part"
    steps: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        stack, part = self.part(context)
        parts.resize(stack, where.layer_objects(context), part.id, self.steps)


@registered
class AddFaces(OnSwatch):
    """Add the faces that are selected in Edit Mode to the part"""

    bl_idname, bl_label = "colorway.add_faces", "Add Faces"

    def run(self, context: Context) -> str:
        stack, part = self.part(context)
        count = parts.add_faces(stack, where.layer_objects(context), part.id)
        return f"Added {counted(count, 'face')} to '{part.name}'"


@registered
class RemoveFaces(OnSwatch):
    """Take the faces that are selected in Edit Mode out of the part"""

    bl_idname, bl_label = "colorway.remove_faces", "Remove Faces"

    def run(self, context: Context) -> str:
        stack, part = self.part(context)
        count = parts.remove_faces(stack, where.layer_objects(context), part.id)
        return f"Took {counted(count, 'face')} out of '{part.name}'"
