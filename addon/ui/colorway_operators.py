"""The list of colorways."""

import bpy
from bpy import props
from bpy.types import Context, Event, Object

from .. import limits
from ..blender.data.changes import edit
from ..blender.data.palettes import read_blender_palette
from ..blender.edit import assigning, generating, varying
from ..blender.material.colorways import Colorways
from ..blender.material.stack import has_layers
from ..files.palettes import READ_SUFFIXES, read_palette
from . import context as where
from .base import Action, Dialog, OpenFile, Panel, Status, counted, field, hidden, only, registered
from .palette_operators import blender_palette_field

SEED = props.IntProperty(name="Seed", description="Another number gives other results", min=0)


WHOLE = props.BoolProperty(
    name="Whole Hierarchies",
    description="A character, or a parent with its children, gets one colorway",
    default=True,
)


def shared_list(context: Context) -> Colorways:
    where.need_layers(context)
    return Colorways.shared_by(list(filter(has_layers, where.chosen_materials(context))))


@registered
class COLORWAY_PT_name(Panel):
    bl_label = "Name"
    bl_space_type, bl_region_type = "VIEW_3D", "WINDOW"  # Only ever a popover.

    def draw(self, context: Context) -> None:
        colorways = where.need_colorways(context)
        self.layout.label(text="Name of the New Colorway")
        row = self.layout.row()
        row.activate_init = True
        row.prop(colorways.entries[colorways.data.active], "name", text="")


@registered
class AddColorway(Action):
    """Keep this look in the list, and go on with a copy of it under a new name"""

    bl_idname, bl_label = "colorway.add_colorway", "New Colorway"
    needs = staticmethod(where.need_layers)
    name: str = field(props.StringProperty(name="Name", default="Colorway", options={"SKIP_SAVE"}))
    duplicate: bool = field(hidden(props.BoolProperty))
    keep_look: bool = field(hidden(props.BoolProperty))

    def invoke(self, context: Context, event: Event) -> Status:
        status = self.execute(context)
        if status == {"FINISHED"}:  # A dialog before it would need Enter twice.
            bpy.ops.wm.call_panel(name=COLORWAY_PT_name.__name__, keep_open=False)
        return status

    @edit()
    def run(self, context: Context) -> None:
        colorways = shared_list(context)
        # A script that gives a name asks for one colorway of that name. A redo is no such script.
        self.keep_look |= not self.properties.is_property_set("name")
        if self.keep_look and not colorways.entries:
            generating.start_list(colorways)
        named_after = self.duplicate and colorways.entries
        name = f"{colorways.active_name} Copy" if named_after else self.name
        colorways.switch(colorways.add(name))


@registered
class RemoveColorway(Action):
    """Remove the active colorway"""

    bl_idname, bl_label = "colorway.remove_colorway", "Remove Colorway"
    needs = staticmethod(where.need_colorways)

    def run(self, context: Context) -> None:
        colorways = where.need_colorways(context)
        colorways.remove(colorways.data.active)


@registered
class MoveColorway(Action):
    """Move the active colorway in the list"""

    bl_idname, bl_label = "colorway.move_colorway", "Move Colorway"
    needs = staticmethod(where.need_colorways)
    steps: int = field(hidden(props.IntProperty, default=1))

    def run(self, context: Context) -> None:
        colorways = where.need_colorways(context)
        index = colorways.data.active
        colorways.move(index, min(max(index + self.steps, 0), len(colorways.entries) - 1))


@registered
class GenerateColorways(Dialog):
    """Turn or vary the active colorway's colors by a plain rule. Locked swatches stay"""

    bl_idname, bl_label = "colorway.generate_colorways", "Vary Colors"
    needs = staticmethod(where.need_layers)
    how: str = field(
        props.EnumProperty(
            name="From",
            items=[
                ("hues", "Hues", "Evenly spaced around the color wheel"),
                ("random", "Random", "Each color varied by chance"),
                ("palette", "Palette", "The main paint in each color of a Blender palette"),
            ],
        )
    )
    count: int = field(props.IntProperty(name="Count", default=7, min=1, max=limits.COLORWAYS - 1))
    amount: float = field(
        props.FloatProperty(name="Amount", default=1, min=0, max=1, subtype="FACTOR")
    )
    seed: int = field(SEED)
    palette: str = field(blender_palette_field())

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.row().prop(self, "how", expand=True)
        shown = {"hues": ["count"], "random": ["count", "amount", "seed"], "palette": ["palette"]}
        for name in shown[self.how]:
            self.layout.prop(self, name)

    def run(self, context: Context) -> None:
        if self.how == "palette":
            palette = read_blender_palette(self.palette)
            varying.from_palette(shared_list(context), palette)
        elif self.how == "hues":
            varying.around_the_wheel(shared_list(context), self.count)
        else:
            varying.by_chance(shared_list(context), self.count, self.seed, self.amount)


@registered
class ColorwaysFromFile(OpenFile):
    """Make a colorway for each color of a palette file, with the main paint in that color"""

    bl_idname, bl_label = "colorway.colorways_from_file", "One for Each Palette Color"
    needs = staticmethod(where.need_layers)
    fields = only(READ_SUFFIXES)

    def run(self, context: Context) -> None:
        palette = read_palette(self.path)
        varying.from_palette(shared_list(context), palette)


def _need_wearers(context: Context) -> list[Object]:
    where.need_colorways(context)
    return where.need_objects(context)


@registered
class AssignColorway(Action):
    """The selected objects keep this colorway whichever is active, in the same material"""

    bl_idname, bl_label = "colorway.assign_colorway", "Assign"
    needs = staticmethod(_need_wearers)
    whole: bool = field(WHOLE)

    def run(self, context: Context) -> str:
        colorways = where.need_colorways(context)
        things = assigning.things_among(colorways, _need_wearers(context), self.whole)
        objects = [obj for thing in things for obj in thing]
        assigning.assign_colorways(colorways, dict.fromkeys(objects, colorways.data.current))
        return f"'{colorways.active_name}' is on {counted(len(objects), 'object')}"


@registered
class ScatterColorways(Action):
    """Deal the colorways out over the selected objects at random"""

    bl_idname, bl_label = "colorway.scatter_colorways", "Scatter"
    needs = staticmethod(_need_wearers)
    seed: int = field(SEED)
    whole: bool = field(WHOLE)

    def run(self, context: Context) -> None:
        colorways = where.need_colorways(context)
        things = assigning.things_among(colorways, _need_wearers(context), self.whole)
        assigning.scatter(colorways, things, self.seed)
