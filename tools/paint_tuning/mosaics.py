"""Made atlases of real surfaces in random paints, some of them much alike. One is to change."""

import numpy as np
from colorway.addon.color.colors import from_bytes
from colorway.addon.color.spaces import from_oklab, to_srgb
from colorway.addon.paints.likeness import Bytes, Floats, Numbers
from colorway.addon.paints.repainting import repaint_pixels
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
    paints = [_any_paint(random)]
    paints += [_neighbor(paints[0], random) for _ in range(random.integers(2, 5))]
    tiles, blur = _tiles(len(paints), random), float(random.choice(_BLURS))
    masks = (Image.fromarray((tiles == k) * np.uint8(255)) for k in range(len(paints)))
    covers = [np.array(mask.filter(ImageFilter.GaussianBlur(blur)))[..., None] for mask in masks]
    colors = sum(
        cover * _painted(surfaces[random.integers(len(surfaces))], paint, random)
        for cover, paint in zip(covers, paints, strict=True)
    )
    source: Bytes = np.dstack([np.rint(colors).clip(0, 255), tiles * 0 + 255]).astype(np.uint8)
    old = np.median(source[tiles == 0, :3], axis=0).astype(np.uint8)
    swaps = [from_bytes([old, old + random.integers(50, 200, 3, np.uint8)])]
    target = repaint_pixels(source, (tiles == 0)[..., None] * np.uint8([0, 0, 255, 0]), swaps)
    return Case("made", "mosaic", source, target, tiles >= 0, swaps)


def _tiles(count: int, random: Generator) -> Numbers:
    """For each texel, the number of its paint."""
    tiles = random.integers(6, 25)
    middles, stretch = random.uniform(0, _SIDE, (tiles, 2)), random.lognormal(0, 0.5, (tiles, 2))
    places = np.moveaxis(np.indices((_SIDE, _SIDE)), 0, 2)[:, :, None]
    paints = np.append([0, 0], random.integers(count, size=tiles - 2))
    return np.asarray(paints[(abs(places - middles) * stretch).max(axis=3).argmin(axis=2)])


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
    light = Image.fromarray(
        random.normal(0, random.uniform(0, 0.25 - 0.15 * grain), (5, 5)).astype(np.float32)
    )
    shading = ((piece[..., 0] + 0.02) / (usual[0] + 0.02)) ** grain
    shading *= np.exp(light.resize((_SIDE, _SIDE), Image.Resampling.BICUBIC))
    (lightness, tint), own = paint, complex(*usual[1:])
    cast = (piece[..., 1] + 1j * piece[..., 2] - own * shading) * grain
    cast *= np.exp(1j * (np.angle(tint) - np.angle(own))) * min(
        1, (abs(tint) + 0.02) / (abs(own) + 0.02)
    )
    tints = tint * lightness / 0.6 * shading + cast
    linear = from_oklab.on(np.dstack([lightness * shading, tints.real, tints.imag]))
    return np.asarray(to_srgb.on(linear.clip(0, 1)))
