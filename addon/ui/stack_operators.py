"""Adding, ordering and removing layers."""

from typing import Self

import bpy
from bpy import props
from bpy.types import Context, Event, Image, Material, Object, SpaceImageEditor

from ..blender.data import images
from ..blender.data.image_forms import flipbook_of
from ..blender.edit import derived_materials, editing, recipes, swatches
from ..blender.edit.material_setup import set_up, showing_bare_colors
from ..blender.live.capacity import check_room
from ..blender.material.layer_nodes import LayerNode
from ..blender.material.stack import Stack, check_images
from ..derive.presets import SUMMARIES, presets
from ..errors import ColorwayError
from ..files.output import Outputs
from ..files.recipes import load_recipe, save_recipe
from ..methods.registry import METHODS
from ..stack.swatches import Swatches
from . import context as where
from .base import (
    Action,
    OpenFile,
    SaveFile,
    Status,
    counted,
    field,
    hidden,
    only,
    only_images,
    registered,
)
from .shown_image import show_instead, shown_id

METHOD_ITEMS = [(id, method.label, method.summary) for id, method in METHODS.items()]


def _need_colors(context: Context) -> object:
    if where.has(
        where.need_editable, context
    ):  # Asked at each redraw, so without reading them all.
        return None
    return where.bare_objects(context) or where.chosen_materials(context)


def _need_own_colors(context: Context) -> object:
    return where.bare_current(context) or where.need_editable(context)


@registered
class FindColors(Action):
    """Find the model's paints and parts, and give each a swatch that recolors it"""

    bl_idname, bl_label = "colorway.find_colors", "Find Colors"
    needs = staticmethod(_need_colors)

    def run(self, context: Context) -> str:
        with showing_bare_colors(where.bare_objects(context)):
            materials = where.chosen_materials(context)
            layer = swatches.find_colors(materials, where.objects_in_view(context, materials))
        found: Swatches = layer.read().values["swaps"]
        parts = sum(swatch.is_part for swatch in found)
        paints = counted(len(found) - parts, "paint")
        return f"Found {paints} and {counted(parts, 'part')}" if parts else f"Found {paints}"


@registered
class AddLayer(Action):
    """Add a layer to the end of the stack"""

    bl_idname, bl_label = "colorway.add_layer", "Add Layer"
    needs = staticmethod(_need_own_colors)
    method: str = field(props.EnumProperty(name="Method", items=METHOD_ITEMS))
    all_materials: bool = field(
        props.BoolProperty(
            name="All Materials",
            description="Add it to every material of the selected objects, to be edited as one",
            options={"SKIP_SAVE"},
        )
    )

    @classmethod
    def description(cls, context: Context, fields: Self) -> str:
        return METHODS[fields.method].summary

    def run(self, context: Context) -> None:
        bare = where.bare_objects if self.all_materials else where.bare_current
        with showing_bare_colors(bare(context)):
            materials = where.chosen_materials(context)[: None if self.all_materials else 1]
            objects = where.objects_in_view(context, materials)
            editing.add_method(materials, METHODS[self.method], objects)


@registered
class AddLook(Action):
    """Add a ready look to the stack"""

    bl_idname, bl_label = "colorway.add_look", "Add Look"
    needs = staticmethod(_need_own_colors)
    look: str = field(
        props.EnumProperty(
            name="Look",
            items=[(id, id.replace("_", " ").title(), tip) for id, tip in SUMMARIES.items()],
        )
    )

    @classmethod
    def description(cls, context: Context, fields: Self) -> str:
        return SUMMARIES[fields.look]

    def run(self, context: Context) -> None:
        with showing_bare_colors(where.bare_current(context)):
            stack, layers = where.need_editable(context), presets()[self.look].layers
            check_images(stack)
            check_room(stack, layers)
            for layer in layers:
                editing.add_layer([stack.material], layer)


class OnLayerRow(Action):
    """A button in the list of layers."""

    bl_options = {"INTERNAL", "UNDO"}
    needs = staticmethod(where.need_layers)
    index: int = field(hidden(props.IntProperty, min=0))

    def row(self, context: Context) -> tuple[Stack, LayerNode]:
        stack = where.need_layers(context)
        return stack, stack.layers[min(self.index, len(stack.layers) - 1)]


@registered
class SelectLayer(OnLayerRow):
    """Show this layer's settings"""

    bl_idname, bl_label = "colorway.select_layer", "Select Layer"

    def run(self, context: Context) -> None:
        stack, layer = self.row(context)
        editing.select(stack, layer)
        if where.editor(context) == "NODE_EDITOR":
            stack.tree.nodes.active = layer.node


@registered
class ShowLayer(OnLayerRow):
    """This layer is off in the active colorway. Click to turn it on"""

    bl_idname, bl_label = "colorway.show_layer", "Show Layer"

    def run(self, context: Context) -> None:
        stack, layer = self.row(context)
        editing.set_values(stack.material, layer, {"enabled": True})


@registered
class MoveLayer(Action):
    """Move the layer. Layers apply from the top down"""

    bl_idname, bl_label = "colorway.move_layer", "Move Layer"
    needs = staticmethod(where.need_stacked_layer)
    steps: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        stack, layer = where.need_stacked_layer(context)
        editing.move_layer(stack.material, layer, self.steps)


@registered
class RemoveLayer(Action):
    """Remove the layer, also from the materials that share it"""

    bl_idname, bl_label = "colorway.remove_layer", "Remove Layer"
    needs = staticmethod(where.need_stacked_layer)

    def run(self, context: Context) -> None:
        stack, layer = where.need_stacked_layer(context)
        editing.remove_layer(stack.material, layer)


@registered
class RemoveStack(Action):
    """Remove all layers and colorways, leaving the selected objects' materials as they were"""

    bl_idname, bl_label = "colorway.remove_stack", "Remove Stack"

    @staticmethod
    def needs(context: Context) -> list[Material]:
        stacked = [each for each in where.chosen_materials(context) if Stack(each).layers]
        return stacked or [where.need_layers(context).material]

    def run(self, context: Context) -> str:
        materials = self.needs(context)
        editing.remove_stacks(materials)
        return f"Removed from {counted(len(materials), 'material')}"


@registered
class UnshareLayer(Action):
    """This layer is edited as one with those of other materials. Click to give it its own values"""

    bl_idname, bl_label = "colorway.unshare_layer", "Make Single User"
    needs = staticmethod(where.need_layer)

    def run(self, context: Context) -> None:
        where.need_layer(context)[1].data.share = ""


@registered
class CopyStack(Action):
    """Give the other selected objects this stack and its colorways, in place of their own"""

    bl_idname, bl_label = "colorway.copy_stack", "Copy Stack to Selected"

    @staticmethod
    def needs(context: Context) -> list[Material]:
        source = where.need_layers(context).material
        others = [material for material in where.chosen_materials(context) if material != source]
        if not others:
            raise ColorwayError("Also select objects that have other materials")
        return others

    def run(self, context: Context) -> str:
        targets = self.needs(context)
        unfit = recipes.copy_stack(where.need_layers(context).material, targets)
        note = f", {len(unfit)} of them without limits: their UVs differ" if unfit else ""
        return f"Copied to {counted(len(targets), 'material')}{note}"


@registered
class LoadRecipe(OpenFile):
    """Replace the stacks of the selected objects with a recipe's layers and colorways"""

    bl_idname, bl_label = "colorway.load_recipe", "Load Recipe"
    needs = staticmethod(where.chosen_materials)
    fields = only((".json",))

    def run(self, context: Context) -> str:
        materials = where.chosen_materials(context)
        objects = where.objects_in_view(context, materials)
        changed = recipes.attach(materials, load_recipe(self.path), objects)
        return f"Loaded into {counted(len(changed), 'material')}"


@registered
class SaveRecipe(SaveFile):
    """Save the layers and colorways, for other files and the command line"""

    bl_idname, bl_label = "colorway.save_recipe", "Save Recipe"
    needs = staticmethod(where.need_layers)
    suffixes = (".json",)
    fields = only(suffixes)

    def file_stem(self, context: Context) -> str:
        return str(where.need_layers(context).material.name)

    def run(self, context: Context) -> str:
        with Outputs(images.files_in_use()) as outputs:
            save_recipe(recipes.read_recipe(where.chosen_materials(context)), self.path, outputs)
        return f"Saved {self.path.name}"


def _need_object(context: Context) -> Object:
    return where.current_object(context) or where.need_objects(context)[0]


@registered
class SetUpMaterial(Action):
    """Give the object a material with a shader, and connect an image that lies unused in it"""

    bl_idname, bl_label = "colorway.set_up_material", "Set Up Material"
    needs = staticmethod(_need_object)

    def run(self, context: Context) -> None:
        set_up(_need_object(context))


@registered
class OpenTexture(OpenFile):
    """Open an image and make it the object's color"""

    bl_idname, bl_label = "colorway.open_texture", "Open Texture"
    needs = staticmethod(_need_object)
    fields = only_images()

    def run(self, context: Context) -> None:
        with images.loaded(self.path) as image:
            set_up(_need_object(context), image)


@registered
class RecolorImage(Action):
    """Start a stack for this image. It needs no model"""

    bl_idname, bl_label = "colorway.recolor_image", "Recolor This Image"

    @staticmethod
    def needs(context: Context) -> Image:
        space = context.space_data
        image = space.image if isinstance(space, SpaceImageEditor) else None
        if image is None or image.type in ("RENDER_RESULT", "COMPOSITING"):
            raise ColorwayError("Open an image first")
        return image

    def run(self, context: Context) -> str | None:
        shown = Stack(derived_materials.sprite_material(self.needs(context))).image
        show_instead(context, shown, shown_id(context))
        if shown and (flipbook := flipbook_of(shown)):
            return (
                f"Its {len(flipbook.durations)} frames are on one sheet, and Save Image plays them"
            )
        return None


@registered
class LoadDemo(Action):
    """Add an example model that has a stack and colorways"""

    bl_idname, bl_label = "colorway.load_demo", "Add Demo Model"
    needs = staticmethod(where.need_object_mode)

    def run(self, context: Context) -> None:
        from ..demo.scene import add_demo

        add_demo(context).location = context.scene.cursor.location

    def invoke(self, context: Context, event: Event) -> Status:
        others = [obj for obj in context.visible_objects if where.can_have_material(obj)]
        status = self.execute(context)
        if status == {"FINISHED"} and (demo := context.active_object):
            _step_aside(demo, others)
            if where.editor(context) == "VIEW_3D":
                bpy.ops.view3d.view_selected("EXEC_REGION_WIN")
        return status


def _step_aside(model: Object, others: list[Object]) -> None:
    """Along Y, out of any object that it is in, such as a new file's cube."""
    for other in sorted(others, key=lambda obj: obj.matrix_world.translation.y):
        center, gap = (
            other.matrix_world.translation,
            (max(other.dimensions) + max(model.dimensions)) / 2,
        )
        if (center - model.location).length < gap < 10 * max(model.dimensions):  # Not a floor.
            model.location.y = center.y + gap
