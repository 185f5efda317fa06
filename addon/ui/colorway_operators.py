"""The list of colorways."""

from typing import Any

from bpy import props

from .. import limits
from ..blender.data.palettes import read_blender_palette
from ..blender.edit import generating
from ..blender.material.colorways import Colorways
from ..blender.material.stack import has_layers
from ..files.palettes import READ_SUFFIXES, read_palette
from . import context as where
from .base import Action, Dialog, OpenFile, counted, hidden, only, registered
from .palette_operators import blender_palette_field

_SEED = props.IntProperty(name="Seed", description="Another number gives other results", min=0)


def _shared_list(context: Any) -> Colorways:
    where.need_layers(context)
    return Colorways.shared_by(list(filter(has_layers, where.chosen_materials(context))))


@registered
class AddColorway(Action):
    """Keep this look under a name, and go on with a copy of it"""

    bl_idname, bl_label = "colorway.add_colorway", "Add Colorway"
    needs = staticmethod(where.need_layers)
    fields = {
        "name": props.StringProperty(name="Name", default="Colorway", options={"SKIP_SAVE"}),
        "duplicate": hidden(props.BoolProperty),
    }

    def run(self, context: Any) -> None:
        colorways = _shared_list(context)
        named_after = self.duplicate and colorways.entries
        colorways.switch(
            colorways.add(f"{colorways.active_name} Copy" if named_after else self.name)
        )


@registered
class RemoveColorway(Action):
    """Remove the active colorway"""

    bl_idname, bl_label = "colorway.remove_colorway", "Remove Colorway"
    needs = staticmethod(where.need_colorways)

    def run(self, context: Any) -> None:
        colorways = where.need_colorways(context)
        colorways.remove(colorways.data.active)


@registered
class MoveColorway(Action):
    """Move the active colorway in the list"""

    bl_idname, bl_label = "colorway.move_colorway", "Move Colorway"
    needs = staticmethod(where.need_colorways)
    fields = {"steps": hidden(props.IntProperty, default=1)}

    def run(self, context: Any) -> None:
        colorways = where.need_colorways(context)
        index = colorways.data.active
        colorways.move(index, min(max(index + self.steps, 0), len(colorways.entries) - 1))


@registered
class GenerateColorways(Dialog):
    """Make many colorways from the active one. Locked swatches stay"""

    bl_idname, bl_label = "colorway.generate_colorways", "Generate"
    needs = staticmethod(where.need_layers)
    fields = {
        "how": props.EnumProperty(
            name="From",
            items=[
                ("hues", "Hues", "Evenly spaced around the color wheel"),
                ("random", "Random", "Each color varied by chance"),
                ("palette", "Palette", "The main paint in each color of a Blender palette"),
            ],
        ),
        "count": props.IntProperty(name="Count", default=7, min=1, max=limits.COLORWAYS - 1),
        "amount": props.FloatProperty(name="Amount", default=1, min=0, max=1, subtype="FACTOR"),
        "seed": _SEED,
        "palette": blender_palette_field(),
    }

    def draw(self, context: Any) -> None:
        self.layout.use_property_split = True
        self.layout.row().prop(self, "how", expand=True)
        shown = {"hues": ["count"], "random": ["count", "amount", "seed"], "palette": ["palette"]}
        for name in shown[self.how]:
            self.layout.prop(self, name)

    def run(self, context: Any) -> None:
        if self.how == "palette":
            palette = read_blender_palette(self.palette)
            generating.from_palette(_shared_list(context), palette)
        elif self.how == "hues":
            generating.around_the_wheel(_shared_list(context), self.count)
        else:
            generating.by_chance(_shared_list(context), self.count, self.seed, self.amount)


@registered
class ColorwaysFromFile(OpenFile):
    """Make a colorway for each color of a palette file, with the main paint in that color"""

    bl_idname, bl_label = "colorway.colorways_from_file", "Generate from Palette File"
    needs = staticmethod(where.need_layers)
    fields = only(READ_SUFFIXES)

    def run(self, context: Any) -> None:
        palette = read_palette(self.path)
        generating.from_palette(_shared_list(context), palette)


def _need_wearers(context: Any) -> list[Any]:
    where.need_colorways(context)
    return where.need_objects(context)


@registered
class AssignColorway(Action):
    """The selected objects keep this colorway whichever is active, in the same material"""

    bl_idname, bl_label = "colorway.assign_colorway", "Assign"
    needs = staticmethod(_need_wearers)

    def run(self, context: Any) -> str:
        colorways, objects = where.need_colorways(context), _need_wearers(context)
        generating.assign_colorways(colorways, dict.fromkeys(objects, colorways.data.current))
        return f"'{colorways.active_name}' is on {counted(len(objects), 'object')}"


@registered
class ScatterColorways(Action):
    """Deal the colorways out over the selected objects at random"""

    bl_idname, bl_label = "colorway.scatter_colorways", "Scatter"
    needs = staticmethod(_need_wearers)
    fields = {"seed": _SEED}

    def run(self, context: Any) -> None:
        generating.scatter(where.need_colorways(context), _need_wearers(context), self.seed)
