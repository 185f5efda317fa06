"""Export Model: one dialog that asks where the model goes."""

from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy import props
from bpy.types import Context, Event, Object, UILayout

from ..blender.data.hierarchy import root_of
from ..blender.export.usd_hook import has_usd
from ..blender.material.stack import has_layers
from ..choices import DESTINATIONS, EXPORT_SUFFIXES, SMALL_QUALITY, SMALL_SIZE, USD_SUFFIXES
from ..errors import ColorwayError
from . import context as where
from .bake_operators import FORMAT_ITEMS, format_and_size, need_recolored
from .base import SaveFile, Status, field, only, paragraph, registered
from .in_steps import InStepsFromBrowser
from .replacing import Exporting

if TYPE_CHECKING:
    from ..blender.export.model_export import Report
    from ..blender.export.packs import ScenePack
    from ..blender.export.settings import ExportSettings

_Items = list[tuple[str, str, str, int]]
_KINDS = {
    ".glb": "glTF Binary",
    ".gltf": "glTF Separate",
    ".fbx": "FBX",
    ".obj": "OBJ",
    ".usdz": "USD Package",
    ".usdc": "USD Separate",
}
_KIND_ITEMS = {k: (k[1:], f"{v} ({k})", "", n) for n, (k, v) in enumerate(_KINDS.items())}
_TEXTURE_ITEMS = {item[0]: item for item in FORMAT_ITEMS}
_AUTOMATIC = ("auto", "Automatic", "The best for the destination, and for each map", 0)
_MODELS = [
    ("together", "Selection, Together", "The selected objects as one model"),
    ("each", "Each Selected", "A file for each selected object, with all that lies under it"),
    ("collection", "Each in Collection", "A file for each topmost object of a collection"),
]


def need_model(context: Context) -> list[Object]:
    """Also the empties that show a collection, whose materials are not their own."""
    selected = context.view_layer.objects.selected
    chosen = (*selected, *(child for k in selected if not k.data for child in k.children_recursive))
    instancers = [obj for obj in dict.fromkeys(chosen) if obj.instance_collection]
    return [*where.chosen_objects(context), *instancers] if instancers else need_recolored(context)


def _kind_items(options: "ExportModel", _: Context | None) -> _Items:
    return [_KIND_ITEMS[suffix] for suffix in DESTINATIONS[options.destination].suffixes]


def _texture_items(options: "ExportModel", _: Context | None) -> _Items:
    from ..blender.export.settings import ExportSettings

    suffix = f".{options.kind}" if options.in_window else ""
    formats = ExportSettings(destination=options.destination).formats(suffix)
    return [_AUTOMATIC, *(_TEXTURE_ITEMS[key] for key in formats)]


@registered
class ExportModel(InStepsFromBrowser, Exporting, SaveFile):
    """Export models with every colorway baked in, for the web, AR or a game engine"""

    bl_idname, bl_label = "colorway.export_model", "Export Model"
    bl_options = {"REGISTER"}
    doing = "Exporting"
    suffixes = EXPORT_SUFFIXES
    fields = only(suffixes)
    destination: str = field(
        props.EnumProperty(
            name="For",
            description="Where the model goes",
            items=[(id, each.label, each.description) for id, each in DESTINATIONS.items()],
            default="other",
        )
    )
    kind: str = field(
        props.EnumProperty(name="Format", description="The kind of model file", items=_kind_items)
    )
    format: str = field(
        props.EnumProperty(name="Textures", description="Their file format", items=_texture_items)
    )
    size: int = field(
        props.IntProperty(
            name="Size",
            description="Of a baked texture's longer side, where 0 keeps the source's. "
            "For Web and AR, the most for any map",
            min=0,
            max=16384,
            subtype="PIXEL",
        )
    )
    quality: int = field(
        props.IntProperty(
            name="Quality",
            description="Higher keeps more detail, in a larger file",
            default=SMALL_QUALITY,
            min=1,
            max=100,
            subtype="PERCENTAGE",
        )
    )
    one_file: bool = field(
        props.BoolProperty(
            name="All Colorways in One File",
            description="As variants. Otherwise each colorway gets a file",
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
    models: str = field(
        props.EnumProperty(
            name="Models", description="What goes into a file", items=_MODELS, options={"SKIP_SAVE"}
        )
    )
    collection: str = field(
        props.StringProperty(
            name="Collection", description="Empty for the whole scene", options={"SKIP_SAVE"}
        )
    )
    at_origin: bool = field(
        props.BoolProperty(
            name="Move to Origin",
            description="Write each model at 0, 0, 0, wherever it stands in the scene",
            default=True,
        )
    )

    @staticmethod
    def needs(context: Context) -> None:
        try:
            need_model(context)
        except ColorwayError:  # A collection needs no selection.
            if not any(map(has_layers, bpy.data.materials)):
                raise

    def file_stem(self, context: Context) -> str:
        named = [*map(root_of, context.view_layer.objects.selected), context.collection]
        return str(Path(bpy.data.filepath).stem or named[0].name)

    def invoke(self, context: Context, event: Event) -> Status:
        is_remembered = self.properties.is_property_set("kind", ghost=False)
        if not self.properties.is_property_set("destination", ghost=False):
            self.destination = "web"
        self.in_window = True
        if self._is_set("destination") or not is_remembered:
            self._start_over(context)
        if not context.view_layer.objects.selected:
            self.models = "collection"
        if not self.collection and not context.collection.is_embedded_data:
            self.collection = context.collection.name
        self.filepath = f"{bpy.path.clean_name(self.file_stem(context))}.{self.kind}"
        self._before = self.destination, self.kind
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def _is_set(self, name: str) -> bool:
        """By the caller, and not just remembered from the last time."""
        return bool(self.properties.is_property_set(name))

    def _start_over(self, context: Context) -> None:
        """With what suits the destination."""
        place = DESTINATIONS[self.destination]
        self.kind, self.format = place.suffixes[0][1:], "auto"
        self.size = SMALL_SIZE if place.is_small else format_and_size(context)[1] or 0

    def check(self, context: Context) -> bool:
        """Keeps the name's end and the format in step, whichever the user has changed."""
        destination, kind = getattr(self, "_before", None) or (self.destination, self.kind)
        typed, name = Path(self.filepath).suffix.lower(), self.filepath
        if destination != self.destination:
            self._start_over(context)
        elif kind == self.kind and typed in self.suffixes:
            if typed not in DESTINATIONS[self.destination].suffixes:
                self.destination = "other"
                self._start_over(context)
            self.kind = typed[1:]
        if typed != f".{self.kind}":
            self.filepath = f"{name[: -len(typed)] if typed in self.suffixes else name}.{self.kind}"
        if kind != self.kind:
            self.format = "auto"
        self._before = self.destination, self.kind
        return bool(self.filepath != name)

    def draw(self, context: Context) -> None:
        layout, place = self.layout, DESTINATIONS[self.destination]
        assert layout
        layout.label(text="Where does it go?")
        layout.grid_flow(row_major=True, columns=3, even_columns=True, align=True).prop(
            self, "destination", expand=True
        )
        paragraph(layout, context, place.description)
        layout.separator()
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "kind")
        if f".{self.kind}" in USD_SUFFIXES and not has_usd():
            paragraph(layout, context, "This build of Blender cannot write USD", "ERROR")
        layout.prop(self, "format")
        layout.prop(self, "size", text="Max Size" if place.is_small else "Size")
        if place.is_small and self.format != "png":
            layout.prop(self, "quality")
        layout.separator()
        layout.prop(self, "models")
        if self.models == "collection":
            layout.prop_search(self, "collection", bpy.data, "collections")
        self._draw_switches(layout.column(), context)

    def _draw_switches(self, layout: UILayout, context: Context) -> None:
        layout.use_property_split = False
        if f".{self.kind}" in DESTINATIONS[self.destination].with_variants:
            layout.prop(self, "one_file")
        layout.prop(self, "apply_modifiers")
        if self.models != "together":
            layout.prop(self, "at_origin")
            paragraph(layout, context, "Each file takes its model's name", "INFO")

    def _settings(self, context: Context) -> "ExportSettings":
        from ..blender.export.settings import ExportSettings

        format, size = None if self.format == "auto" else self.format, self.size or None
        is_small = DESTINATIONS[self.destination].is_small
        if not self.in_window and self.destination == "other":  # A script goes by Output.
            usual_format, usual_size = format_and_size(context)
            format, size = format or usual_format, size or usual_size
        has_quality = is_small or (self._is_set("quality") and not self.in_window)
        options = format, size, self.destination, self.quality if has_quality else None
        return ExportSettings(self.one_file, self.apply_modifiers, *options)

    def _pack(self, context: Context) -> "ScenePack":
        from ..blender.export.packs import ScenePack

        objects = list(context.view_layer.objects.selected)
        if self.models == "collection":
            found = bpy.data.collections.get(self.collection)
            if self.collection and not found:
                raise ColorwayError(f"There is no collection '{self.collection}'")
            objects = list((found or context.scene.collection).all_objects)
        if not self.filepath:
            raise ColorwayError("Choose a folder")
        # The file browser gives a file's name, and a script may give just the folder.
        folder, suffix = self.path.parent, self.path.suffix.lower()
        if suffix not in self.suffixes:
            best = DESTINATIONS[self.destination].suffixes[0]
            folder, suffix = self.path, f".{self.kind}" if self._is_set("kind") else best
        return ScenePack(objects, folder, suffix, self._settings(context), self.at_origin)

    def paths(self, context: Context) -> list[Path]:
        from ..blender.export.model_export import export_paths

        if self.models != "together":
            return list(self._pack(context).paths)
        settings = self._settings(context)
        settings.check(self.path, self.path.suffix.lower() or ".")
        return list(export_paths(need_model(context), self.path, settings))

    def proceed(self, context: Context) -> Status:
        if not self.in_window or self.models == "together":
            return super().proceed(context)
        pack = self._pack(context)
        return self.begin(context, pack.steps(), lambda: _told(pack.report))

    def run(self, context: Context) -> str:
        from ..blender.export.model_export import export_model

        if self.models == "together":
            return _told(export_model(need_model(context), self.path, self._settings(context)))
        pack = self._pack(context)
        for _ in pack.steps():
            pass
        return _told(pack.report)


def _told(report: "Report") -> str:
    return ". ".join([report.summary, *report.notes])
