"""Exact copies: our own data-blocks of a user's image, tagged so that shaders read its texels.

The user's image is never changed. Where its tags would make a shader read something else than
the bake does, nodes sample such a copy instead, which is kept in step with it.
"""

import numpy as np
from bpy.types import Image

from ...cache import Recent
from ...color.pixels import is_opaque
from ...errors import ColorwayError
from ..data import images, owned, working_space
from ..data.image_versions import stamp, version

_see_through: Recent[bool] = Recent(1024)


def _is_darkened(image: Image) -> bool:
    """Whether Cycles and EEVEE would multiply some texel's color by its alpha."""
    if image.alpha_mode != "STRAIGHT" or image.depth not in (16, 32, 64, 128):
        return False
    return _see_through.get(image.session_uid, lambda: _has_soft_alpha(image), version(image))


def _has_soft_alpha(image: Image) -> bool:
    try:
        return not all(is_opaque(images.read_pixels(image, tile)) for tile in images.tiles(image))
    except ColorwayError:
        return False


def _needs_copy(image: Image, raw: bool, as_srgb: bool) -> bool:
    is_data = image.colorspace_settings.is_data
    if raw:
        return not is_data and (images.is_srgb(image) or not image.is_float)
    if _is_retagged(image, as_srgb):
        return bool(image.size[0])
    return not is_data and _is_darkened(image)


def _is_retagged(image: Image, as_srgb: bool) -> bool:
    return as_srgb and not image.is_float and not images.is_srgb(image)


def readable(image: Image, raw: bool = False, as_srgb: bool = True) -> Image:
    """The image itself if a shader reads it right, as color or as raw values, else its copy.

    Without `as_srgb`, an 8-bit image keeps its color space.
    """
    if not _needs_copy(image, raw, as_srgb):
        return image
    own = image.colorspace_settings.name
    space = working_space.srgb_name() if _is_retagged(image, as_srgb) else own
    for copy in owned.images(owned.EXACT):
        if copy.get("colorway_of") != image or copy["colorway_raw"] != raw:
            continue
        if copy["colorway_stamp"] != stamp(image):
            _retire(copy)
        elif raw or image.is_float or copy.colorspace_settings.name == space:
            return copy
    return _make(image, raw, space)


def _make(image: Image, raw: bool, space: str) -> Image:
    if image.is_dirty and image.source != "TILED":  # `copy` would lose the unsaved strokes.
        copy = images.new_image(image.name, images.read_pixels(image), raw)
    else:
        copy = image.copy()
        copy.use_fake_user = False
        copy.alpha_mode = "NONE" if image.alpha_mode == "NONE" else "CHANNEL_PACKED"
    if raw:
        copy.colorspace_settings.is_data = True
    elif not image.is_float:
        copy.colorspace_settings.name = space
    owned.unmark(copy)
    copy.name = f".{image.name}"
    copy["colorway_of"], copy["colorway_raw"], copy["colorway_stamp"] = image, raw, stamp(image)
    return owned.mark(copy, owned.EXACT)


def _retire(copy: Image) -> None:
    """The next sync makes a new one in its place."""
    del copy["colorway_of"]


def refresh(changed: set[Image] | None = None) -> None:
    """Retires the copies of images that were painted on, reloaded or replaced."""
    for copy in list(owned.images(owned.EXACT)):
        image = copy.get("colorway_of")
        if image is None or not copy.users or not (changed is None or image in changed):
            continue
        if copy["colorway_stamp"] != stamp(image) or (image.has_data and not _same(image, copy)):
            _retire(copy)


def _same(image: Image, copy: Image) -> bool:
    if not image.is_dirty and not copy.has_data:
        return True
    try:
        return np.array_equal(images.read_pixels(image), images.read_pixels(copy))
    except ColorwayError:
        return True
