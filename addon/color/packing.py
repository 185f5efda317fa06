"""Packs several images into one sheet."""

from collections.abc import Sequence

import numpy as np

from .pixels import Pixels, check_size

_BORDER = 4  # Of repeated edge texels, so that filtering never reaches a neighbor.


def packed(images: Sequence[Pixels], name: str) -> tuple[Pixels, list[tuple[int, int]]]:
    """The sheet, and each image's left and top on it. The tallest go first, shelf by shelf."""
    sizes = [(image.shape[1] + 2 * _BORDER, image.shape[0] + 2 * _BORDER) for image in images]
    width = max(*(w for w, _ in sizes), int(sum(w * h for w, h in sizes) ** 0.5))
    places = [(0, 0)] * len(images)
    x = y = bottom = 0
    for k in sorted(range(len(images)), key=lambda k: -sizes[k][1]):
        if x + sizes[k][0] > width:
            x, y = 0, bottom
        places[k] = x, y
        x, bottom = x + sizes[k][0], max(bottom, y + sizes[k][1])
    check_size(width, bottom, f"{name}: all layers on one sheet")
    sheet = np.zeros((bottom, width, 4), images[0].dtype)
    for image, (x, y), (w, h) in zip(images, places, sizes, strict=True):
        sheet[y : y + h, x : x + w] = np.pad(image, [(_BORDER, _BORDER)] * 2 + [(0, 0)], "edge")
    return sheet, [(x + _BORDER, y + _BORDER) for x, y in places]
