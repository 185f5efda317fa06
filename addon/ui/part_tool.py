"""The tool for clicking parts, on the model or in the Image Editor."""

from collections.abc import Callable
from contextlib import suppress

import bpy
from bpy.types import Context, Event, Object, SpaceImageEditor, SpaceView3D

from ..blender.edit import eyedropper, parts
from ..blender.material.stack import Stack
from ..blender.preview.hatching import HOVERED, SELECTED, Hatching
from ..errors import ColorwayError
from . import context as where
from .base import Action, Status, redraw, registered
from .part_operators import selected_part
from .pointer import Pointer
from .swatch_operators import need_stacked_swatches
from .undo import covering_materials

_KEYS = (
    "Click: Select a Part      Shift Click: Add to It      Ctrl Click: Take Away      "
    "Wheel on the Selected Part: Grow or Shrink      Esc, Right Click: Done"
)
_STEPS = {"WHEELUPMOUSE": 1, "WHEELDOWNMOUSE": -1}
_MODIFIERS = ("LEFT_SHIFT", "RIGHT_SHIFT", "LEFT_CTRL", "RIGHT_CTRL", "OSKEY")
_STEP_NAMES = {"select": "Select Part", "add": "Add to Part", "remove": "Take from Part"}
_STILL = 8  # In pixels. A hand that turns the wheel moves the mouse a little.


class _Shown:
    """What the running tool draws."""

    hovered: Hatching | None = None
    selected: Hatching | None = None
    is_ending = False


def is_running(context: Context) -> bool:
    return bool(context.window and "COLORWAY_OT_click_parts" in context.window.modal_operators)


@registered
class ClickParts(Action):
    """Click the model or its texture to give a part its own swatch, or to select the one it has.
    Shift-click adds to the part, Ctrl-click takes away, and the wheel grows and shrinks it"""

    bl_idname, bl_label = "colorway.click_parts", "Click Parts"
    # Each click is an undo step. Undo may come between two events, so nothing of the file is kept.
    bl_options = set()
    needs = staticmethod(need_stacked_swatches)

    def run(self, context: Context) -> None:
        raise ColorwayError("This tool needs a mouse; scripts call colorway.pick_part")

    def invoke(self, context: Context, event: Event) -> Status:
        _Shown.is_ending = is_running(context)
        if _Shown.is_ending:
            return {"CANCELLED"}
        self._wheel_at: tuple[int, int] | None = None
        self._show_keys(context, False)
        context.window_manager.modal_handler_add(self)
        redraw(context)
        return {"RUNNING_MODAL"}

    def modal(self, context: Context, event: Event) -> Status:
        pointer, is_press = Pointer.of(context, event), event.value == "PRESS"
        enders = ("ESC", "RET", "NUMPAD_ENTER", "RIGHTMOUSE") if pointer else ("ESC",)
        is_asked = is_press and event.type in enders
        if is_asked or _Shown.is_ending or not self.poll(context):
            self.cancel(context)
            return {"FINISHED"} if is_asked else {"FINISHED", "PASS_THROUGH"}
        if pointer and is_press and self._handles(context, event, pointer):
            _hide(context)
            _hover(context, event, pointer)
            return {"RUNNING_MODAL"}
        if event.type == "MOUSEMOVE" or event.type in _MODIFIERS:
            self._show_keys(context, pointer is not None)
            _hover(context, event, pointer)
        elif is_press:
            _hide(context)  # It may undo a click, or move the model.
        return {"PASS_THROUGH"}

    def cancel(self, context: Context) -> None:
        assert context.window and context.workspace
        context.window.cursor_modal_restore()
        context.workspace.status_text_set(None)
        _hide(context)
        redraw(context)

    def _show_keys(self, context: Context, can_click: bool) -> None:
        """Again and again, since orbiting the view takes both away."""
        assert context.window and context.workspace
        context.workspace.status_text_set(_KEYS)
        if can_click:
            context.window.cursor_modal_set("PAINT_CROSS")
        else:
            context.window.cursor_modal_restore()

    def _handles(self, context: Context, event: Event, pointer: Pointer) -> bool:
        if event.alt:  # Some keymaps navigate with it.
            return False
        if event.type == "LEFTMOUSE":
            return self._click(context, event, pointer)
        return event.type in _STEPS and self._turn_wheel(context, event, pointer)

    def _click(self, context: Context, event: Event, pointer: Pointer) -> bool:
        self._wheel_at = None
        try:
            target = _target(context, pointer)
        except ColorwayError as error:
            if pointer.is_near_gizmos(context):
                return False
            self.report({"WARNING"}, str(error))
            return True
        mode = _mode(event)
        self._step(context, _STEP_NAMES[mode], lambda: parts.click(*target, mode))
        return True

    def _turn_wheel(self, context: Context, event: Event, pointer: Pointer) -> bool:
        """Away from the selected part it zooms. A part that shrinks from under it stays in hand."""
        stack, layer = need_stacked_swatches(context)
        part, (x, y) = selected_part(layer), pointer.point
        if part is None:
            return False
        last = self._wheel_at
        is_held = last is not None and max(abs(x - last[0]), abs(y - last[1])) <= _STILL
        with suppress(ColorwayError):
            is_held = is_held or parts.hovered(*_target(context, pointer)).swatch_id == part.id
        self._wheel_at = pointer.point if is_held else None
        if is_held:
            objects, steps = where.layer_objects(context), _STEPS[event.type]
            name = "Grow Part" if steps > 0 else "Shrink Part"
            self._step(context, name, lambda: parts.resize(stack, objects, part.id, steps))
        return is_held

    def _step(self, context: Context, name: str, work: Callable[[], object]) -> None:
        try:
            with covering_materials(context, name):
                work()
        except ColorwayError as error:
            self.report({"WARNING"}, str(error))
        else:
            bpy.ops.ed.undo_push(message=name)
            redraw(context)


def _mode(event: Event) -> parts.Mode:
    return "remove" if event.ctrl or event.oskey else "add" if event.shift else "select"


def _target(context: Context, pointer: Pointer) -> tuple[Stack, list[Object], eyedropper.Place]:
    stack = need_stacked_swatches(context)[0]
    under, place = pointer.place(context, stack)
    if under.material not in where.layer_materials(context):
        raise ColorwayError("That has other swatches; select it, and press Find Colors")
    return under, where.layer_objects(context), place


def _hover(context: Context, event: Event, pointer: Pointer | None) -> None:
    """Off the model nothing is hatched, so that the colors can be judged."""
    if pointer is None:
        _hide(context)
        return
    try:
        stack, objects, place = _target(context, pointer)
        image = stack.image.session_uid if stack.image else 0
        part = selected_part(need_stacked_swatches(context)[1])
        if part and not _Shown.selected:
            _Shown.selected = Hatching(parts.highlight(stack, part.id), SELECTED, image)
        found = None if _mode(event) == "remove" else parts.hovered(stack, objects, place)
    except ColorwayError:
        _hide(context)
        return
    is_new = found and not (part and found.swatch_id == part.id)
    _Shown.hovered = Hatching(found, HOVERED, image) if found and is_new else None
    _redraw_views(context)


def _hide(context: Context) -> None:
    if _Shown.hovered or _Shown.selected:
        _Shown.hovered = _Shown.selected = None
        _redraw_views(context)


def _redraw_views(context: Context) -> None:
    """Without their side panels, which take longer to draw."""
    for area in context.screen.areas if context.screen else ():
        for region in area.regions if area.type in ("VIEW_3D", "IMAGE_EDITOR") else ():
            if region.type == "WINDOW":
                region.tag_redraw()


def _draw() -> None:
    for hatching in filter(None, (_Shown.selected, _Shown.hovered)):
        with suppress(ColorwayError):  # The driver cannot build the shader. Clicks still work.
            hatching.draw(bpy.context)


_handlers: dict[type[SpaceView3D] | type[SpaceImageEditor], object] = {}


def register() -> None:
    for space in (SpaceView3D, SpaceImageEditor):
        _handlers[space] = space.draw_handler_add(_draw, (), "WINDOW", "POST_VIEW")


def unregister() -> None:
    _Shown.hovered = _Shown.selected = None
    while _handlers:
        space, handler = _handlers.popitem()
        space.draw_handler_remove(handler, "WINDOW")
