"""Getting results out of Blender: game shaders, and what they read from a mesh."""

from pathlib import Path

import bpy
from bpy import props
from bpy.types import Context, Event

from ..blender.edit.mesh_picks import write_picks
from ..blender.export import game_shaders
from ..choices import ENGINES, PICKS
from ..errors import ColorwayError
from . import context as where
from .bake_operators import need_recolored
from .base import Action, Status, counted, field, registered, write_files
from .replacing import Exporting

_PICK_ITEMS = [(id, label, "") for id, label in PICKS.items()]


@registered
class ExportShader(Exporting):
    """Write a shader and small lookup textures, so that a game recolors the texture itself"""

    bl_idname, bl_label = "colorway.export_shader", "Export Game Shader"
    needs = staticmethod(where.need_layers)
    directory: str = field(props.StringProperty(subtype="DIR_PATH"))
    engine: str = field(
        props.EnumProperty(name="Engine", items=[(id, label, "") for id, label in ENGINES.items()])
    )
    pick: str = field(
        props.EnumProperty(
            name="Picked By", description="What picks the colorway", items=_PICK_ITEMS
        )
    )

    def invoke(self, context: Context, event: Event) -> Status:
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def paths(self, context: Context) -> list[Path]:
        if not self.directory:
            raise ColorwayError("Choose a folder")
        folder = Path(bpy.path.abspath(self.directory))
        exports = game_shaders.engine_exports(
            where.chosen_materials(context), self.engine, self.pick, destination=folder
        )
        self._files = {folder / name: data for each in exports for name, data in each.files.items()}
        self._summary = ". ".join(each.summary for each in exports)
        return list(self._files)

    def run(self, context: Context) -> str:
        write_files(self._files)
        return str(self._summary)


@registered
class WritePicks(Action):
    """Store each object's colorway, gradient and parts in its mesh, for a game shader"""

    bl_idname, bl_label = "colorway.write_picks", "Store Colorway in Mesh"
    pick: str = field(props.EnumProperty(name="In", items=_PICK_ITEMS[1:]))

    @staticmethod
    def needs(context: Context) -> None:
        where.need_object_mode(context)
        need_recolored(context)

    def run(self, context: Context) -> str:
        count = write_picks(need_recolored(context), self.pick)
        return f"Stored in {counted(count, 'object')}"
