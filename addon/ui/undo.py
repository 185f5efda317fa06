"""Makes our operators undoable in Edit Mode and the paint modes.

An undo step in those modes holds only the mesh or the image. Blender adds a snapshot of everything
else to it only if a data-block has come or gone since the last one.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy
from bpy.types import Context


@contextmanager
def covering_materials(context: Context, label: str) -> Iterator[None]:
    """The undo step that follows this block takes back what it did to materials, in any mode."""
    if context.mode == "OBJECT" or bpy.app.background:
        yield
        return
    _ask_for_snapshot()  # Of the swatches that were changed in this mode, which undo must keep.
    bpy.ops.ed.undo_push(message=f"Before {label}")
    yield
    _ask_for_snapshot()


def _ask_for_snapshot() -> None:
    bpy.data.palettes.remove(bpy.data.palettes.new("Undo"))
