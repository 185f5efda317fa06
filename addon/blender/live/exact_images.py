"""Twins: our own data-blocks of a user's image, tagged so that shaders read it exactly.

The user's image is never changed. Where its tags would make a shader read something else than
the bake does, nodes sample a twin instead, which is kept in step with it.
"""

from typing import Any

import numpy as np

from ...color.pixels import is_opaque
from ...errors import ColorwayError
from ..data import images, owned, working_space
from ..data.images import Image

_see_through: dict[int, tuple[str, bool]] = {}


def forget() -> None:
    _see_through.clear()


def _stamp(image: Any) -> str:
    """Changes with the image's file. Unsaved strokes leave no trace but `is_dirty`."""
    packed = [each.packed_file.size for each in image.packed_files]
    made = (*image.generated_color, image.generated_type, image.generated_width)
    return repr((image.source, image.filepath_raw, packed, made, image.is_dirty, image.alpha_mode))


def _is_darkened(image: Image) -> bool:
    """Whether Cycles and EEVEE would multiply some texel's color by its alpha."""
    if image.alpha_mode != "STRAIGHT" or image.depth not in (16, 32, 64, 128):
        return False
    stamp, found = _see_through.get(image.session_uid, ("", False))
    if stamp != _stamp(image):
        try:
            found = not all(is_opaque(images.read_pixels(image, t)) for t in images.tiles(image))
        except ColorwayError:
            found = False
        _see_through[image.session_uid] = _stamp(image), found
    return found


def needs_twin(image: Image, raw: bool) -> bool:
    is_data = image.colorspace_settings.is_data
    if raw:
        return not is_data and (images.is_srgb(image) or not image.is_float)
    if image.is_float:
        return not is_data and _is_darkened(image)
    return bool(image.size[0]) and (not images.is_srgb(image) or _is_darkened(image))


def readable(image: Image, raw: bool = False) -> Image:
    """The image itself if a shader reads it right, as color or as raw values, else its twin."""
    if not needs_twin(image, raw):
        return image
    for twin in owned.images(owned.TWIN):
        if twin.get("colorway_of") == image and twin["colorway_raw"] == raw:
            if twin["colorway_stamp"] == _stamp(image):
                return twin
            _retire(twin)
    return _make(image, raw)


def _make(image: Any, raw: bool) -> Image:
    if image.is_dirty and image.source != "TILED":  # A copy would lack the unsaved strokes.
        twin: Any = images.new_image(image.name, images.read_pixels(image), raw)
    else:
        twin = image.copy()
        twin.use_fake_user = False
        if raw:
            twin.colorspace_settings.is_data = True
        elif not image.is_float:
            twin.colorspace_settings.name = working_space.srgb_name()
        twin.alpha_mode = "NONE" if image.alpha_mode == "NONE" else "CHANNEL_PACKED"
    owned.unmark(twin)
    twin.name = f".{image.name}"
    twin["colorway_of"], twin["colorway_raw"], twin["colorway_stamp"] = image, raw, _stamp(image)
    return owned.mark(twin, owned.TWIN)


def _retire(twin: Any) -> None:
    """The next sync makes a new one in its place."""
    del twin["colorway_of"]


def refresh(changed: set[Image] | None = None) -> None:
    """Retires the twins of images that were painted on, reloaded or replaced."""
    for twin in list(owned.images(owned.TWIN)):
        image = twin.get("colorway_of")
        if image is None or not twin.users or not (changed is None or image in changed):
            continue
        if twin["colorway_stamp"] != _stamp(image) or (image.has_data and not _same(image, twin)):
            _retire(twin)
    for image in changed or ():
        _see_through.pop(image.session_uid, None)


def _same(image: Image, twin: Image) -> bool:
    if not image.is_dirty and not twin.has_data:
        return True
    try:
        return np.array_equal(images.read_pixels(image), images.read_pixels(twin))
    except ColorwayError:
        return True
