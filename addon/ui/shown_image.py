"""Keeps the Image Editor on the art when a new texture takes the place of the one that it shows.

Undo does not reach the editors, so one that shows the new texture would be left empty.
"""

import bpy
from bpy.app import handlers
from bpy.types import Context, Image, SpaceImageEditor

from ..blender.data.hooks import Hooks

# Images go by their `session_uid` here, which lasts across an undo.
_replaced: dict[int, int] = {}  # The old image, by the new one.
_shown_before: dict[int, int] = {}  # By the editor's address.
_existed: set[int] = set()


def shown_id(context: Context) -> int:
    space = context.space_data
    return space.image.session_uid if isinstance(space, SpaceImageEditor) and space.image else 0


def show_instead(context: Context, image: Image | None, old: int) -> None:
    """`old` is the `shown_id` from before the image was made."""
    space = context.space_data
    if image and isinstance(space, SpaceImageEditor) and image.session_uid != old:
        _replaced[image.session_uid] = old
        _show(space, image)


def _show(space: SpaceImageEditor, image: Image) -> None:
    """At the same zoom. Blender would show a new image at 1:1."""
    if space.image != image:
        zoom = space.zoom_percentage
        space.image = image
        space.zoom_percentage = zoom


def _editors() -> list[SpaceImageEditor]:
    spaces = (space for screen in bpy.data.screens for k in screen.areas for space in k.spaces)
    return [space for space in spaces if isinstance(space, SpaceImageEditor)] if _replaced else []


def _before_undo(*_: object) -> None:
    _shown_before.clear()
    _shown_before.update({k.as_pointer(): k.image.session_uid for k in _editors() if k.image})
    _existed.clear()
    _existed.update(image.session_uid for image in bpy.data.images)


def _after_undo(*_: object) -> None:
    images = {image.session_uid: image for image in bpy.data.images}
    for space in _editors():
        older = newer = _shown_before.get(space.as_pointer(), 0)
        while older and older not in images:
            older = _replaced.get(older, 0)
        line = {newer} if newer else set()
        for new, old in _replaced.items():  # A redo brings back those that came after it.
            if old in line:
                line.add(new)
        returned = (line & images.keys()) - _existed
        if wanted := max(returned, default=older):
            _show(space, images[wanted])


_HOOKS = Hooks(
    (_before_undo, handlers.undo_pre, handlers.redo_pre),
    (_after_undo, handlers.undo_post, handlers.redo_post),
)


def register() -> None:
    _HOOKS.add()


def unregister() -> None:
    _HOOKS.remove()
    _replaced.clear()
