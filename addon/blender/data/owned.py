"""Our data-blocks. They are known by a custom property and a format number, never by name."""

from collections.abc import Iterator
from typing import TypeVar

import bpy
from bpy.types import ID, Image, NodeTree

from ...errors import ColorwayError

FORMAT = 2
T = TypeVar("T", bound=ID)

# Node groups.
LAYER, MATH, SEARCH, ADAPTER, RECORD = "layer", "math", "search", "adapter", "record"
# Images that are derived data.
TABLE, EXACT, SHARES = "table", "twin", "shares"
# Texts: see holders.py.
HOLDER = "holder"
# The user's results: never swept away.
BAKED, MASK = "baked", "mask"

_SWEPT = {LAYER, MATH, SEARCH, ADAPTER, RECORD, TABLE, EXACT, SHARES, HOLDER}


def mark(block: T, kind: str) -> T:
    block["colorway_kind"] = kind
    block["colorway_format"] = FORMAT
    return block


def unmark(block: ID) -> None:
    for key in [key for key in block.keys() if key.startswith("colorway_")]:  # noqa: SIM118
        del block[key]


def kind(block: ID | None) -> str | None:
    return None if block is None else block.get("colorway_kind")


def format_of(block: ID) -> int:
    return int(block.get("colorway_format", FORMAT))


def is_newer(block: ID) -> bool:
    return format_of(block) > FORMAT


def check_format(block: ID) -> None:
    if is_newer(block):
        raise ColorwayError(f"'{block.name}' was made by a newer Colorway; update the add-on")


def check_editable(block: ID) -> None:
    original = block.override_library.reference if block.override_library else None
    library = block.library or (original and original.library)
    if library:
        raise ColorwayError(f"'{block.name}' is linked from {library.name}; make it local first")


def new_group(name: str, group_kind: str) -> NodeTree:
    return mark(bpy.data.node_groups.new(name, "ShaderNodeTree"), group_kind)


def groups(group_kind: str) -> Iterator[NodeTree]:
    """Those that we may change."""
    return (tree for tree in bpy.data.node_groups if kind(tree) == group_kind and _is_ours(tree))


def images(image_kind: str) -> Iterator[Image]:
    return (image for image in bpy.data.images if kind(image) == image_kind and _is_ours(image))


def _is_ours(block: ID) -> bool:
    return not block.library and not is_newer(block)


def sweep() -> None:
    """Removes our groups, holders and derived images that nothing uses any more."""
    while unused := [
        block
        for block in (*bpy.data.node_groups, *bpy.data.images, *bpy.data.texts)
        if not block.users and kind(block) in _SWEPT and _is_ours(block)
    ]:
        bpy.data.batch_remove(unused)
