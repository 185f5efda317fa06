"""Clicking parts of a model, and changing a swatch's record.

Each function works on the stack's selected Paint Regions layer or else its last one, and on the
layers that other materials share with it. `objects` are those that the user is working on.
"""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bpy.types import Object

from ...arrays import Array
from ..material.layer_nodes import LayerNode
from ..material.stack import Stack
from .eyedropper import Hit, Place

PartClick = Hit
Mode = Literal["select", "add", "remove"]


class Highlight(NamedTuple):
    """What to draw for a part, on the model as it is posed and on the stack's texture."""

    triangles: Array  # (n, 3, 3) in world space: the faces that it has whole.
    points: Array  # (m, 3) in world space: where it has only some of a face.
    uv_triangles: Array  # (k, 3, 2)
    uv_points: Array  # (j, 2)
    swatch_id: int | None  # None if a click would make a new swatch.


def hovered(stack: Stack, objects: Sequence[Object], place: Place, size: int = 0) -> Highlight:
    """What a plain click would select or make. `size` is in steps of the wheel, for a new part."""
    raise NotImplementedError


def highlight(stack: Stack, swatch_id: int) -> Highlight:
    """Where a part is now."""
    raise NotImplementedError


def click(
    stack: Stack,
    objects: Sequence[Object],
    place: Place,
    mode: Mode = "select",
    swatch_id: int | None = None,
    size: int = 0,
) -> int:
    """Returns the id of the swatch that is selected afterwards.

    "select" makes a swatch if the place has none, and a layer if the stack has none. "add" and
    "remove" change the part `swatch_id`, or else the selected one.
    """
    raise NotImplementedError


def resize(stack: Stack, objects: Sequence[Object], swatch_id: int, steps: int) -> None:
    """Grows a part or, below 0, shrinks it."""
    raise NotImplementedError


def add_faces(stack: Stack, objects: Sequence[Object], swatch_id: int) -> int:
    """Gives a part the selected faces, in any mode. Returns how many there are."""
    raise NotImplementedError


def remove_faces(stack: Stack, objects: Sequence[Object], swatch_id: int) -> int:
    raise NotImplementedError


def rename(stack: Stack, swatch_id: int, name: str) -> None:
    raise NotImplementedError


def follow_paint(stack: Stack, swatch_id: int) -> None:
    """In the active colorway, the part gives up its own color."""
    raise NotImplementedError


def remove_swatch(stack: Stack, swatch_id: int) -> None:
    raise NotImplementedError


def selected_swatch(layer: LayerNode) -> int | None:
    """Its id. `layer.settings.swaps` has an entry for each swatch, in the order of the value.

    A panel can show their `name`, `locked`, `softness` and `new_name`; each also has its `id`.
    """
    raise NotImplementedError


def select_swatch(stack: Stack, swatch_id: int | None) -> None:
    raise NotImplementedError
