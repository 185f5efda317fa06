"""Getting results out of Blender: models, game shaders and sprites."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, Event, Object

from ..blender.data import images
from ..blender.edit.mesh_picks import write_picks
from ..blender.export import game_shaders
from ..choices import ENGINES, EXPORT_SUFFIXES, PICKS
from ..errors import ColorwayError
from ..files.output import Outputs
from . import context as where
from .bake_operators import format_and_size, need_recolored
from .base import Action, SaveFile, Status, counted, field, only, registered
from .replacing import Exporting

if TYPE_CHECKING:
    from ..blender.export.model_export import ExportSettings

_PICK_ITEMS = [(id, label, "") for id, label in PICKS.items()]


def _write(files: Mapping[Path, bytes]) -> None:
    with Outputs(images.files_in_use()) as outputs:
        for path, data in files.items():
            outputs.write(path, data)


def _need_model(context: Context) -> list[Object]:
    """Also the empties that show a collection, whose materials are not their own."""
    selected = context.view_layer.objects.selected
    chosen = (*selected, *(child for k in selected if not k.data for child in k.children_recursive))
    instancers = [obj for obj in dict.fromkeys(chosen) if obj.instance_collection]
    return [*where.chosen_objects(context), *instancers] if instancers else need_recolored(context)


@registered
class ExportModel(Exporting, SaveFile):
    """Export the selected objects with every colorway baked in, as .glb, .gltf, .fbx or .obj"""

    bl_idname, bl_label = "colorway.export_model", "Export Model"
    needs = staticmethod(_need_model)
    suffixes = EXPORT_SUFFIXES
    fields = only(suffixes)
    one_file: bool = field(
        props.BoolProperty(
            name="All Colorways in One File",
            description="As glTF material variants. Other formats always get a file for each",
            default=True,
        )
    )
    apply_modifiers: bool = field(
        props.BoolProperty(
            name="Apply Modifiers",
            description="Export meshes as their modifiers leave them",
            default=True,
        )
    )

    def file_stem(self, context: Context) -> str:
        return str(Path(bpy.data.filepath).stem or _need_model(context)[0].name)

    def _request(self, context: Context) -> tuple[list[Object], Path, "ExportSettings"]:
        from ..blender.export.model_export import ExportSettings

        settings = ExportSettings(self.one_file, self.apply_modifiers, *format_and_size(context))
        return _need_model(context), self.path, settings

    def paths(self, context: Context) -> list[Path]:
        from ..blender.export.model_export import export_paths

        return list(export_paths(*self._request(context)))

    def run(self, context: Context) -> str:
        from ..blender.export.model_export import export_model

        report = export_model(*self._request(context))
        return ". ".join([f"Wrote {counted(len(report.paths), 'file')}", *report.notes])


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
        _write(self._files)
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
