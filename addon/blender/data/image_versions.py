"""Tells when a copy of an image's pixels is out of date. Blender keeps no such number."""

from collections.abc import Hashable
from itertools import count
from typing import Any

import bpy

_numbers = count()
_versions: dict[int, int] = {}  # Of the images that were asked about, by `session_uid`.


def version(image: Any) -> Hashable:
    if image.session_uid not in _versions:
        _versions[image.session_uid] = next(_numbers)
    tags = image.colorspace_settings.name, image.alpha_mode
    return _versions[image.session_uid], image.size[:], image.filepath_raw, image.is_dirty, tags


def note(depsgraph: Any, listed: list[Any]) -> None:
    """After an update that lists these data-blocks."""
    updated = depsgraph.id_type_updated
    if not _versions or not (updated("IMAGE") or updated("MATERIAL")):
        return
    named = {block.session_uid for block in listed if isinstance(block, bpy.types.Image)}
    # Strokes on an image that no object shows name no image. A reload only frees the pixels.
    painted = updated("IMAGE") and not named and not updated("NODETREE")
    for image in bpy.data.images:
        if image.session_uid in named or not image.has_data or (painted and image.is_dirty):
            _versions.pop(image.session_uid, None)


def forget() -> None:
    _versions.clear()
