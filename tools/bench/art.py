"""Textures to time on."""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from colorway.addon.color.pixels import Pixels, convert
from colorway.addon.demo.texture import paint
from colorway.addon.files.images import read_image

KINDS = ["flat", "photo", "noise", "float"]
SHOE = (
    Path(__file__).resolve().parents[3] / "shared/assets/models/variants_shoe/diffuseMidnight.jpg"
)


def texture(kind: str, side: int, photo: Path) -> Pixels:
    """`float` is the photo with noise below the eighth bit, so that no two texels are alike."""
    dice = np.random.default_rng(0)
    if kind == "noise":
        return dice.integers(0, 256, (side, side, 4), np.uint8) | np.array([0, 0, 0, 255], np.uint8)
    if kind == "flat":
        cells = texture("noise", 4, photo).reshape(-1, 4)[dice.integers(0, 16, (32, 32))]
        return np.asarray(cells.repeat(side // 32, axis=0).repeat(side // 32, axis=1))
    tile = read_image(photo) if photo.exists() else paint(2048)
    step = max(1, min(tile.shape[:2]) // side)
    tile = tile[::step, ::step]
    pixels = np.tile(tile, (-(-side // len(tile)), -(-side // tile.shape[1]), 1))[
        :side, :side
    ].copy()
    if kind == "photo":
        return pixels
    floats = convert(pixels, np.float32)
    floats[..., :3] += dice.random((side, side, 3), np.float32) / 1000
    return floats


def textures(options: Namespace) -> Iterator[tuple[str, Pixels]]:
    """Each kind in each size that was asked for, with its title."""
    for side in options.sizes:
        for kind in options.art:
            yield f"{kind} {side}²", texture(kind, side, options.photo)


def painted_mask(side: int) -> Pixels:
    """White blobs on half of a black image, with edges as soft as a brush leaves them."""
    x, y = np.ogrid[0 : 1 : side * 1j, 0 : 1 : side * 1j]
    waves = np.sin(17 * x + 5 * y) + np.sin(7 * x - 19 * y) + np.sin(11 * x * y + 3 * x)
    level = ((waves * 4 + 0.5).clip(0, 1) * 255).astype(np.uint8)
    return np.dstack([level, level, level, np.full_like(level, 255)])
