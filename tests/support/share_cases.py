"""Made textures for which it is plain which texels the first pick must take and must leave.

The tests demand each of them, and tools/tune_paints.py counts them in, so tuning keeps to them.
"""

from typing import NamedTuple

import numpy as np
from made_art import BLUE, GREEN, RED, WHITE, blend, discs, image, rgb

SIDE = 96
Y, X = np.indices((SIDE, SIDE))


class ShareCase(NamedTuple):
    pixels: np.ndarray
    picks: list
    take: np.ndarray
    leave: np.ndarray


def grain(amount, shape=(SIDE, SIDE, 1), seed=1):
    return np.random.default_rng(seed).normal(0, amount, shape)


def bands(pick, shades, others, noise):
    """Bands of the pick and its shades, then of other paints."""
    colors = np.array([rgb(each) for each in (pick, *shades, *others)], float)
    band = np.tile(np.arange(len(colors)).repeat(12), (32, 1))
    take = band <= len(shades)
    return ShareCase(image(colors[band] + grain(noise, (*band.shape, 1))), [pick], take, ~take)


def ball(pick, ground):
    """From a deep shadow to a nearly white highlight."""
    inside = np.hypot(X - 48, Y - 48) < 40
    away = np.hypot(X - 36, Y - 36)[..., None]
    lit = np.array(rgb(pick)) * np.clip(1.35 - away / 48, 0.2, 1.1)
    lit += (255 - lit) * 0.8 * np.exp(-((away / 9) ** 2))
    colors = np.where(inside[..., None], lit, rgb(ground)) + grain(1)
    return ShareCase(image(colors), [pick], inside, ~inside)


def cloth(pick, ground):
    """Steep folds."""
    folds = 1 + 0.6 * np.sin(X / 2.5 + np.sin(Y / 9) * 2) * np.sin(Y / 17)
    inside = X < 70
    colors = np.where(inside[..., None], np.array(rgb(pick)) * folds[..., None], rgb(ground))
    return ShareCase(image(colors + grain(2)), [pick], inside, ~inside)


def atlas(pick, *cells):
    """Gradient cells side by side. The pick lies in the second."""
    tops, bottoms = (np.array([rgb(cell[k]) for cell in cells], float) for k in (0, 1))
    cell, down = X * len(cells) // SIDE, Y[..., None] / (SIDE - 1)
    return ShareCase(
        image(tops[cell] * (1 - down) + bottoms[cell] * down), [pick], cell == 1, cell != 1
    )


def plates():
    """Worn plates of two grays, with a soft edge between them."""
    step = np.clip((X - 48) / 2 + 0.5, 0, 1)[..., None]
    colors = rgb("#9d9a98") * (1 - step) + rgb("#6f6c6b") * step + grain(3)
    return ShareCase(image(colors), ["#9d9a98"], X < 44, X > 52)


def knit():
    """Stripes on a knit whose dark stitches have the stripes' color."""
    stripe = (X // 12) % 4 == 1
    stitches = 1 - 0.3 * ((X % 4 == Y // 3 % 2 * 2) & (Y % 3 == 0))[..., None]
    colors = np.where(stripe[..., None], rgb("#82585a"), np.array(rgb("#b89494")) * stitches)
    inner = abs((X % 48) - 17.5) > 7
    return ShareCase(image(colors + grain(2)), ["#82585a", "#b89494"], stripe, inner)


def lit(pick):
    """In soft light, with the pick itself only in the brightest spots."""
    pixels, paints = discs(pick, GREEN, BLUE)
    return ShareCase(pixels, [pick], paints == 0, paints > 0)


def fade(pick, other):
    shares = np.linspace(-0.3, 1.3, 256).clip(0, 1)
    along = np.tile(shares, (16, 1))
    return ShareCase(blend(pick, other, shares), [pick], along == 0, along == 1)


def haze(pick):
    """Black or white, of which only one end is the pick itself."""
    pixels = blend(pick, "#808080", np.linspace(0, 0.3, 32))
    everywhere = pixels[..., 3] > 0
    return ShareCase(pixels, [pick], everywhere, ~everywhere)


def off_edges(case):
    """Right beside an edge, grain and shading cannot be told from a slight blend."""

    def inner(mask):
        windows = np.lib.stride_tricks.sliding_window_view(np.pad(mask, 2, "edge"), (5, 5))
        return windows.all(axis=(2, 3))

    return case._replace(take=inner(case.take), leave=inner(case.leave))


def all_cases():
    cases = {
        "ball, red": ball("#c02020", "#3c8c46"),
        "ball, dark teal": ball("#1d3e52", "#b08050"),
        "ball, yellow on gray": ball("#e0b020", "#808080"),
        "ball, gray": ball("#707070", "#a03030"),
        "cloth, bluish gray": cloth("#52515b", "#604020"),
        "cloth, green": cloth("#2c6a30", "#505050"),
        "lit, white": lit(WHITE),
        "lit, gray": lit("#909090"),
        "fade, red to yellow": fade(RED, "#f0c832"),
        "haze, black": haze("#000000"),
        "haze, white": haze("#ffffff"),
        "plates, gray": plates(),
        "atlas, yellow": atlas(
            "#ffb449", ("#60cb8b", "#1f8a6a"), ("#ffd565", "#ff932d"), ("#ff7f44", "#cf534f")
        ),
        "atlas, slate": atlas(
            "#676c84", ("#3c3c42", "#303036"), ("#868ba1", "#484d67"), ("#ffffff", "#c9c9dc")
        ),
    }
    for noise, kind in ((0, "flat"), (2, "grainy")):
        for name, paints in {
            "red ramp": ("#aa1919", ["#5a0a0a", "#f03c3c"], ["#e6d232", "#808080", "#e8b894"]),
            "blue ramp": ("#3060c0", ["#183060", "#5c8ce6"], ["#30a060", "#f0f0f0", "#101010"]),
            "cape": ("#c82828", [], ["#f0be96", "#e6781e", "#7a5230", "#283cc8", "#a03ca0"]),
            "brown": ("#7a5230", ["#52361f"], ["#3c8c46", "#c82828", "#909090", "#f0dcc8"]),
            "greenish gray": ("#7e8a7f", [], ["#b4a59e", "#8a7e7e", "#7e808c", "#e8e8e8"]),
            "white": ("#f0f0f0", ["#dcdcdc"], ["#707070", "#202020", "#f0dcb4", "#b4d2f0"]),
            "black": ("#1c1c1c", ["#262626"], ["#808080", "#f0f0f0", "#14285a", "#501414"]),
        }.items():
            cases[f"{name}, {kind}"] = bands(*paints, noise)
    return {name: off_edges(case) if "flat" not in name else case for name, case in cases.items()}
