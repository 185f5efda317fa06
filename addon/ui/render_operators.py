"""Render All, and the line sheet."""

from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import bpy
from bpy import props
from bpy.types import Context, Event

from ..blender.data.hierarchy import root_of
from ..blender.render.options import LARGEST, SMALLEST, STUDIO_SAMPLES, STUDIO_SIZE, RenderOptions
from ..choices import SHEET_SUFFIXES, listed
from ..errors import ColorwayError
from .base import SaveFile, Status, counted, field, only, registered
from .export_dialog import need_model
from .in_steps import InStepsFromBrowser
from .replacing import Exporting

_SETUPS = [
    ("auto", "Automatic", "The scene's cameras and lights, and the studio's where it has none"),
    ("studio", "Studio", "Only the model, in neutral light from a three-quarter view"),
    ("scene", "Scene", "The scene's cameras and lights, even if they are those of a new file"),
]


def _model_name(context: Context) -> str:
    return Path(bpy.data.filepath).stem or str(root_of(need_model(context)[0]).name)


class RenderAction(InStepsFromBrowser, Exporting):
    bl_options = {"MODAL_PRIORITY"}  # To hear of Esc before the render takes it.
    doing = "Rendering"
    needs = staticmethod(need_model)
    shown: ClassVar[tuple[str, ...]] = ("setup", "size", "samples", "true_colors")
    setup: str = field(
        props.EnumProperty(name="Setup", description="Cameras and lights", items=_SETUPS)
    )
    size: int = field(
        props.IntProperty(
            name="Size",
            description=f"Of the longer side. 0 is the scene's own, or {STUDIO_SIZE} in the studio",
            min=0,
            max=LARGEST,
            subtype="PIXEL",
        )
    )
    samples: int = field(
        props.IntProperty(
            name="Samples",
            description=f"0 is the scene's own, or {STUDIO_SAMPLES} in the studio",
            min=0,
            soft_max=4096,
        )
    )
    true_colors: bool = field(
        props.BoolProperty(
            name="True Colors",
            description="Keep colors true to the swatches, where AgX or Filmic would fade them",
            default=True,
        )
    )

    def destination(self) -> Path:
        raise NotImplementedError

    def render_options(self) -> RenderOptions:
        studio = {"studio": True, "scene": False}.get(self.setup)
        size = max(self.size, SMALLEST) if self.size else None
        return RenderOptions(size, self.samples or None, studio, self.true_colors)

    def paths(self, context: Context) -> list[Path]:
        from ..blender.render.job import RenderJob

        if bpy.app.is_job_running("RENDER"):
            raise ColorwayError("Wait for the render that is running")
        model, name = need_model(context), _model_name(context)
        self._job: RenderJob = RenderJob(model, name, self.destination(), self.render_options())
        return self._job.paths

    def run(self, context: Context) -> str:
        self._job.run()
        return self._summary()

    def _summary(self) -> str:
        job = self._job
        done = f"Saved {counted(len(job.names), 'colorway')} in {self.destination()}"
        return ". ".join([done, *job.notes])

    def proceed(self, context: Context) -> Status:
        if not self.in_window:
            return super().proceed(context)
        return self.begin(context, self._job.steps(as_job=True), self._summary)

    def is_waiting(self) -> bool:
        from ..blender.render.stage import is_rendering

        return is_rendering()

    def draw(self, context: Context) -> None:
        assert self.layout
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        for name in self.shown:
            self.layout.prop(self, name)


@registered
class RenderAll(RenderAction):
    """Render the selected model in every colorway, as PNG files with a transparent background"""

    bl_idname, bl_label = "colorway.render_all", "Render All"
    directory: str = field(props.StringProperty(subtype="DIR_PATH"))

    def invoke(self, context: Context, event: Event) -> Status:
        self.in_window = True
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def destination(self) -> Path:
        if not self.directory:
            raise ColorwayError("Choose a folder")
        return Path(bpy.path.abspath(self.directory))


@registered
class SaveLineSheet(RenderAction, SaveFile):
    """Save a page to approve and print, with each colorway's renders, colors and finishes"""

    bl_idname, bl_label = "colorway.line_sheet", "Save Line Sheet"
    suffixes = SHEET_SUFFIXES
    fields = only(suffixes)
    shown = ("title", "viewer", *RenderAction.shown)
    title: str = field(
        props.StringProperty(name="Title", description="The page's heading", options={"SKIP_SAVE"})
    )
    viewer: bool = field(
        props.BoolProperty(
            name="Model to Turn",
            description="Also put the 3D model on the page. Turning it needs the internet",
        )
    )

    def file_stem(self, context: Context) -> str:
        return _model_name(context)

    def invoke(self, context: Context, event: Event) -> Status:
        self.title, self.in_window = self.title or _model_name(context), True
        return super().invoke(context, event)

    def destination(self) -> Path:
        if self.path.suffix.lower() not in self.suffixes:
            raise ColorwayError(f"{self.path}: the name must end in {listed(self.suffixes)}")
        return self.path

    def render_options(self) -> RenderOptions:
        is_page = self.path.suffix.lower() == ".html"
        return replace(super().render_options(), title=self.title, viewer=self.viewer and is_page)
