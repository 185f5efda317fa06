"""Palettes and ramps made from textures and from each other."""

import numpy as np

from ..arrays import Array
from .colors import Color, Palette, as_palette, from_hex, to_encoded
from .distinct import few_words
from .histogram import Histogram, Textures, histogram
from .oklch import chroma_of
from .pixels import as_words, convert, from_words, to_planes
from .ramp import Ramp
from .spaces import from_hsv, from_srgb, gray, to_hsv, to_oklab

ORDERS = ("lightness", "hue", "saturation", "reverse")
COLORFUL = 0.03  # OKLab chroma.
_FOR_GRAYS = from_hex("#e8743b")


def chroma(colors: Array) -> Array:
    return chroma_of(to_oklab.on(colors))


def sort_order(palette: Palette, by: str) -> list[int]:
    colors = np.array(palette)[:, :3]
    lab = to_oklab.on(colors)
    # Twelve hue families after the grays, each from dark to light, read better than a strict order.
    family = np.round(np.arctan2(lab[:, 2], lab[:, 1]) / np.pi * 6 - 1) % 12
    keys = {
        "lightness": lab[:, 0],
        "hue": np.where(chroma(colors) < COLORFUL, -2, family * 2) + lab[:, 0].clip(0, 1),
        "saturation": chroma(colors),
        "reverse": -np.arange(len(palette)),
    }
    return [int(k) for k in np.argsort(keys[by], kind="stable")]


def sorted_palette(palette: Palette, by: str) -> Palette:
    return tuple(palette[k] for k in sort_order(palette, by))


def exact_colors(textures: Textures, most: int) -> Palette | None:
    """Every color that shows at all, dark to light, or None if there are more than `most`."""
    words = (as_words(convert(texture, np.uint8)) for texture in textures)
    found = few_words([each[each >= 1 << 24] for each in words], most)
    if len(found) > most:
        return None
    colors = as_palette(to_planes(from_words(found)).T) if len(found) else as_palette([[0, 0, 0]])
    return sorted_palette(colors, "lightness")


def accent(textures: Textures) -> Color:
    """The color that stands out most, or a warm one for a gray texture."""
    colors, weights = histogram(textures)
    strength = chroma(colors)
    if strength.max() < COLORFUL:
        return _FOR_GRAYS
    _, cell = np.unique(np.round(to_oklab.on(colors) * 12) @ (1, 64, 4096), return_inverse=True)
    score = weights * strength**2
    best = cell == np.bincount(cell, score).argmax()
    return as_palette(colors[best][score[best].argmax()])[0]


def turned(color: Color, turns: float) -> Color:
    """The color with its hue moved on."""
    hsv = to_hsv.on(to_encoded([color])[:, :3]) + np.array([turns, 0, 0])
    return as_palette(from_srgb.on(from_hsv.on(hsv)))[0]


def brightest(color: Color) -> Color:
    return as_palette(np.array(color[:3]) / max(*color[:3], 1e-6))[0]


def shades(color: Color) -> Ramp:
    """From nearly black through the color to nearly white."""
    rgb = np.array(color[:3])
    dark, light = as_palette([rgb * 0.03, 0.92 + rgb * 0.08])
    middle = float(gray.on(rgb).clip(0.3, 0.7))
    return Ramp(((0.0, dark), (middle, color), (1.0, light)), space="oklab")


def own_ramp(found: Histogram, levels: Array, stops: int) -> Ramp:
    """The average color at evenly spaced `levels`, so that a gradient map restores the texture."""
    positions = np.linspace(levels.min(), levels.max(), stops)
    nearest = np.abs(levels[:, None] - positions).argmin(axis=1)
    made = []
    for k in np.unique(nearest):
        weights = found.weights * (nearest == k)
        color = as_palette(np.average(found.colors, axis=0, weights=weights))[0]
        made.append((float(np.average(levels, weights=weights)), color))
    return Ramp(tuple(made))


def ramp_from_textures(textures: Textures) -> Ramp:
    found = histogram(textures)
    return own_ramp(found, gray.on(found.colors), stops=5)


def starting_ramp(textures: Textures) -> Ramp:
    """The texture's own colors where they make a colorful ramp, else shades of its accent."""
    ramp = ramp_from_textures(textures)
    if len(ramp.stops) > 2 and chroma(np.array(ramp.colors)[:, :3]).max() > COLORFUL:
        return ramp
    return shades(accent(textures))


def ramp_to_palette(ramp: Ramp, count: int) -> Palette:
    return as_palette(ramp.at(np.linspace(0, 1, count)))
