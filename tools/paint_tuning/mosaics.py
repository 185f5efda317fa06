"""Made atlases of real surfaces in random paints, some of them much alike."""

import numpy as np
from colorway.addon.color.colors import from_bytes
from colorway.addon.color.spaces import from_oklab, to_srgb
from colorway.addon.paints.likeness import Bytes, Floats, Mask, Numbers
from colorway.addon.paints.repainting import repaint_pixels
from made_art import image
from numpy.random import Generator
from PIL import Image, ImageFilter

from .cases import Case, lab

_SIDE = 128
_BLURS = (0, 0, 0, 0.4, 0.4, 0.4, 0.8, 0.8)  # Of the borders, in texels.
_GRAY = 0.025
Paint = tuple[float, complex]  # Lightness, and the tint in OKLab's plane.


def surfaces(cases: list[Case]) -> list[Floats]:
    """Of the textures that are all one paint, the OKLab colors."""
    small = (case.shrunk() for case in cases)
    whole = (lab(k.source) / 100 for k in small if (k.changed & k.counted).mean() > 0.85)
    return [k for k in whole if min(k.shape[:2]) >= _SIDE and k[..., 1:].std((0, 1)).max() < 0.03]


def mosaic(surfaces: list[Floats], random: Generator) -> Case:
    """In which one paint is to change."""
    paints = _some_paints(random)
    tiles = _tiles(random.integers(6, 25), random)
    tiles = np.append([0, 0], random.integers(len(paints), size=tiles.max()))[tiles]
    source = image(_laid(tiles, _layers(surfaces, paints, random), random))
    old = np.median(source[tiles == 0, :3], axis=0).astype(np.uint8)
    swaps = [from_bytes([old, old + random.integers(50, 200, 3, np.uint8)])]
    target = repaint_pixels(source, (tiles == 0)[..., None] * np.uint8([0, 0, 255, 0]), swaps)
    return Case("made", "mosaic", source, target, tiles >= 0, swaps)


def pieces(surfaces: list[Floats], random: Generator) -> tuple[Bytes, Numbers]:
    """An atlas or a sprite, and which piece each texel is of. Those of outlines are of none, -1."""
    paints, has_grain = _some_paints(random), random.random() < 0.55
    if not has_grain:  # On clean art, a sharp step parts even two shades of one paint.
        paints += [_shade(paints[0], random) for _ in range(random.integers(3))]
    tiles = _with_badges(_tiles(random.integers(3, 22), random), random)
    of_paint = random.integers(len(paints), size=tiles.max() + 1)[tiles]
    layers = _layers(surfaces, paints, random, has_grain)
    if not has_grain and random.random() < 0.4:
        layers = [np.broadcast_to(layer[0, 0], layer.shape) for layer in layers]
    is_line = np.zeros(tiles.shape, bool)
    if random.random() < 0.6:  # Without outlines, pieces of one paint that touch are one.
        width = random.integers(1, 4)
        is_line = _borders(tiles, width) & ~(_borders(of_paint, width) & (random.random() < 0.5))
        under, shade = np.choose(of_paint[..., None], layers), random.uniform(0, 0.65)
        layers.append(under * shade + (1 - shade) * (under.max(axis=2, keepdims=True) < 0.25) / 2)
    numbers = np.where(is_line, -1, tiles if is_line.any() else of_paint)
    if random.random() < 0.3:  # Outlines that are drawn by hand have gaps.
        is_line &= random.random((_SIDE // 4,) * 2).repeat(4, axis=0).repeat(4, axis=1) > 0.08
    colors = _laid(np.where(is_line, len(paints), of_paint), layers, random)
    side, times = random.integers(16, 64), random.choice([1, 1, 1, 2, 4])
    if random.random() < 0.25:  # An icon.
        return image(colors[:side, :side]), numbers[:side, :side]
    source = np.array(Image.fromarray(image(colors)).resize((_SIDE * times,) * 2))
    return source, numbers.repeat(times, axis=0).repeat(times, axis=1)


def _some_paints(random: Generator) -> list[Paint]:
    first = _any_paint(random)
    return [first, *(_neighbor(first, random) for _ in range(random.integers(2, 5)))]


def _layers(
    surfaces: list[Floats], paints: list[Paint], random: Generator, has_grain: bool = True
) -> list[Floats]:
    chosen = [surfaces[k] for k in random.integers(len(surfaces), size=len(paints))]
    if not has_grain:
        chosen = [np.broadcast_to(each[0, 0], each.shape) for each in chosen]
    return [_painted(*pair, random) for pair in zip(chosen, paints, strict=True)]


def _laid(tiles: Numbers, layers: list[Floats], random: Generator) -> Floats:
    """Each tile with its layer's colors, from 0 to 255."""
    blur = ImageFilter.GaussianBlur(float(random.choice(_BLURS)))
    masks = (Image.fromarray((tiles == k) * np.uint8(255)) for k in range(len(layers)))
    covers = (np.array(mask.filter(blur))[..., None] for mask in masks)
    return np.asarray(sum(cover * layer for cover, layer in zip(covers, layers, strict=True)))


def _shade(paint: Paint, random: Generator) -> Paint:
    step = random.choice([-1, 1]) * random.uniform(0.05, 0.25)
    return float(np.clip(paint[0] + step, 0.1, 0.98)), paint[1]


def _places(random: Generator) -> Floats:
    """Of the texels, and now and then bent."""
    bends = (_waves(4 * random.integers(2), random) for _ in range(2))
    return np.asarray(np.dstack([*np.indices((_SIDE, _SIDE))]) + np.dstack([*bends]))


def _waves(height: float, random: Generator) -> Floats:
    coarse = Image.fromarray(random.normal(0, height, (5, 5)).astype(np.float32))
    return np.array(coarse.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))


def _tiles(count: int, random: Generator) -> Numbers:
    middles, stretch = random.uniform(0, _SIDE, (count, 2)), random.lognormal(0, 0.5, (count, 2))
    gaps = abs(_places(random)[:, :, None] - middles) * stretch
    return np.asarray(gaps.max(axis=3).argmin(axis=2))


def _with_badges(tiles: Numbers, random: Generator) -> Numbers:
    """With a few small ovals and boxes on top."""
    for _ in range(random.integers(6)):
        gaps = (_places(random) - random.uniform(0, _SIDE, 2)) / random.uniform(3, 18, 2)
        inside = np.linalg.norm(gaps, random.choice([2, np.inf]), axis=2) < 1
        tiles = np.where(inside, tiles.max() + 1, tiles)
    return tiles


def _borders(tiles: Numbers, width: int) -> Mask:
    padded = np.pad(tiles, (width // 2, width - width // 2), "edge")
    windows = np.lib.stride_tricks.sliding_window_view(padded, (width + 1,) * 2)
    return np.asarray(np.ptp(windows, axis=(2, 3)) > 0)


def _any_hue(random: Generator) -> complex:
    return complex(np.exp(2j * np.pi * random.random()))


def _any_paint(random: Generator) -> Paint:
    chroma = random.uniform(0, 0.02) if random.random() < 0.5 else random.uniform(0.02, 0.2)
    return random.uniform(0.15, 0.95), chroma * _any_hue(random)


def _neighbor(paint: Paint, random: Generator) -> Paint:
    """Any paint, or one that a person would only just call another."""
    (lightness, tint), chance, sign = paint, random.random(), random.choice([-1, 1])
    if chance < 0.4:
        return _any_paint(random)
    if abs(tint) < _GRAY and chance < 0.75:
        lightness, tint = lightness + sign * random.uniform(0.12, 0.35), tint * random.random()
    elif abs(tint) < _GRAY:
        tint += random.uniform(_GRAY, 0.06) * _any_hue(random)
    elif chance < 0.8:
        tint *= np.exp(1j * sign * random.uniform(0.45, 1)) * random.uniform(0.5, 1.2)
    else:
        tint *= random.uniform(0, 0.3)
    return float(np.clip(lightness + random.normal(0, 0.08), 0.1, 0.98)), tint


def _painted(surface: Floats, paint: Paint, random: Generator) -> Floats:
    """A piece of the surface in the paint, with its own grain and some soft light. From 0 to 1."""
    top, left = (random.integers(size - _SIDE + 1) for size in surface.shape[:2])
    piece, grain = surface[top : top + _SIDE, left : left + _SIDE], random.uniform(0.05, 1)
    usual = np.median(piece, axis=(0, 1))
    shading = ((piece[..., 0] + 0.02) / (usual[0] + 0.02)) ** grain
    shading *= np.exp(_waves(random.uniform(0, 0.25 - 0.15 * grain), random))
    (lightness, tint), own = paint, complex(*usual[1:])
    cast = (piece[..., 1] + 1j * piece[..., 2] - own * shading) * grain
    cast *= np.exp(1j * (np.angle(tint) - np.angle(own))) * min(
        1, (abs(tint) + 0.02) / (abs(own) + 0.02)
    )
    tints = tint * lightness / 0.6 * shading + cast
    linear = from_oklab.on(np.dstack([lightness * shading, tints.real, tints.imag]))
    return np.asarray(to_srgb.on(linear.clip(0, 1)))
