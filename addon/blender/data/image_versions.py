"""Tells when a copy of an image's pixels is out of date. Blender keeps no such number."""

from collections.abc import Hashable
from itertools import count

import bpy
from bpy.types import Depsgraph, Image

_numbers = count()
_versions: dict[int, int] = {}  # Of the images that were asked about, by `session_uid`.


def stamp(image: Image) -> str:
    """Changes with the image's file and tags, and still holds after the .blend is reopened.

    Unsaved strokes leave no trace in it but `is_dirty`.
    """
    packed = [each.packed_file.size for each in image.packed_files if each.packed_file]
    made = (*image.generated_color, image.generated_type, image.generated_width)
    return repr((image.source, image.filepath_raw, packed, made, image.is_dirty, image.alpha_mode))


def version(image: Image) -> Hashable:
    """Changes with every stroke and reload too, but holds only until the file is closed."""
    if image.session_uid not in _versions:
        _versions[image.session_uid] = next(_numbers)
    return _versions[image.session_uid], stamp(image), image.size[:], image.colorspace_settings.name


def note(depsgraph: Depsgraph) -> set[Image]:
    """After an update. Returns the images that were painted on, reloaded or replaced."""
    updated = depsgraph.id_type_updated
    if not (updated("IMAGE") or (_versions and updated("MATERIAL"))):
        return set()
    listed = (update.id.original for update in depsgraph.updates)
    changed = {block for block in listed if isinstance(block, Image)}
    # Strokes on an image that no object shows name no image.
    if updated("IMAGE") and not changed and not updated("NODETREE"):
        changed = {image for image in bpy.data.images if image.is_dirty}
    known = (image for image in bpy.data.images if image.session_uid in _versions)
    freed = [image for image in known if not image.has_data]  # That is all that a reload does.
    for image in (*changed, *freed):
        _versions.pop(image.session_uid, None)
    return changed


def forget() -> None:
    _versions.clear()
