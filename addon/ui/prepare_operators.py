"""The encoders, conversions and layered sprites. Each makes new images and changes none."""

from typing import Any

import bpy
from bpy import props

from ..blender.data import images
from ..blender.edit import derived_materials
from ..blender.material.stack import Stack
from ..derive import texture_layers
from ..errors import ColorwayError
from . import context as where
from .base import Action, Dialog, OpenFile, only, registered
from .swatch_operators import need_stacked_swatches


def _image_field(name: str, tip: str) -> Any:
    def names(self: Any, context: Any, text: str) -> list[str]:
        return [image.name for image in bpy.data.images if not image.name.startswith(".")]

    return props.StringProperty(name=name, description=tip, search=names)


def _pixels(name: str) -> Any:
    if name and name not in bpy.data.images:
        raise ColorwayError(f"There is no image called '{name}'")
    return images.read_pixels(bpy.data.images[name]) if name else None


class Prepare(Action):
    @staticmethod
    def needs(context: Any) -> Any:
        stack = where.need_editable(context)
        if stack.image is None:
            raise ColorwayError("The color must come from an image")
        return stack

    def objects(self, context: Any) -> list[Any]:
        return where.objects_in_view(context, where.chosen_materials(context))

    def done(self, context: Any, material: Any) -> str:
        if where.editor(context) == "IMAGE_EDITOR":
            context.space_data.image = Stack(material).image
        return f"Made '{material.name}'; the original material is kept"


@registered
class IndexImage(Prepare):
    """Make an index texture and its palette. The textures of all selected objects share it"""

    bl_idname, bl_label = "colorway.index_image", "Index Image"
    fields = {
        "most": props.IntProperty(
            name="Most Colors", description="Art with more is reduced", default=256, min=1, max=256
        )
    }

    def run(self, context: Any) -> str:
        materials = where.chosen_materials(context)
        made, message = derived_materials.index_materials(
            materials, self.objects(context), self.most
        )
        return f"{message}. {self.done(context, made[0])}"


@registered
class ToGrayscale(Prepare):
    """Make a full-range gray texture, and the ramp that gives it its colors back"""

    bl_idname, bl_label = "colorway.to_grayscale", "To Grayscale"

    def run(self, context: Any) -> str:
        stack = self.needs(context)
        made = texture_layers.to_grayscale(derived_materials.incoming_pixels(stack))
        return self.done(
            context, derived_materials.prepare(stack, self.objects(context), "Gray", made)
        )


@registered
class SplitByMask(Prepare, Dialog):
    """Cut a mask's areas out of the texture, as the pair that tints with no fringe"""

    bl_idname, bl_label = "colorway.split_by_mask", "Split by Mask"
    fields = {"mask": _image_field("Mask", "White, or red, green and blue, where colors will go")}

    def run(self, context: Any) -> str:
        stack = self.needs(context)
        if not self.mask:
            raise ColorwayError("Choose a mask image")
        made = texture_layers.split_by_mask(
            derived_materials.incoming_pixels(stack), _pixels(self.mask)
        )
        return self.done(
            context, derived_materials.prepare(stack, self.objects(context), "Split", made)
        )


_CHANNELS = ("red", "green", "blue", "alpha")


@registered
class PackChannels(Prepare, Dialog):
    """Pack up to four gray images into one texture, with a Channel Tint layer for it"""

    bl_idname, bl_label = "colorway.pack_channels", "Pack Channels"
    needs = staticmethod(where.need_editable)
    fields = {name: _image_field(name.title(), f"The gray image for {name}") for name in _CHANNELS}

    def run(self, context: Any) -> str:
        made = texture_layers.pack_channels([_pixels(getattr(self, name)) for name in _CHANNELS])
        return self.done(
            context,
            derived_materials.prepare(self.needs(context), self.objects(context), "Packed", made),
        )


@registered
class ConvertRegions(Prepare):
    """Turn the found colors into a form that simple game shaders use"""

    bl_idname, bl_label = "colorway.convert_regions", "Convert"
    needs = staticmethod(need_stacked_swatches)
    fields = {
        "form": props.EnumProperty(
            name="To",
            items=[
                (
                    "zones",
                    "Hue Zones",
                    "A red, yellow, green, cyan, blue and magenta texture with ramps",
                ),
                (
                    "masked",
                    "Mask Pair",
                    "A texture and a premultiplied mask, for up to three paints",
                ),
            ],
        )
    }

    def run(self, context: Any) -> str:
        from ..derive import convert

        how = convert.to_zones if self.form == "zones" else convert.to_mask_pair
        stack, layer = self.needs(context)
        return self.done(
            context,
            derived_materials.convert(stack, layer, self.objects(context), self.form.title(), how),
        )


@registered
class ImportLayered(OpenFile):
    """Import a .psd, a .psb or a folder of layer PNGs as planes, each with its own gradient"""

    bl_idname, bl_label = "colorway.import_layered", "Import Layered Sprite"
    needs = staticmethod(where.need_object_mode)
    fields = only((".psd", ".psb", ".png"))

    def run(self, context: Any) -> str:
        from ..blender.edit.layered_sprites import import_sprite
        from ..files.layered import read_layered

        path = self.path.parent if self.path.suffix.lower() == ".png" else self.path
        sprite = read_layered(path)
        import_sprite(context, sprite, path.stem)
        return ". ".join([f"Imported {len(sprite.layers)} layers", *sprite.notes])


@registered
class FlattenSprite(Action):
    """Make one image of the sprite's visible layers, as they are colored"""

    bl_idname, bl_label = "colorway.flatten_sprite", "Flatten Sprite"

    @staticmethod
    def needs(context: Any) -> Any:
        obj = context.active_object
        for each in filter(None, (obj, obj and obj.parent)):
            if "colorway_canvas" in each:
                return each
        raise ColorwayError("Select a sprite that Import Layered Sprite made")

    def run(self, context: Any) -> str:
        from ..blender.edit.layered_sprites import flatten_sprite

        image = flatten_sprite(self.needs(context))
        where.show_image(context, image)
        return f"Made image '{image.name}'"
