"""Indexed PNG files, with their table as a palette."""

import numpy as np
from colorway.addon.color.colors import from_bytes, to_bytes
from colorway.addon.files import png
from colorway.addon.files.decoding import read_indices


def encode_indexed(indices, palette):
    return png.encode_indexed(indices.astype(np.uint8), to_bytes(palette))


def read_indexed(data):
    """The indices and the palette, or None for another kind of file."""
    art = read_indices(data, "PNG")
    return (art.indices, from_bytes(art.table)) if art else None
