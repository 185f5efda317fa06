"""The encoders, conversions and layered sprites. Each makes new images and changes none."""

from collections.abc import Callable
from typing import ClassVar

from bpy import props
from bpy.types import Context, Material, Object

from ..blender.edit import derived_materials
from ..blender.material.reading import Reading
from ..blender.material.stack import Stack
from ..derive import texture_layers
from ..errors import ColorwayError
from ..files.palettes import READ_SUFFIXES, read_palette
from . import context as where
from .base import Action, Dialog, OpenFile, counted, field, only, registered
from .image_fields import image_field, named_pixels
from .shown_image import show_instead, shown_id
from .swatch_operators import need_stacked_swatches


def _need_image(context: Context) -> Stack:
    stack = where.need_editable(context)
    if stack.image is None:
        raise ColorwayError("The color must come from an image")
    return stack


class Prepare(Action):
    needs: ClassVar[Callable[..., object]] = staticmethod(_need_image)

    def objects(self, context: Context) -> list[Object]:
        return where.objects_in_view(context, where.chosen_materials(context))

    def done(self, context: Context, material: Material) -> str:
        show_instead(context, Stack(material).image, shown_id(context))
        return f"Made '{material.name}'; the original material is kept"


@registered
class IndexImage(Prepare):
    """Make an index texture and its palette. The textures of all selected objects share it"""

    bl_idname, bl_label = "colorway.index_image", "Index Image"
    most: int = field(
        props.IntProperty(
            name="Most Colors", description="Art with more is reduced", default=256, min=1, max=256
        )
    )

    step: int = field(
        props.IntProperty(
            name="Step",
            description="Red values between indices, as your game's shader reads them. "
            "0 spreads the palette over them all",
            min=0,
            max=255,
        )
    )

    def run(self, context: Context) -> str:
        materials = where.chosen_materials(context)
        made, message = derived_materials.index_materials(
            materials, self.objects(context), self.most, self.step
        )
        return f"{message}. {self.done(context, made[0])}"


@registered
class IndexToPalette(Prepare, OpenFile):
    """Make an index texture for a palette file, in that palette's order"""

    bl_idname, bl_label = "colorway.index_to_palette", "Index to Palette"
    fields = only(READ_SUFFIXES)

    def run(self, context: Context) -> str:
        made, missing = derived_materials.index_to_palette(
            where.chosen_materials(context), self.objects(context), read_palette(self.path)
        )
        note = f"{counted(missing, 'color')} not in the palette took its nearest. " * bool(missing)
        return note + self.done(context, made[0])


@registered
class ToGrayscale(Prepare):
    """Make a full-range gray texture, and the ramp that gives it its colors back"""

    bl_idname, bl_label = "colorway.to_grayscale", "To Grayscale"

    def run(self, context: Context) -> str:
        stack = _need_image(context)
        made = texture_layers.to_grayscale(derived_materials.incoming_pixels(stack))
        return self.done(
            context, derived_materials.prepare(stack, self.objects(context), "Gray", made)
        )


@registered
class SplitByMask(Prepare, Dialog):
    """Cut a mask's areas out of the texture, as the pair that tints with no fringe"""

    bl_idname, bl_label = "colorway.split_by_mask", "Split by Mask"
    mask: str = field(image_field("Mask", "White, or red, green and blue, where colors will go"))

    def run(self, context: Context) -> str:
        stack = _need_image(context)
        if (mask := named_pixels(self.mask)) is None:
            raise ColorwayError("Choose a mask image")
        made = texture_layers.split_by_mask(derived_materials.incoming_pixels(stack), mask)
        return self.done(
            context, derived_materials.prepare(stack, self.objects(context), "Split", made)
        )


_CHANNELS = ("red", "green", "blue", "alpha")


@registered
class PackChannels(Prepare, Dialog):
    """Pack up to four gray images into one texture, with a Channel Tint layer for it"""

    bl_idname, bl_label = "colorway.pack_channels", "Pack Channels"
    needs = staticmethod(where.need_editable)
    fields = {name: image_field(name.title(), f"The gray image for {name}") for name in _CHANNELS}

    def run(self, context: Context) -> str:
        stack, grays = (
            where.need_editable(context),
            [named_pixels(getattr(self, k)) for k in _CHANNELS],
        )
        made = texture_layers.pack_channels(grays, Reading(stack).is_see_through)
        return self.done(
            context, derived_materials.prepare(stack, self.objects(context), "Packed", made)
        )


@registered
class ConvertRegions(Prepare):
    """Turn the found colors into a form that simple game shaders use"""

    bl_idname, bl_label = "colorway.convert_regions", "Convert"
    needs = staticmethod(need_stacked_swatches)
    form: str = field(
        props.EnumProperty(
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
    )

    def run(self, context: Context) -> str:
        from ..blender.edit.converting import convert, has_finishes
        from ..derive.convert_colorways import all_to_mask_pair, all_to_zones

        how = all_to_zones if self.form == "zones" else all_to_mask_pair
        stack, layer = need_stacked_swatches(context)
        made = convert(stack, layer, self.objects(context), self.form.title(), how)
        lost = ". The finishes stay with the original, since this form holds only colors"
        return self.done(context, made) + lost * has_finishes(stack, layer)


@registered
class ImportLayered(OpenFile):
    """Import a .psd, a .psb or a folder of layer PNGs as planes, each with its own gradient"""

    bl_idname, bl_label = "colorway.import_layered", "Import Layered Sprite"
    needs = staticmethod(where.need_object_mode)
    fields = only((".psd", ".psb", ".png"))

    def run(self, context: Context) -> str:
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
    def needs(context: Context) -> Object:
        obj = context.active_object
        for each in filter(None, (obj, obj.parent) if obj else ()):
            if "colorway_canvas" in each:
                return each
        raise ColorwayError("Select a sprite that Import Layered Sprite made")

    def run(self, context: Context) -> str:
        from ..blender.edit.layered_sprites import flatten_sprite

        image = flatten_sprite(self.needs(context))
        where.show_image(context, image)
        return f"Made image '{image.name}'"
