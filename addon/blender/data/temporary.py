"""Changes to the open file that last only as long as a `with` block."""

import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Self, TypeVar

import bpy
from bpy.types import ID, Collection, Image, Object, Scene, SpaceImageEditor

from ...parallel import wait_for_background
from .changes import quietly

T = TypeVar("T", bound=ID)


class Temporary(ExitStack):
    """Undoes everything in reverse order, also after a failure."""

    def __enter__(self) -> Self:
        self.enter_context(quietly())
        # Blender points Image Editors at the image that Cycles bakes to, which is ours to remove.
        for window in bpy.context.window_manager.windows:
            for space in (area.spaces.active for area in window.screen.areas):
                if isinstance(space, SpaceImageEditor) and space.image:
                    self.callback(_show, space, space.image)
        return self

    def set(self, owner: object, name: str, value: object) -> None:
        before = getattr(owner, name)
        if before != value:
            setattr(owner, name, value)
            self.callback(setattr, owner, name, before)

    def block(self, block: T) -> T:
        """A new data-block, to be removed again."""
        self.callback(bpy.data.batch_remove, [block])
        return block

    def folder(self) -> Path:
        return Path(self.enter_context(tempfile.TemporaryDirectory(prefix="colorway-")))

    def collection(self, objects: Iterable[Object]) -> Collection:
        """Exporters take one, which leaves the selection alone and includes what is hidden."""
        context = bpy.context
        collection = self.block(bpy.data.collections.new("Colorway Export"))
        context.scene.collection.children.link(collection)
        for obj in objects:
            collection.objects.link(obj)
            self.set(obj, "hide_viewport", False)
        return collection

    def scene(self, *objects: Object) -> Scene:
        """Operators now see a new scene, with just these objects, selected."""
        context = bpy.context
        scene = self.block(bpy.data.scenes.new("Colorway"))
        scene.frame_current = context.scene.frame_current
        layer = scene.view_layers[0]
        for obj in objects:
            scene.collection.objects.link(obj)
            obj.hide_viewport = obj.hide_render = obj.hide_select = False
            obj.select_set(True, view_layer=layer)
        active = layer.objects.active = objects[0]
        # An operator reads an overridden context without Python's lock if any thread holds that
        # lock. So Blender 4.5 crashes now and then if another thread runs Python meanwhile.
        wait_for_background()
        self.enter_context(
            context.temp_override(
                scene=scene,
                view_layer=layer,
                object=active,
                active_object=active,
                selected_objects=list(objects),
                selected_editable_objects=list(objects),
            )
        )
        return scene


def _show(editor: SpaceImageEditor, image: Image) -> None:
    if editor.image != image:
        editor.image = image


@contextmanager
def object_mode() -> Iterator[None]:
    """In Edit Mode a mesh's own arrays are stale, and what is written to them is lost."""
    context = bpy.context
    active = context.view_layer.objects.active
    if active is None or active.mode == "OBJECT":
        yield
        return
    mode, objects = active.mode, list(context.view_layer.objects)
    selected = [obj for obj in objects if obj.select_get()]
    in_mode = [obj for obj in objects if obj.mode == mode]
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        for obj in objects:  # Those that are selected enter the mode together.
            obj.select_set(obj in in_mode)
        bpy.ops.object.mode_set(mode=mode)
        for obj in objects:
            obj.select_set(obj in selected)
