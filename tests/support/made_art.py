"""Small made-up textures whose paints are known, and ways to compare them."""

import numpy as np
from coloraide import Color
from colorway.addon.color.colors import from_hex
from colorway.addon.color.pixels import to_planes
from colorway.addon.color.spaces import to_oklab
from colorway.addon.methods.regions import METHOD

RED, BLUE, GREEN, YELLOW = "#c82828", "#2850c8", "#3c9646", "#f0c832"
WHITE, DARK = "#ebebeb", "#2d2d32"


def rgb(text):
    return np.array(list(bytes.fromhex(text[1:])), float)


def image(colors):
    """Opaque 8-bit pixels from an array (rows, columns, 3) of sRGB bytes."""
    colors = np.clip(np.round(colors), 0, 255)
    return np.dstack([colors, np.full(colors.shape[:2], 255)]).astype(np.uint8)


def stripes(*colors, width=8):
    return image(np.array([[rgb(color) for color in colors]]).repeat(width, 1).repeat(16, 0))


def blend(first, second, shares, gamma=1.0):
    t = np.asarray(shares)[None, :, None].repeat(16, 0)
    return image((rgb(first) ** gamma * (1 - t) + rgb(second) ** gamma * t) ** (1 / gamma))


def discs(*colors, side=96):
    """Shaded, anti-aliased discs on the first color, and where each paint is pure."""
    y, x = np.mgrid[: side * 4, : side * 4] / (side * 4)
    paints = np.zeros(x.shape, int)
    for k in range(1, len(colors)):
        angle = k * 2.4
        paints[np.hypot(x - 0.5 - 0.27 * np.cos(angle), y - 0.5 - 0.27 * np.sin(angle)) < 0.2] = k
    light = 0.85 + 0.15 * np.sin(x * 14) * np.cos(y * 11)
    fine = np.array([rgb(color) for color in colors])[paints] * light[..., None]
    cells = paints.reshape(side, 4, side, 4)
    pure = np.where(cells.min((1, 3)) == cells.max((1, 3)), cells.min((1, 3)), -1)
    return image(fine.reshape(side, 4, side, 4, 3).mean((1, 3))), pure


def swapping(*pairs, **values):
    swaps = tuple((from_hex(old), from_hex(new)) for old, new in pairs)
    return METHOD.layer({"swaps": swaps, **values})


def oklab(pixels):
    return 100 * to_oklab.on(to_planes(pixels.reshape(-1, 4))[:3].T)


def mean_error(got, wanted):
    """In OKLab × 100, over the visible texels."""
    visible = wanted[..., 3] >= 128
    return np.linalg.norm(oklab(got[visible]) - oklab(wanted[visible]), axis=1).mean()


def nearest_name(color, names):
    found = Color("srgb-linear", color[:3])
    return min(names, key=lambda name: found.delta_e(name, method="ok"))


def read(path, step=1):
    from PIL import Image

    return np.array(Image.open(path).convert("RGBA"))[::step, ::step].copy()
