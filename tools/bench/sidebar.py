"""Runs the Python of one redraw of the side panel, in a Blender that has no window.

It makes the calls that Blender makes: each panel's `poll` and headers, `draw` of those that start
open, the rows of lists that are in view, and each button's `poll`. Blender's own work, laying the
buttons out and painting them, is not done.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from types import SimpleNamespace
from unittest import mock

import bpy
from bpy.types import Context, Panel
from colorway.addon.ui import base, swatch_list

_SIZE = 280, 1000  # In pixels. The list of swatches then shows 20 rows.
_SHOWN = 1 << 30  # The flag of a list's row that passes its filter.


class _Layout:
    """Takes the place of a `UILayout`, which only a window can make."""

    def __getattr__(self, name: str) -> object:
        return lambda *args, **more: self

    def prop(self, data: object, name: str, **more: object) -> None:
        getattr(data, name)  # Some of ours have Python behind them.

    def operator(self, name: str, **more: object) -> SimpleNamespace:
        group, _, own = name.partition(".")
        getattr(getattr(bpy.ops, group), own).poll()
        return SimpleNamespace()

    def template_list(
        self, kind: str, id: str, data: object, name: str, *active: object, rows: int, **more: int
    ) -> None:
        code, entries = vars(getattr(bpy.types, kind)), getattr(data, name)
        state = SimpleNamespace(filter_name="", bitflag_filter_item=_SHOWN, list_id=id)
        flags = [_SHOWN] * len(entries)
        if "filter_items" in code:
            flags = code["filter_items"](state, bpy.context, data, name)[0]
        for index in [k for k, flag in enumerate(flags) if flag][:rows]:
            given = state, bpy.context, self, data, entries[index], 0, *active, index
            code["draw_item"](*given[: code["draw_item"].__code__.co_argcount])


@contextmanager
def in_sidebar() -> Iterator[None]:
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == "UI")
    size = mock.patch.object(swatch_list, "region_size", lambda context: _SIZE)
    with size, bpy.context.temp_override(window=window, area=area, region=region):
        yield


def redraw(context: Context, parent: str = "") -> None:
    for panel in base.classes:
        is_ours = issubclass(panel, Panel) and panel.bl_region_type == "UI"
        if not is_ours or panel.bl_space_type != "VIEW_3D":
            continue
        if getattr(panel, "bl_parent_id", "") != parent:
            continue
        if hasattr(panel, "poll") and not panel.poll(context):
            continue
        is_open = "DEFAULT_CLOSED" not in getattr(panel, "bl_options", ())
        for name in ("draw_header_preset", "draw_header", *["draw"] * is_open):
            if hasattr(panel, name):
                getattr(panel, name)(SimpleNamespace(layout=_Layout()), context)
        if is_open:
            redraw(context, panel.__name__)
