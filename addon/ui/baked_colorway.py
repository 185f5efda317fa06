"""Which colorway a baked model wears, and choosing another in the list."""

import bpy
from bpy import props
from bpy.types import Material, WindowManager

from ..blender.data.saved import live_of
from ..blender.material.colorways import Colorways
from . import context as where

ROW = "colorway_baked_row"  # On the window manager: the list's active row while a bake shows.


def baked_name(bake: Material) -> str:
    """Empty if the list has no such colorway, or no longer."""
    from ..blender.bake.ownership import Role

    colorways = Colorways.of(live_of(bake))
    name = Role.read(bake).colorway if "colorway_variant" in bake else ""
    return name if colorways and name in colorways.names else ""


def _row(_: WindowManager) -> int:
    bake = where.shown_bake(bpy.context)
    name = baked_name(bake) if bake else ""
    return where.need_colorways(bpy.context).names.index(name) if name else -1


def _choose(manager: WindowManager, index: int) -> None:
    if index != _row(manager):
        name = where.need_colorways(bpy.context).names[index]
        operators = getattr(bpy.ops, "colorway")  # noqa: B009 (The stubs know only Blender's own.)
        operators.back_to_live("EXEC_DEFAULT", True, colorway=name)  # True makes it an undo step.


def register() -> None:
    tip = "The colorway that is baked. Choosing another goes back to the live stack, and shows it"
    row = props.IntProperty(name="Colorway", description=tip, get=_row, set=_choose)
    setattr(WindowManager, ROW, row)


def unregister() -> None:
    delattr(WindowManager, ROW)
