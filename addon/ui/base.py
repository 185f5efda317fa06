"""What all operators and panels have in common."""

import textwrap
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from pathlib import Path
from typing import Any, ClassVar, Literal, TypeVar

import bpy
from bpy import props
from bpy.types import (
    Context,
    Event,
    FileHandler,
    Menu,
    Operator,
    Panel,
    PropertyGroup,
    UILayout,
    UIList,
)

from ..blender.data import images
from ..blender.live.handlers import syncing_once
from ..errors import ColorwayError
from ..files.output import Outputs
from .undo import covering_materials

__all__ = ["FileHandler", "Menu", "Panel", "PropertyGroup", "UIList"]

T = TypeVar("T", bound=type)
Status = set[Literal["RUNNING_MODAL", "CANCELLED", "FINISHED", "PASS_THROUGH", "INTERFACE"]]
EDITORS = ("VIEW_3D", "NODE_EDITOR", "IMAGE_EDITOR")
classes: list[type] = []


class _Field:
    """Moves a property from the class's body to its `fields`, where it hides no value."""

    def __init__(self, definition: object) -> None:
        self.definition = definition

    def __set_name__(self, owner: type, name: str) -> None:
        fields = {**vars(owner).get("fields", {}), name: self.definition}
        type.__setattr__(owner, "fields", fields)
        type.__delattr__(owner, name)


def field(definition: object) -> Any:
    """Declares a Blender property with a type: `count: int = field(props.IntProperty())`."""
    return _Field(definition)


def hidden(make: Callable[..., object], **settings: object) -> object:
    """The definition of a property that a button fills in."""
    return make(options={"HIDDEN", "SKIP_SAVE"}, **settings)


def registered(cls: T) -> T:
    """Has the class registered with the add-on. Its `fields` become its Blender properties."""
    bases = reversed(cls.__mro__)
    cls.__annotations__ = {k: v for base in bases for k, v in vars(base).get("fields", {}).items()}
    classes.append(cls)
    return cls


def in_all_editors(panel: T) -> T:
    """Registers a plain class as a side panel of each editor. `parent` names another such class."""
    for editor in EDITORS:
        settings = {"bl_space_type": editor, "bl_region_type": "UI", "bl_category": "Colorway"}
        if parent := getattr(panel, "parent", None):
            settings["bl_parent_id"] = _panel_name(parent, editor)
        classes.append(type(_panel_name(panel, editor), (panel, Panel), settings))
    return panel


def _panel_name(panel: type, editor: str) -> str:
    return f"COLORWAY_PT_{panel.__name__.removesuffix('Panel').lower()}_{editor.lower()}"


class Action(Operator):
    """An operator that checks, calls one function and reports. One undo step."""

    bl_options = {"REGISTER", "UNDO"}
    fields: ClassVar[dict[str, object]] = {}
    # Raises ColorwayError while the operator cannot run: the tooltip of its gray button.
    needs: ClassVar[Callable[..., object]] = staticmethod(lambda context: None)

    def run(self, context: Context) -> str | None:
        """Does the work, and returns what to tell the user."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        try:
            cls.needs(context)
        except ColorwayError as error:
            cls.poll_message_set(str(error))
            return False
        return True

    def execute(self, context: Context) -> Status:
        return self.attempt(context, lambda: self.run(context))

    def attempt(self, context: Context, work: Callable[[], str | None]) -> Status:
        is_step = "UNDO" in self.bl_options
        try:
            step = covering_materials(context, self.bl_label) if is_step else nullcontext()
            with step, syncing_once():
                message = work()
        except ColorwayError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        if message:
            self.report({"INFO"}, message)
        redraw(context)
        return {"FINISHED"}


class Dialog(Action):
    """Asks for its fields first."""

    def invoke(self, context: Context, event: Event) -> Status:
        return context.window_manager.invoke_props_dialog(self, confirm_text=self.bl_label)


class OpenFile(Action):
    """Asks for a file, unless one was dropped."""

    filepath: str = field(props.StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"}))

    @property
    def path(self) -> Path:
        return Path(bpy.path.abspath(self.filepath))

    def invoke(self, context: Context, event: Event) -> Status:
        if self.properties.is_property_set("filepath"):
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}


class SaveFile(OpenFile):
    """Asks where to save. The file browser warns before it replaces the chosen file."""

    bl_options = {"REGISTER"}
    fields = {"check_existing": props.BoolProperty(default=True, options={"HIDDEN"})}
    suffixes: ClassVar[tuple[str, ...]] = ()  # The first is the default.

    def file_stem(self, context: Context) -> str:
        return "colorway"

    def invoke(self, context: Context, event: Event) -> Status:
        self.filepath = bpy.path.clean_name(self.file_stem(context)) + self.suffixes[0]
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: Context) -> bool:
        # While the browser is open, so that its warning is about the file that will be written.
        if Path(self.filepath).suffix.lower() in self.suffixes:
            return False
        self.filepath += self.suffixes[0]
        return True


def only(suffixes: tuple[str, ...]) -> dict[str, object]:
    """The field that filters a file browser."""
    glob = ";".join(f"*{suffix}" for suffix in suffixes)
    return {"filter_glob": props.StringProperty(default=glob, options={"HIDDEN"})}


def only_images() -> dict[str, object]:
    """The fields that filter a file browser by Blender's own list of image formats."""
    return {k: hidden(props.BoolProperty, default=True) for k in ("filter_image", "filter_folder")}


def write_files(files: Mapping[Path, bytes]) -> None:
    """All or none, and never over an image that this .blend reads."""
    with Outputs(images.files_in_use()) as outputs:
        for path, data in files.items():
            outputs.write(path, data)


def button(
    layout: UILayout, operator: str, text: str | None = None, icon: str = "NONE", **fields: object
) -> None:
    made = layout.operator(f"colorway.{operator}", text=text, icon=icon)
    for name, value in fields.items():
        setattr(made, name, value)


def large_button(layout: UILayout, operator: str, icon: str) -> None:
    """For the next step of the main job."""
    row = layout.row()
    row.scale_y = 1.4
    button(row, operator, icon=icon)


def passed(context: Context, name: str) -> Any:
    """What the row that opened a menu has put in the context: a swatch or a parameter's name."""
    return getattr(context, f"colorway_{name}")


def region_size(context: Context) -> tuple[float, float]:
    """In pixels at an interface scale of 1."""
    assert context.region
    scale = context.preferences.system.ui_scale or 1
    return context.region.width / scale, context.region.height / scale


def paragraph(layout: UILayout, context: Context, text: str, icon: str = "NONE") -> None:
    """Labels do not wrap by themselves."""
    width, column = region_size(context)[0], layout.column(align=True)
    column.scale_y = 0.8
    for k, line in enumerate(textwrap.wrap(text, max(12, int((width - 85) / 6)))):
        column.label(text=line, icon=icon if k == 0 or icon == "NONE" else "BLANK1")


def redraw(context: Context) -> None:
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            if area.type in EDITORS:
                area.tag_redraw()


def counted(count: int, thing: str) -> str:
    return f"{count} {thing}{'' if count == 1 else 's'}"
