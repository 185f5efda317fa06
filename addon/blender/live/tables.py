"""A formula's tables as packed float images."""

import zlib

import bpy
import numpy as np
from bpy.types import Image
from numpy.typing import NDArray

from ..data import owned


def update(image: Image | None, table: NDArray[np.float32], name: str) -> Image:
    """An image that holds the table: the given one, unless there is none of the right size."""
    rows, columns = table.shape[:2]
    if image is None or tuple(image["colorway_size"]) != (columns, rows):
        image = bpy.data.images.new(
            name, columns, rows, alpha=True, float_buffer=True, is_data=True
        )
        image.alpha_mode = "CHANNEL_PACKED"
        image.use_half_precision = False
        owned.mark(image, owned.TABLE)["colorway_size"] = columns, rows
    table = np.ascontiguousarray(table)
    stamp = f"{zlib.crc32(table.data):x}{zlib.adler32(table.data):x}"
    if image.get("colorway_stamp") != stamp:
        image.pixels.foreach_set(table.reshape(-1))
        image.pack()  # After every edit, or the file would reopen with the old table.
        image.update()
        image.update_tag()
        image["colorway_stamp"] = stamp
    return image


def reload_all() -> None:
    """Undo restores the packed bytes, but keeps the pixels that were in memory."""
    for image in owned.images(owned.TABLE):
        image.buffers_free()
        image.gl_free()
